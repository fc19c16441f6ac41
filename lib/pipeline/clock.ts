import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../feed/errors.js';
import { MINUTE } from '../feed/time.js';
import type { Cloud } from './cloud.js';
import type { SealOutput } from './contract.js';
import { hourlyWorkIn } from './hourly/work.js';
import { readDocuments, readValue, updateDocument } from './store/documents.js';
import { CLOCK, PROGRESS, SEAL } from './store/state.js';

const POLL = 200;
const LONGEST_STALL = 2 * MINUTE;

/** The time that the stack goes by. A stored clock has none until it is set. */
export const feedTime = async (cloud: Cloud): Promise<number | undefined> =>
  cloud.feed.settings.deploy.clock === 'stored' ? readValue(cloud, CLOCK) : cloud.now();

async function setClock(cloud: Cloud, time: number): Promise<void> {
  if (cloud.feed.settings.deploy.clock !== 'stored')
    throw new UserError('Set `deploy.clock` to `stored` to drive the time.');
  await updateDocument(cloud, CLOCK, () => time);
}

async function hourlyStepsAreDone(cloud: Cloud): Promise<boolean> {
  const [sealed, progress] = await readDocuments(cloud, [SEAL, PROGRESS]);
  const work = sealed.value && hourlyWorkIn(cloud.feed, sealed.value, progress.value);
  return !work || (work.hours.length === 0 && !work.closing);
}

/** Sets the clock, and calls `tick`, which runs seal, until the stack has done all that is due by then. */
export async function driveClock(cloud: Cloud, time: number, tick: () => Promise<SealOutput>): Promise<void> {
  await setClock(cloud, time);
  let moved = { sealedTo: Number.NaN, at: 0 };
  const pause = async (what: string) => {
    if (performance.now() - moved.at > LONGEST_STALL) throw new Error(`The stack is still waiting for ${what}.`);
    await sleep(POLL);
  };
  for (;;) {
    const { sealedTo, waitingFor } = await tick();
    if (sealedTo !== moved.sealedTo) moved = { sealedTo, at: performance.now() };
    while (!(await hourlyStepsAreDone(cloud))) await pause('the hourly steps');
    if (!waitingFor) return;
    if (waitingFor !== 'time') await pause(`the ${waitingFor}`);
  }
}
