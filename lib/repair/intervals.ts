import type { Violation } from '../engine/findings.js';

/** The end of a run of glitches, and the start of the first period after it. */
export interface TimedRunEnd {
  run: string;
  time: number;
}

/** A glitch, and the stretch of time that it covers. */
export interface GlitchInterval extends Violation {
  readonly from: number;
  /** Infinite while its run goes on. */
  to: number;
}

/** The detector flags a run once, when it is sure, and says when the run began. */
export const intervalOf = (glitch: Violation): GlitchInterval => ({
  ...glitch,
  from: glitch.run?.since ?? glitch.time,
  to: glitch.run ? Infinity : glitch.time + 1,
});

/** Ends an interval's run, if it is among its entity's ended ones. */
export function followRun(interval: GlitchInterval, ends: readonly TimedRunEnd[]): void {
  if (interval.to !== Infinity) return;
  interval.to = ends.find(({ time, run }) => time > interval.time && run === interval.run?.id)?.time ?? Infinity;
}
