// The emulator does not enforce IAM, so recorded calls are judged here against the policies that were deployed.
import {
  GetPolicyCommand,
  GetPolicyVersionCommand,
  GetRolePolicyCommand,
  IAMClient,
  ListPoliciesCommand,
  ListRolePoliciesCommand,
} from '@aws-sdk/client-iam';

const HERE = 'us-east-1:000000000000';

function dynamoNeeds(operation, input) {
  const need = (action, table, keys) => ({
    action: `dynamodb:${action}`,
    resource: `arn:aws:dynamodb:${HERE}:table/${table}`,
    partitions: [...new Set(keys.map((key) => key.pk.S))],
  });
  // A transaction needs the action of each of its parts.
  const parts = { Put: 'PutItem', Update: 'UpdateItem', Delete: 'DeleteItem', ConditionCheck: 'ConditionCheckItem' };
  if (operation === 'TransactWriteItems') {
    return input.TransactItems.flatMap(Object.entries).map(([kind, part]) =>
      need(parts[kind], part.TableName, [part.Item ?? part.Key]),
    );
  }
  if (!input.RequestItems)
    return [
      need(operation, input.TableName, [input.Item ?? input.Key ?? { pk: input.ExpressionAttributeValues[':pk'] }]),
    ];
  const keysIn = (batch) =>
    batch.Keys ?? batch.map(({ PutRequest, DeleteRequest }) => PutRequest?.Item ?? DeleteRequest.Key);
  return Object.entries(input.RequestItems).map(([table, batch]) => need(operation, table, keysIn(batch)));
}

function s3Need(method, path) {
  const url = new URL(path, 'http://127.0.0.1');
  const name = decodeURIComponent(url.pathname).replace(/^\/|\/$/g, '');
  const read = url.searchParams.has('versionId') ? 'GetObjectVersion' : 'GetObject';
  const onObject = { GET: read, HEAD: read, PUT: 'PutObject', DELETE: 'DeleteObject' }[method];
  const action = name.includes('/') ? onObject : url.searchParams.has('list-type') && 'ListBucket';
  return { action: `s3:${action}`, resource: `arn:aws:s3:::${name}` };
}

/** The IAM actions and resources that a recorded call needs. */
function needsOf({ service, method, path, target, body }) {
  if (service === 's3') return [s3Need(method, path)];
  if (service === 'sns') {
    const form = new URLSearchParams(body);
    return [{ action: `sns:${form.get('Action')}`, resource: form.get('TopicArn') }];
  }
  const [operation, input] = [target.split('.').at(-1), JSON.parse(body)];
  if (service === 'dynamodb') return dynamoNeeds(operation, input);
  const resource = {
    sqs: `arn:aws:sqs:${HERE}:${input.QueueUrl?.split('/').at(-1)}`,
    states: input.stateMachineArn,
    ssm: `arn:aws:ssm:${HERE}:parameter${input.Name}`,
    secretsmanager: `arn:aws:secretsmanager:${HERE}:secret:${input.SecretId}-AbCdEf`,
  }[service];
  return [{ action: `${service}:${operation.replace(/Batch$/, '')}`, resource }];
}

const matches = (pattern, text) =>
  new RegExp(
    `^${pattern
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.')}$`,
  ).test(text);

function conditionHolds(condition, { partitions }) {
  if (!condition) return true;
  const allowed = condition['ForAllValues:StringLike']?.['dynamodb:LeadingKeys'];
  return (
    allowed !== undefined && partitions.every((partition) => allowed.some((pattern) => matches(pattern, partition)))
  );
}

export const allows = (statements, need) =>
  statements.some(
    ({ Effect, Action, Resource, Condition }) =>
      Effect === 'Allow' &&
      [Action].flat().includes(need.action) &&
      [Resource].flat().some((pattern) => matches(pattern, need.resource)) &&
      conditionHolds(Condition, need),
  );

const statementsIn = (document) => JSON.parse(decodeURIComponent(document)).Statement;

async function statementsOfRole(arn) {
  const [iam, RoleName] = [new IAMClient({}), arn.split('/').at(-1)];
  const { PolicyNames } = await iam.send(new ListRolePoliciesCommand({ RoleName }));
  const policies = await Promise.all(
    PolicyNames.map((PolicyName) => iam.send(new GetRolePolicyCommand({ RoleName, PolicyName }))),
  );
  return policies.flatMap(({ PolicyDocument }) => statementsIn(PolicyDocument));
}

async function statementsOfPolicy(PolicyArn) {
  const iam = new IAMClient({});
  const { Policy } = await iam.send(new GetPolicyCommand({ PolicyArn }));
  const { PolicyVersion } = await iam.send(
    new GetPolicyVersionCommand({ PolicyArn, VersionId: Policy.DefaultVersionId }),
  );
  return statementsIn(PolicyVersion.Document);
}

/** A feed's Lambdas and policies for people, each with what it is granted and what its recorded calls needed. */
export async function callersOf(lambdas, feed, calls) {
  const needs = (name) => {
    const all = calls.filter(({ caller }) => caller === name).flatMap(needsOf);
    return [...new Map(all.map((need) => [JSON.stringify(need), need])).values()];
  };
  const { Policies } = await new IAMClient({}).send(new ListPoliciesCommand({ Scope: 'Local' }));
  const policyOf = (name) => Policies.find(({ PolicyName }) => PolicyName.startsWith(`${feed}-FeedAccess${name}`)).Arn;
  return Promise.all([
    ...lambdas.map(async ({ FunctionName: name, Role }) => ({
      name,
      isLambda: true,
      needs: needs(name),
      statements: await statementsOfRole(Role),
    })),
    ...['Viewer', 'Operator', 'Backfill'].map(async (name) => ({
      name,
      needs: needs(name),
      statements: await statementsOfPolicy(policyOf(name)),
    })),
  ]);
}
