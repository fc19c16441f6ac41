import type { Feed } from '../../feed/feed.js';
import type { Violation } from '../findings.js';
import { presetOf } from '../presets/preset.js';
import { histogramOf, medianOf } from '../tally.js';

/** What the typical entity did in a period. Plain JSON. */
export interface Peers {
  time: number;
  /** By field: the log of its range or amount over its own recent ones. */
  ratios: Record<string, number>;
}

/** Fewer entities than this say nothing of each other. */
const FEWEST = 5;
/** A range is skewed, so its median lies this far under its mean. */
const USUAL_MOVE = -0.2;
/** What real events do to all entities at once. Beyond these, a shared change is a fault of the feed. */
const MOVE = { least: 1.3, most: 45, step: 0.2 };
const AMOUNT = { least: 0.25, mostUp: Math.log(12), mostDown: Math.log(2.5) };
/** The others explain a drift of which they account for this share. */
const DRIFT_SHARE = 1 / 3;

export function peersOf({ fields }: Feed, time: number, tally: readonly number[]): Peers {
  const ratios: Peers['ratios'] = {};
  for (const { name, index, behaves } of fields) {
    const ratio = medianOf(tally, histogramOf(index), FEWEST) - (behaves === 'level' ? USUAL_MOVE : 0);
    if (ratio) ratios[name] = ratio;
  }
  return { time, ratios };
}

/** Whether the entities' ranges are wide together, as they are on news. */
export const isMoving = (move = 0): boolean => move >= Math.log(MOVE.least) && move <= Math.log(MOVE.most);

/** How the other entities explain a violation, if they do. */
export function peerExplanation(feed: Feed, violation: Violation, { ratios }: Peers): string | undefined {
  const { check, field, observed, expected, low = 0, high = 0 } = violation;
  if (typeof observed !== 'number' || expected === undefined) return undefined;
  const { words } = presetOf(feed);
  const times = (log: number) => Math.exp(log).toFixed(1);
  if (check === 'bad-tick' || check === 'level-shift') {
    const move = ratios[feed.field(field).follows ?? field] ?? ratios[field];
    const overshoot = (observed - expected) / ((observed > expected ? high : low) - expected);
    const shared =
      isMoving(move) && overshoot <= Math.exp(move) && !(low > 0 && Math.abs(observed / expected - 1) > MOVE.step);
    return shared ? `${words.sharedMove}: ${times(move)} times the usual range` : undefined;
  }
  const amount = ratios[field] ?? 0;
  if (Math.abs(amount) < AMOUNT.least || amount > AMOUNT.mostUp || amount < -AMOUNT.mostDown) return undefined;
  const drifts = check === `${field}-dip` || check === `${field}-surge`;
  const shared =
    check === `${field}-spike`
      ? Math.log(observed / high) <= amount
      : drifts && amount / Math.log(observed / expected) >= DRIFT_SHARE;
  return shared ? `${words.sharedChange}: ${times(amount)} times the recent ${field}` : undefined;
}
