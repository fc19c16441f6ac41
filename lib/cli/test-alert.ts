import { type Alert, isAtLeast, type Severity } from '../engine/findings.js';
import { messageOf, UserError } from '../feed/errors.js';
import { SECOND } from '../feed/time.js';
import { type Destination, isRouted } from '../notify/destinations.js';
import { destinationOutboxes, messageFor, outboxItems } from '../runtime/outbox.js';
import { testAlerts } from '../runtime/own-alerts.js';
import type { Runtime } from '../runtime/ports.js';
import { putStowed } from '../runtime/store/blobs.js';
import { onRunningFeed, type RunningFeedOptions } from './running-feed.js';

const RETRY_FOR = 5 * SECOND;

/** From a state folder the alerts are sent at once, so that a failure can be shown. Returns it. */
async function sendNow(
  runtime: Runtime,
  destination: Destination,
  alerts: readonly Alert[],
): Promise<string | undefined> {
  try {
    for (const [i, alert] of alerts.entries()) {
      if (i > 0) await runtime.clock.sleep(destination.service.pace ?? 0);
      await runtime.notifier.send(destination, messageFor(runtime, alert), RETRY_FOR);
    }
    return undefined;
  } catch (error) {
    return messageOf(error).replace(/\.$/, '');
  }
}

export const testAlert = ({ severity, ...options }: RunningFeedOptions & { severity: Severity }): Promise<void> =>
  onRunningFeed(options, async (runtime, deployment) => {
    const { feed, notifier, clock } = runtime;
    const { email, shadow } = feed.settings.deploy;
    const alerts = testAlerts(feed.settings.name, severity, clock.now());
    const lines: string[] = [];
    if (deployment) {
      for (const alert of alerts) await notifier.publish(messageFor(runtime, alert));
      // Only the stack can read the secrets.
      await putStowed(runtime, outboxItems(runtime, destinationOutboxes(runtime), 0, alerts));
      const toEmail = isAtLeast(severity, email.minimumSeverity)
        ? `due at each of ${email.to.join(', ')} that has confirmed`
        : `not sent, as its minimum severity is ${email.minimumSeverity}`;
      lines.push(`Published a test alert (${severity}) and its all-clear to ${deployment.cloud.resources.topicArn}.`);
      lines.push(`Email: ${email.to.length > 0 ? toEmail : 'not set up'}.`);
    } else if (notifier.destinations.length === 0)
      throw new UserError('The feed has no `destinations` in its settings.');

    const outcomes = notifier.destinations.map(async (destination) => {
      if (!isRouted(feed, destination, alerts[0])) return `not sent, as no route takes the severity ${severity}`;
      if (deployment) return 'due within a minute';
      const failure = await sendNow(runtime, destination, alerts);
      if (failure) process.exitCode = 1;
      return failure ? `FAILED: ${failure}` : `sent a test alert (${severity}) and its all-clear`;
    });
    for (const [i, outcome] of (await Promise.all(outcomes)).entries())
      lines.push(`${notifier.destinations[i].name}: ${outcome}.`);
    if (shadow) lines.push('The feed is in shadow mode, so its real alerts are not sent.');
    console.log(lines.join('\n'));
  });
