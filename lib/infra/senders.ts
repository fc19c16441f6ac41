import { Arn, ArnFormat, Token } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { type ITopic, Subscription, SubscriptionProtocol } from 'aws-cdk-lib/aws-sns';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { Construct, IDependable } from 'constructs';
import type { WorkQueue } from './work-queue.js';

/** Lets an AWS service send to a queue. Returns the policy, for whatever must wait for it. */
export function allowSending(queue: Queue, service: string, conditions: Record<string, unknown>): IDependable {
  const principals = [new ServicePrincipal(`${service}.amazonaws.com`)];
  queue.addToResourcePolicy(
    new PolicyStatement({ principals, actions: ['sqs:SendMessage'], resources: [queue.queueArn], conditions }),
  );
  return queue.node.findChild('Policy');
}

/** Delivers a topic's messages to a queue as they were published. What SNS cannot deliver is dead-lettered. */
export function subscribeQueue(scope: Construct, topic: ITopic, { queue, deadLetters }: WorkQueue): void {
  const { topicArn } = topic;
  const subscription = new Subscription(scope, 'Subscription', {
    topic,
    region: Token.isUnresolved(topicArn) ? undefined : Arn.split(topicArn, ArnFormat.NO_RESOURCE_NAME).region,
    protocol: SubscriptionProtocol.SQS,
    endpoint: queue.queueArn,
    rawMessageDelivery: true,
    deadLetterQueue: deadLetters,
  });
  subscription.node.addDependency(allowSending(queue, 'sns', { ArnEquals: { 'aws:SourceArn': topicArn } }));
}
