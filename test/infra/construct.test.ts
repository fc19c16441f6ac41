import { readFileSync } from 'node:fs';
import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { describe, expect, it } from 'vitest';
import { Feedwatch, FeedwatchStack } from '../../lib/infra/index.js';
import { bundles, KEY, newApp, propertiesOf, synth, UPLOADS_TOPIC, VARIANTS } from './synth.js';

const [fresh, locked, subscribed] = Object.values(VARIANTS).map((deploy) => synth(deploy));
const statementsOf = (template) =>
  ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy']
    .flatMap((type) => propertiesOf(template, type))
    .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
const STATEFUL = ['AWS::DynamoDB::Table', 'AWS::S3::Bucket'];

describe('what holds state', () => {
  it('keeps its logical ids, since a new id would replace it', () => {
    const types = [...STATEFUL, 'AWS::SQS::Queue', 'AWS::SNS::Topic', 'AWS::IAM::ManagedPolicy'];
    const idsOf = (template) => types.flatMap((type) => Object.keys(template.findResources(type)));
    expect([...new Set([fresh, locked].flatMap(idsOf))].sort()).toEqual([
      'FeedAccessBackfillB7E9A8DE',
      'FeedAccessOperatorB73F0768',
      'FeedAccessViewer615F7393',
      'FeedAlertsTopic4B712C83',
      'FeedIngestionUploadsDeadLetters8D96369A',
      'FeedIngestionUploadsQueueBA81AD29',
      'FeedIngestionWatchedBucketC95FB513',
      'FeedStorageResults90D7AD1D',
      'FeedStorageTable82CF8026',
    ]);
  });

  it('survives a destroy, unless told otherwise', () => {
    const policiesOf = (template) =>
      STATEFUL.flatMap((type) => Object.values(template.findResources(type))).map(
        ({ DeletionPolicy, UpdateReplacePolicy }) => `${DeletionPolicy} ${UpdateReplacePolicy}`,
      );
    expect(policiesOf(fresh)).toEqual(Array(3).fill('RetainExceptOnCreate Retain'));
    expect(policiesOf(synth({ retain: false }))).toEqual(Array(3).fill('Delete Delete'));
  });

  it('can be put back to an earlier time', () => {
    fresh.hasResourceProperties('AWS::DynamoDB::Table', {
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    });
    locked.hasResourceProperties('AWS::S3::Bucket', { VersioningConfiguration: { Status: 'Enabled' } });
  });
});

describe('an existing bucket', () => {
  it('is only ever read, under its prefixes', () => {
    for (const template of [locked, subscribed]) {
      const touching = statementsOf(template).filter(({ Resource }) =>
        JSON.stringify(Resource).includes('market-data'),
      );
      expect(new Set(touching.flatMap(({ Action }) => Action))).toEqual(
        new Set(['s3:GetObject', 's3:GetObjectVersion', 's3:ListBucket']),
      );
      expect(JSON.stringify(touching)).not.toContain('market-data/*');
      const types = Object.values(template.toJSON().Resources).map(({ Type }) => Type);
      expect(types.filter((type) => /Custom|S3::/.test(type))).toEqual(['AWS::S3::Bucket', 'AWS::S3::BucketPolicy']);
    }
  });

  it('is heard through EventBridge, for both prefixes', () => {
    locked.hasResourceProperties('AWS::Events::Rule', {
      EventPattern: {
        source: ['aws.s3'],
        'detail-type': ['Object Created'],
        detail: { bucket: { name: ['market-data'] }, object: { key: [{ prefix: 'bars/' }, { prefix: 'reference/' }] } },
      },
    });
  });

  it('is heard through its topic', () => {
    subscribed.hasResourceProperties('AWS::SNS::Subscription', {
      TopicArn: UPLOADS_TOPIC,
      Region: 'us-east-1',
      Protocol: 'sqs',
    });
  });
});

describe('a locked-down account', () => {
  it('has a boundary and tags on every role', () => {
    const roles = propertiesOf(locked, 'AWS::IAM::Role');
    expect(roles).toHaveLength(8);
    for (const role of roles) {
      expect(JSON.stringify(role.PermissionsBoundary)).toContain(':policy/team-boundary');
      expect(role.Tags).toContainEqual({ Key: 'cost-centre', Value: '4711' });
      expect(role.ManagedPolicyArns).toBeUndefined();
    }
  });

  it('has its key on everything that stores data', () => {
    for (const type of [...STATEFUL, 'AWS::SQS::Queue', 'AWS::SNS::Topic', 'AWS::Logs::LogGroup']) {
      locked.hasResource(type, {});
      for (const properties of propertiesOf(locked, type)) expect(JSON.stringify(properties), type).toContain(KEY);
    }
  });

  it('has its log retention and bootstrap qualifier', () => {
    locked.allResourcesProperties('AWS::Logs::LogGroup', { RetentionInDays: 365 });
    expect(JSON.stringify(locked.toJSON())).toContain('cdk-locked-assets');
    expect(JSON.stringify(locked.toJSON())).not.toContain('hnb659fds');
  });
});

it('grants no wildcard action, and no wildcard resource but objects in a bucket', () => {
  for (const { Action, Resource } of [fresh, locked, subscribed].flatMap(statementsOf)) {
    expect(JSON.stringify(Action)).not.toContain('*');
    expect([Resource].flat()).not.toContain('*');
    if (JSON.stringify(Resource).includes('*')) expect([Action].flat().join()).toMatch(/^(s3:\w+Object\w*,?)+$/);
  }
});

it('encrypts by default, and refuses calls without TLS', () => {
  fresh.allResourcesProperties('AWS::SQS::Queue', { SqsManagedSseEnabled: true });
  expect(JSON.stringify(propertiesOf(fresh, 'AWS::SNS::Topic'))).toContain('alias/aws/sns');
  for (const type of ['AWS::S3::Bucket', 'AWS::SQS::Queue', 'AWS::SNS::Topic']) {
    const denying = propertiesOf(fresh, `${type}Policy`).filter(({ PolicyDocument }) =>
      PolicyDocument.Statement.some(
        ({ Effect, Condition }) => Effect === 'Deny' && Condition.Bool['aws:SecureTransport'] === 'false',
      ),
    );
    expect(denying, type).toHaveLength(propertiesOf(fresh, type).length);
  }
});

it('retries a failed message alone, and then dead-letters it', () => {
  const { Resources } = locked.toJSON();
  const sources = propertiesOf(locked, 'AWS::Lambda::EventSourceMapping');
  expect(sources).toHaveLength(1);
  for (const source of sources) {
    const queue = Resources[source.EventSourceArn['Fn::GetAtt'][0]].Properties;
    expect(source.FunctionResponseTypes).toEqual(['ReportBatchItemFailures']);
    expect(queue.RedrivePolicy.maxReceiveCount).toBe(5);
    expect(queue.VisibilityTimeout).toBeGreaterThanOrEqual(6 * Resources[source.FunctionName.Ref].Properties.Timeout);
  }
});

it('filters email by its own minimum severity', () => {
  locked.hasResourceProperties('AWS::SNS::Subscription', {
    Protocol: 'email',
    FilterPolicy: { severity: ['critical'] },
  });
});

describe('destinations', () => {
  const pager = { type: 'pagerduty', key: { env: 'PAGER_KEY', secret: 'feedwatch/pager' } };

  it('give their secrets to the two Lambdas that send, and to no one else', () => {
    const policies = Object.entries(synth({}, { destinations: { pager } }).findResources('AWS::IAM::Policy'));
    const readers = policies.filter(([, policy]) => JSON.stringify(policy).includes('secret:feedwatch/pager-??????'));
    expect(readers.map(([id]) => /Seal|Relay/.exec(id)?.[0]).sort()).toEqual(['Relay', 'Seal']);
  });

  it('are refused if a secret is in the environment alone', () => {
    const destinations = { pager: { ...pager, key: { env: 'PAGER_KEY' } } };
    expect(() => synth({}, { destinations })).toThrow('destinations.pager.key: a stack reads it from Secrets Manager');
  });
});

describe('the alarms', () => {
  const alarms = propertiesOf(locked, 'AWS::CloudWatch::Alarm');

  it('each reach the relay, both ways, and have a section in the runbook', () => {
    const runbook = readFileSync('docs/runbook.md', 'utf8');
    expect(alarms).toHaveLength(7);
    for (const { AlarmDescription, AlarmActions, OKActions } of alarms) {
      expect(JSON.stringify(AlarmActions)).toContain('FeedAlarmsRelay');
      expect(OKActions).toEqual(AlarmActions);
      expect(runbook).toContain(`\n### ${AlarmDescription.split('#')[1]}\n`);
    }
  });

  it('take silence for a stopped clock', () => {
    expect(alarms.find(({ AlarmName }) => AlarmName.endsWith('clock-stopped')).TreatMissingData).toBe('breaching');
  });
});

it('has no schedule under the stored clock', () => {
  expect(propertiesOf(fresh, 'AWS::Events::Rule').map((rule) => rule.ScheduleExpression)).toEqual([
    'cron(20 * * * ? *)',
    'cron(* * * * ? *)',
  ]);
  synth({ clock: 'stored' }).resourceCountIs('AWS::Events::Rule', 0);
});

it('puts several feeds in one stack with no name in common', () => {
  const stack = new Stack(newApp(), 'Feeds');
  for (const name of ['us', 'eu']) new Feedwatch(stack, name, { bundles, settings: { name } });
  const names = Object.values(Template.fromStack(stack).toJSON().Resources).flatMap(
    ({ Properties }) => Properties.AlarmName ?? Properties.Name ?? [],
  );
  expect(names).toEqual(expect.arrayContaining(['/feedwatch/feeds/us', '/feedwatch/feeds/eu']));
  expect(new Set(names).size).toBe(names.length);
});

it.each([
  [{ deploy: { bucket: { name: 's3://market-data' } } }, /deploy\.bucket\.name: .*without s3:\/\//],
  [
    { deploy: { slack: { secretName: 'https://hooks.example.com/T0/B0' } } },
    /deploy\.slack\.secretName: .*not the URL/,
  ],
  [{ deploy: { prefix: 'bars/*' } }, /deploy\.prefix: .*no \*/],
  [{ deploy: { prefix: 'reference/bars/' } }, /deploy\.referencePrefix: .*choose a prefix/],
  [{ deploy: { grace: '45 seconds' } }, /deploy\.grace: .*90s/],
  [{ deploy: { logRetentionDays: 10 } }, /deploy\.logRetentionDays: .*14/],
  [{ deploy: { emails: [] } }, /deploy\.emails: .*did you mean email/],
  [{ entities: 'no-such-table.csv' }, /entities: .*no-such-table/],
])('refuses %j at synth, naming the key and the fix', (settings, message) => {
  expect(() => new FeedwatchStack(newApp(), { bundles, settings })).toThrow(message);
});
