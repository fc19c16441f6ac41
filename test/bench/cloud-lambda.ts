// One handler in a process of its own, as on Lambda, so that its CPU time and memory are its alone.
import { S3Client } from '@aws-sdk/client-s3';
import { SFNClient } from '@aws-sdk/client-sfn';
import { Feed } from '../../lib/feed/feed.js';
import { connect } from '../../lib/pipeline/cloud.js';
import { close } from '../../lib/pipeline/hourly/close.js';
import { hours } from '../../lib/pipeline/hourly/hours.js';
import { learn } from '../../lib/pipeline/hourly/learn.js';
import { ingest } from '../../lib/pipeline/ingest/ingest.js';
import { seal } from '../../lib/pipeline/seal/seal.js';
import { meter, noUsage } from './cloud-meter.js';

const { name, settings, resources, endpoint } = JSON.parse(process.argv[2]);
const handler = { ingest, seal, hours, learn, close }[name];
let usage = noUsage();
let clock = 0;

const cloud = connect(new Feed(settings), resources, {
  // The benchmark serves the uploads itself, since the emulator is too slow for so many, and runs the hourly steps.
  s3: name === 'ingest' ? new S3Client({ endpoint }) : undefined,
  sfn: new SFNClient({ endpoint }),
  now: () => clock,
  log: (entry) => {
    usage.logBytes += JSON.stringify(entry).length;
  },
});
meter(cloud, () => usage);

process.on('message', async ({ event, now }) => {
  [usage, clock] = [noUsage(), now];
  const before = process.cpuUsage();
  const output = await handler(cloud, event);
  const { user, system } = process.cpuUsage(before);
  process.send({ output, usage, cpu: (user + system) / 1000, megabytes: process.resourceUsage().maxRSS / 1024 });
});
