import { median } from '../../feed/lists.js';

/** Past values of one hourly measure, by hour of the day: each with its weekday, the latest last. Plain JSON. */
export type HourHistory = Record<number, [weekday: number, value: number][]>;

export interface Expectation {
  centre: number;
  scale: number;
}

const KEPT = 40;
const FEWEST = 5;
/** A weekday's own values are used once there are this many. */
const FEWEST_OF_WEEKDAY = 4;
/** Makes a median absolute deviation comparable with a standard deviation. */
const MAD_TO_DEVIATIONS = 1.48;

/** The median and spread of an hour's past, of one weekday where that is asked for and known well enough. */
export function expectationOf(history: HourHistory, hour: number, weekday?: number): Expectation | undefined {
  const past = history[hour] ?? [];
  if (past.length < FEWEST) return undefined;
  const all = past.map(([, value]) => value);
  const ofWeekday = past.filter(([day]) => day === weekday).map(([, value]) => value);
  const overall = median(all);
  // A spread from few values is often too small by chance.
  const caution = 1 + 2 / all.length;
  return {
    centre: ofWeekday.length >= FEWEST_OF_WEEKDAY ? median(ofWeekday) : overall,
    scale: caution * MAD_TO_DEVIATIONS * median(all.map((value) => Math.abs(value - overall))),
  };
}

export function remember(history: HourHistory, hour: number, weekday: number, value: number): void {
  history[hour] = [...(history[hour] ?? []).slice(1 - KEPT), [weekday, value]];
}
