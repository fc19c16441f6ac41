import { PARTS, type Parts } from '../engine/entity/entity.js';
import type { TrainingPlan } from '../engine/entity/training.js';
import { mergeResults } from '../engine/tally.js';
import { skipsPeriods } from '../feed/schedule.js';
import { type RecordBatch, split } from '../records/batch.js';
import type { Periods } from './extent.js';
import type { Intake } from './intake.js';
import { workerOf } from './sorter.js';

/** Each shard's bytes from all the workers, end to end. */
const joined = (byWorker: Uint8Array[][]): Uint8Array[] =>
  byWorker[0].map((_, shard) =>
    byWorker.length === 1 ? byWorker[0][shard] : Buffer.concat(byWorker.map((own) => own[shard])),
  );

/** An intake's workers, as one shard that holds every entity. */
export class ShardPool {
  /** `scoredTo` is the end of the last period that was scored. */
  constructor(
    private readonly intake: Intake,
    private scoredTo?: number,
  ) {}

  async restore(baseline: readonly Parts[]): Promise<void> {
    await Promise.all(this.intake.workers.map((worker) => worker.call('restore', baseline)));
  }

  /**
   * Sets the other threads to work at once. This thread does its own share when the results are asked for.
   * `batch` takes the place of the intake's rows. With `shards`, the rows come back encoded for that many.
   */
  score(
    { session, from, to, final, staysOpen, rowsEnd }: Periods,
    batch: RecordBatch | undefined,
    shards: number | undefined,
  ) {
    const { feed, workers } = this.intake;
    const { day } = session;
    const resumes = skipsPeriods(feed, this.scoredTo, session.starts[from]);
    this.scoredTo = session.starts[to];
    const batches = batch && split(batch, feed, workers.length, (entity) => workerOf(entity, workers.length));
    // Only learning reads one shard's rows alone, so those of a session that is closed here may lie in any.
    const isSplit = shards !== undefined && (staysOpen || rowsEnd !== undefined || workers.length > shards);
    const parts = shards && (isSplit ? shards : 1);
    const score = (i: number) =>
      workers[i].call('score', {
        day,
        from,
        to,
        final,
        resumes,
        shards: parts,
        rows: batches?.[i] ?? this.intake.shareOf(i, day),
      });
    const others = Promise.all(workers.slice(1).map((_, i) => score(i + 1)));
    // A failure is met when the results are awaited, and is no crash if they never are.
    others.catch(() => {});
    return async () => {
      const scored = [await score(0), ...(await others)];
      return {
        results: scored[0].results.map((_, i) => mergeResults(scored.map(({ results }) => results[i]))),
        rows: shards
          ? isSplit
            ? joined(scored.map(({ rows }) => rows))
            : scored.flatMap(({ rows }) => rows)
          : undefined,
      };
    };
  }

  /** Without a `plan` it only draws. With `shards`, what was learned comes back encoded for that many. */
  async learn(day: number, plan: TrainingPlan | undefined, drawn: string[], shards: number | undefined) {
    const learned = await Promise.all(
      this.intake.workers.map((worker) => worker.call('learn', day, plan, drawn, shards)),
    );
    if (!shards || !plan) return { learned };
    const [state, model, memory] = PARTS.map((part) =>
      joined(learned.map(({ baseline }) => baseline.map((parts) => parts[part]))),
    );
    return { learned, baseline: state.map((_, i): Parts => ({ state: state[i], model: model[i], memory: memory[i] })) };
  }
}
