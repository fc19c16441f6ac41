import { Duration } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { SfnStateMachine } from 'aws-cdk-lib/aws-events-targets';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import type { Alarms } from './alarms.js';
import type { AlertTopic } from './alert-topic.js';
import { Handler, ONE_CORE } from './handler.js';
import { acknowledge, allow, type Site } from './site.js';
import { READ_TABLE, type Storage, WRITE_TABLE } from './storage.js';

/** Room for an hour in which every record is a glitch. It is the most that a new account allows. */
const LARGE = 3008;

export interface HourlyProps {
  readonly storage: Storage;
  readonly alerts: AlertTopic;
  readonly alarms: Alarms;
}

/** The state machine that judges each sealed hour and, after the close, learns from the session and reports on it. */
export class Hourly extends Construct {
  readonly stateMachine: sfn.StateMachine;

  constructor(scope: Construct, id: string, site: Site, { storage, alerts, alarms }: HourlyProps) {
    super(scope, id);
    const hours = new Handler(this, 'Hours', site, {
      bundle: 'hours',
      description: 'measures the distortion of sealed hours',
      megabytes: LARGE,
      seconds: 300,
    });
    const learn = new Handler(this, 'Learn', site, {
      bundle: 'learn',
      description: "learns one shard's baselines from a session",
      megabytes: ONE_CORE,
      seconds: 600,
    });
    const close = new Handler(this, 'Close', site, {
      bundle: 'close',
      description: 'closes a session and writes its report',
      megabytes: LARGE,
      seconds: 600,
    });
    learn.locate({ table: storage.table.tableName });
    storage.allowTable(learn, ['BatchGetItem', 'BatchWriteItem']);
    for (const handler of [hours, close]) {
      handler.locate({ ...storage.resources, topicArn: alerts.topic.topicArn });
      storage.allowTable(handler, [...READ_TABLE, ...WRITE_TABLE]);
      storage.allowWritingResults(handler);
      alerts.allowPublishing(handler);
    }

    const role = new Role(this, 'Role', { assumedBy: new ServicePrincipal('states.amazonaws.com') });
    allow(
      role,
      ['lambda:InvokeFunction'],
      [hours, learn, close].map(({ lambda }) => lambda.functionArn),
    );
    this.stateMachine = new sfn.StateMachine(this, 'Machine', {
      definitionBody: sfn.DefinitionBody.fromChainable(this.steps(hours, learn, close)),
      // The CDK would add every version and alias of each function.
      role: role.withoutPolicyUpdates(),
    });
    this.stateMachine.node.addDependency(role);
    acknowledge(
      this.stateMachine,
      'SF1',
      'Step Functions keeps 90 days of history. Logging needs rights on every resource.',
    );
    acknowledge(this.stateMachine, 'SF2', 'The history already times each step. X-Ray needs rights on every resource.');

    if (site.settings.deploy.clock === 'schedule') {
      // Seal starts the machine as each hour ends. This picks up reference files that come after the close.
      new Rule(this, 'Tick', {
        schedule: Schedule.cron({ minute: '20' }),
        targets: [new SfnStateMachine(this.stateMachine)],
      });
    }
    alarms.add(this, 'hourly-failed', {
      summary: 'An execution of the hourly state machine failed',
      // Longer than the schedule's hour, so that a lasting failure is one alarm.
      metric: this.stateMachine.metricFailed({ period: Duration.minutes(90) }),
      above: 0,
    });
  }

  private steps(hours: Handler, learn: Handler, close: Handler): sfn.IChainable {
    // Every step is safe to repeat. The retries span five minutes, in which an overlapping execution can finish.
    const step = (name: string, { lambda }: Handler) =>
      new LambdaInvoke(this, name, {
        lambdaFunction: lambda,
        payloadResponseOnly: true,
        retryOnServiceExceptions: false,
      }).addRetry({
        errors: [sfn.Errors.TASKS_FAILED],
        interval: Duration.seconds(5),
        backoffRate: 2,
        maxAttempts: 6,
      });
    const shards = new sfn.Map(this, 'Each shard', {
      itemsPath: '$.shards',
      resultPath: '$.learned',
      maxConcurrency: 4,
    });
    const closing = shards.itemProcessor(step('Learn baselines', learn)).next(step('Close the session', close));
    return step('Judge sealed hours', hours).next(
      new sfn.Choice(this, 'Has the session ended?')
        .when(sfn.Condition.booleanEquals('$.closing', true), closing)
        .otherwise(new sfn.Succeed(this, 'Done')),
    );
  }
}
