import { isAtLeast, type Severity } from '../engine/findings.js';
import { publishAlert } from '../pipeline/alerts.js';
import { testAlerts } from '../pipeline/operate/own-alerts.js';
import { type DeployedOptions, onDeployment } from './deployed.js';

export const testAlert = ({ severity, ...options }: DeployedOptions & { severity: Severity }): Promise<void> =>
  onDeployment(options, async ({ cloud }) => {
    const { name, deploy } = cloud.feed.settings;
    for (const alert of testAlerts(name, severity, cloud.now())) await publishAlert(cloud, alert);

    const route = (channel: string, floor: Severity | undefined, where: string) => {
      if (!floor) return `${channel}: not set up.`;
      return `${channel}: ${isAtLeast(severity, floor) ? where : `not sent, as its minimum severity is ${floor}`}.`;
    };
    const { email, slack, shadow } = deploy;
    console.log(
      [
        `Published a test alert (${severity}) and its all-clear to ${cloud.resources.topicArn}.`,
        route(
          'Email',
          email.to[0] ? email.minimumSeverity : undefined,
          `due at each of ${email.to.join(', ')} that has confirmed`,
        ),
        route('Slack', slack?.minimumSeverity, 'due within a minute'),
        ...(shadow ? ['The feed is in shadow mode, so its real alerts are not sent.'] : []),
      ].join('\n'),
    );
  });
