import pMap from 'p-map';
import type { Runtime } from '../ports.js';
import { close } from './close.js';
import { hours } from './hours.js';
import { learn } from './learn.js';

/** The hourly steps in one process. On AWS a state machine calls them in the same order. */
export async function runHourly(runtime: Runtime): Promise<void> {
  const output = await hours(runtime);
  if (!output.closing) return;
  const learned = await pMap(output.shards, (shard) => learn(runtime, shard), { concurrency: 1 });
  await close(runtime, { ...output, learned });
}
