import { Processor } from '../../engine/processor.js';
import { nextPeriod } from '../../feed/schedule.js';
import { runHourly } from '../hourly/run.js';
import type { Runtime } from '../ports.js';
import { beginSeal } from '../seal/seal.js';
import { PROGRESS } from '../store/state.js';

/**
 * Moves the watermark to the first period at or after `time`, and leaves the periods between unwatched. A session that is
 * partly sealed is closed as far as it has come.
 */
export async function skipTo(runtime: Runtime, time: number): Promise<void> {
  const { feed } = runtime;
  const ending = await beginSeal(runtime, time);
  const { state } = ending;
  if (!state.training) {
    const processor = new Processor(feed, { minutes: state.monitor });
    state.training = processor.planTraining(ending.session);
    state.monitor = processor.snapshot().minutes;
    await ending.commit.apply(state);
    await runHourly(runtime);
  }
  const skipping = await beginSeal(runtime, time);
  const { session, period } = nextPeriod(feed, time);
  Object.assign(skipping.state, { sealedTo: session.starts[period], since: session.starts[period] });
  skipping.commit.set(PROGRESS, { ...skipping.surroundings.progress, hoursTo: session.starts[period] });
  await skipping.apply();
}
