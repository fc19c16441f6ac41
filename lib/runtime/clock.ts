import { UserError } from '../feed/errors.js';
import { MINUTE } from '../feed/time.js';
import { hourlyWorkIn } from './hourly/work.js';
import type { Runtime } from './ports.js';
import type { SealOutput } from './seal/seal.js';
import { readDocuments, readValue, updateDocument } from './store/documents.js';
import { CLOCK, PROGRESS, SEAL } from './store/state.js';

const POLL = 200;
const LONGEST_STALL = 2 * MINUTE;

/** The time that the stack goes by. A stored clock has none until it is set. */
export const feedTime = async (runtime: Runtime): Promise<number | undefined> =>
  runtime.feed.settings.deploy.clock === 'stored' ? readValue(runtime, CLOCK) : runtime.clock.now();

async function setClock(runtime: Runtime, time: number): Promise<void> {
  if (runtime.feed.settings.deploy.clock !== 'stored')
    throw new UserError('Set `deploy.clock` to `stored` to drive the time.');
  await updateDocument(runtime, CLOCK, () => time);
}

async function hourlyStepsAreDone(runtime: Runtime): Promise<boolean> {
  const [sealed, progress] = await readDocuments(runtime, [SEAL, PROGRESS]);
  const work = sealed.value && hourlyWorkIn(runtime.feed, sealed.value, progress.value);
  return !work || (work.hours.length === 0 && !work.closing);
}

/** Sets the clock, and calls `tick`, which runs seal, until the stack has done all that is due by then. */
export async function driveClock(runtime: Runtime, time: number, tick: () => Promise<SealOutput>): Promise<void> {
  await setClock(runtime, time);
  let moved = { sealedTo: Number.NaN, at: 0 };
  const pause = async (what: string) => {
    if (performance.now() - moved.at > LONGEST_STALL) throw new Error(`The stack is still waiting for ${what}.`);
    await runtime.clock.sleep(POLL);
  };
  for (;;) {
    const { sealedTo, waitingFor } = await tick();
    if (sealedTo !== moved.sealedTo) moved = { sealedTo, at: performance.now() };
    const wasDone = await hourlyStepsAreDone(runtime);
    while (!(await hourlyStepsAreDone(runtime))) await pause('the hourly steps');
    // Another tick sends the alerts of the hourly steps to the destinations.
    if (!wasDone) continue;
    if (!waitingFor) return;
    if (waitingFor !== 'time') await pause(`the ${waitingFor}`);
  }
}
