// One handler in a process of its own, as on Lambda, so that its CPU time and memory are its alone.

import { S3Client } from '@aws-sdk/client-s3';
import { SFNClient } from '@aws-sdk/client-sfn';
import { connect } from '../../lib/adapters/aws/connect.js';
import { lambdaTelemetry } from '../../lib/adapters/aws/telemetry.js';
import { ingestMessages } from '../../lib/adapters/aws/uploads.js';
import { systemClock } from '../../lib/adapters/system.js';
import { Feed } from '../../lib/feed/feed.js';
import { close } from '../../lib/runtime/hourly/close.js';
import { hours } from '../../lib/runtime/hourly/hours.js';
import { learn } from '../../lib/runtime/hourly/learn.js';
import { seal } from '../../lib/runtime/seal/seal.js';
import { meter, noUsage } from './cloud-meter.js';

const { name, settings, resources, endpoint } = JSON.parse(process.argv[2]);
const handler = { ingest: ingestMessages, seal, hours, learn, close }[name];
let usage = noUsage();
let clock = 0;

const cloud = connect(new Feed(settings), resources, {
  // The benchmark serves the uploads itself, since the emulator is too slow for so many, and runs the hourly steps.
  s3: name === 'ingest' ? new S3Client({ endpoint }) : undefined,
  sfn: new SFNClient({ endpoint }),
  clock: { ...systemClock, now: () => clock },
  telemetry: lambdaTelemetry(settings.name),
});
process.stdout.write = (line) => {
  usage.logBytes += line.length;
  return true;
};
meter(cloud, () => usage);

process.on('message', async ({ event, now }) => {
  [usage, clock] = [noUsage(), now];
  const before = process.cpuUsage();
  const output = await handler(cloud, event);
  const { user, system } = process.cpuUsage(before);
  process.send({ output, usage, cpu: (user + system) / 1000, megabytes: process.resourceUsage().maxRSS / 1024 });
});
