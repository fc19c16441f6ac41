import { CfnOutput, DefaultStackSynthesizer, Stack, type StackProps } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { settingsOf } from './feed-file.js';
import { Feedwatch, type FeedwatchProps } from './feedwatch.js';

/** A stack for one feed, named after it. */
export class FeedwatchStack extends Stack {
  readonly feedwatch: Feedwatch;

  constructor(scope: Construct, props: FeedwatchProps & StackProps = {}) {
    const { name, deploy } = settingsOf(props);
    super(scope, name, {
      description: `feedwatch: watches the quality of the feed "${name}"`,
      synthesizer: deploy.qualifier ? new DefaultStackSynthesizer({ qualifier: deploy.qualifier }) : undefined,
      tags: deploy.tags,
      ...props,
    });
    const feed = new Feedwatch(this, 'Feed', props);
    this.feedwatch = feed;
    const outputs = {
      WatchedBucket: feed.watchedBucket.bucketName,
      ResultsBucket: feed.resultsBucket.bucketName,
      AlertTopic: feed.topic.topicArn,
      Dashboard: feed.dashboard.dashboardName,
      ViewerPolicy: feed.viewerPolicy.managedPolicyArn,
      OperatorPolicy: feed.operatorPolicy.managedPolicyArn,
      BackfillPolicy: feed.backfillPolicy.managedPolicyArn,
    };
    for (const [id, value] of Object.entries(outputs)) new CfnOutput(this, id, { value });
  }
}
