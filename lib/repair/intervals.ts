import type { Notice, Violation } from '../engine/findings.js';

/** A notice, and the start of the period that gave it. */
export type TimedNotice = Notice & { time: number };

/** A glitch, and the stretch of time that it covers. */
export interface GlitchInterval extends Violation {
  readonly from: number;
  /** Infinite while its run goes on. */
  to: number;
  /** Whose notice will end its run. */
  readonly source?: string;
}

/** The glitches that stand for a run, by the condition that the run is. */
const RUNS: Record<Notice['condition'], RegExp> = {
  silent: /^gap$/,
  frozen: /^(flat-run|stale-repeat)$/,
  zero: /^(zero-run$|move-without-)/,
  unit: /^wrong-unit$/,
  low: /-dip$/,
  high: /-surge$/,
};

/** The detector flags a run once, when it is sure. The notice that it gives then says when the run began. */
export function intervalOf(glitch: Violation, notices: readonly TimedNotice[]): GlitchInterval {
  const run = notices.find(
    ({ time, field, condition, phase }) =>
      time === glitch.time &&
      field === glitch.field &&
      (phase === 'began' || phase === 'grave') &&
      RUNS[condition].test(glitch.check),
  );
  if (!run) return { ...glitch, from: glitch.time, to: glitch.time + 1 };
  return { ...glitch, from: run.since, to: Infinity, source: run.source };
}

/** Ends a trouble's run, if one of its entity's notices says so. */
export function followRun(interval: GlitchInterval, notices: readonly TimedNotice[]): void {
  if (interval.to !== Infinity) return;
  const end = notices.find(
    ({ time, source, phase }) =>
      time > interval.time && source === interval.source && (phase === 'ended' || phase === 'normal'),
  );
  if (end) interval.to = end.time;
}
