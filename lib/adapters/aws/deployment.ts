import { GetObjectCommand } from '@aws-sdk/client-s3';
import { GetParameterCommand, ParameterNotFound, SSMClient } from '@aws-sdk/client-ssm';
import { UserError } from '../../feed/errors.js';
import { Feed } from '../../feed/feed.js';
import { withDefaults } from '../../feed/settings/resolve.js';
import { s3Client } from './clients.js';
import { type Cloud, connect } from './connect.js';
import type { FeedFile } from './contract.js';
import { depthOf } from './dead-letters.js';
import { type DirectoryEntry, parameterOf } from './directory.js';

/** A deployed feed, with the settings that it was deployed with. */
export interface Deployment extends Pick<DirectoryEntry, 'deadLetters' | 'sealFunction'> {
  cloud: Cloud;
  countDeadLetters(): Promise<{ name: string; count: number }[]>;
}

async function lookUp(name: string): Promise<DirectoryEntry> {
  const ssm = new SSMClient({});
  const region = await ssm.config.region().catch(() => {
    throw new UserError('No AWS region is set. Set AWS_REGION, or AWS_PROFILE to a profile that has one.');
  });
  try {
    const { Parameter } = await ssm.send(new GetParameterCommand({ Name: parameterOf(name) }));
    return JSON.parse(Parameter?.Value ?? '');
  } catch (error) {
    if (!(error instanceof ParameterNotFound)) throw error;
    throw new UserError(`No feed named "${name}" is deployed in ${region} of this account. Name it with --feed.`);
  }
}

/** Finds a feed in the account and region that the environment names. */
export async function openDeployment(name: string): Promise<Deployment> {
  const { resources, feedFile, ...rest } = await lookUp(name);
  const s3 = s3Client();
  const { Body } = await s3.send(new GetObjectCommand({ Bucket: feedFile.bucket, Key: feedFile.key }));
  const { settings, table }: FeedFile = JSON.parse((await Body?.transformToString()) ?? '');
  const cloud = connect(new Feed(withDefaults(settings), table), resources);
  const countDeadLetters = () =>
    Promise.all(rest.deadLetters.map(async ({ name, from }) => ({ name, count: await depthOf(cloud.sqs, from) })));
  return { ...rest, cloud, countDeadLetters };
}
