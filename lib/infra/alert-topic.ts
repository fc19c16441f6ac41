import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import { Alias } from 'aws-cdk-lib/aws-kms';
import { SubscriptionFilter, Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Construct } from 'constructs';
import { ATTRIBUTES } from '../adapters/aws/contract.js';
import { isAtLeast, SEVERITIES, type Severity } from '../engine/findings.js';
import { allow, allowKey, type Site } from './site.js';

/** A subscription's filter policy. */
const severityFrom = (floor: Severity) => ({
  [ATTRIBUTES.severity]: SubscriptionFilter.stringFilter({
    allowlist: SEVERITIES.filter((severity) => isAtLeast(severity, floor)),
  }),
});

/** The topic that every alert goes to, with its email subscriptions. */
export class AlertTopic extends Construct {
  readonly topic: Topic;

  constructor(
    scope: Construct,
    id: string,
    private readonly site: Site,
  ) {
    super(scope, id);
    const { name, deploy } = site.settings;
    this.topic = new Topic(this, 'Topic', {
      displayName: name,
      masterKey: site.key ?? Alias.fromAliasName(this, 'ManagedKey', 'alias/aws/sns'),
      enforceSSL: true,
    });
    const filterPolicy = severityFrom(deploy.email.minimumSeverity);
    for (const address of new Set(deploy.email.to)) {
      this.topic.addSubscription(new EmailSubscription(address, { filterPolicy }));
    }
  }

  allowPublishing(grantee: IGrantable): void {
    allow(grantee, ['sns:Publish'], [this.topic.topicArn]);
    allowKey(grantee, this.site.key?.keyArn, 'sns', 'write');
  }
}
