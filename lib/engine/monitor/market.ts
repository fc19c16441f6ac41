import type { Violation } from '../findings.js';
import { Column, medianOf } from '../tally.js';

/** What the typical entity did in a period, as logs of ratios to its own recent past. Plain JSON. */
export interface Market {
  time: number;
  move: number;
  amount: number;
}

/** Fewer entities than this are no market. */
const FEWEST = 5;
/** A range is skewed, so its median lies this far under its mean. */
const USUAL_MOVE = -0.2;
/** What a market can do. Beyond these, a shared change is a fault of the feed. */
const MOVE = { least: 1.3, most: 45, step: 0.2 };
const AMOUNT = { least: 0.25, mostUp: Math.log(12), mostDown: Math.log(2.5) };
/** The market explains a drift of which it accounts for this share. */
const DRIFT_SHARE = 1 / 3;

export function marketOf(time: number, tally: readonly number[]): Market {
  const move = medianOf(tally, Column.moves, FEWEST) - USUAL_MOVE;
  return { time, move: move || 0, amount: medianOf(tally, Column.amounts, FEWEST) || 0 };
}

/** Whether the entities' ranges are wide together, as they are on news. */
export const isMoving = ({ move }: Pick<Market, 'move'>): boolean =>
  move >= Math.log(MOVE.least) && move <= Math.log(MOVE.most);

/** How the market explains a violation, if it does. */
export function marketExplanation(violation: Violation, { move, amount }: Market): string | undefined {
  const { check, field, observed, expected, low = 0, high = 0 } = violation;
  if (typeof observed !== 'number' || expected === undefined) return undefined;
  const times = (log: number) => Math.exp(log).toFixed(1);
  if (check === 'bad-tick' || check === 'level-shift') {
    const overshoot = (observed - expected) / ((observed > expected ? high : low) - expected);
    const factor = Math.exp(move);
    const shared =
      isMoving({ move }) && overshoot <= factor && !(low > 0 && Math.abs(observed / expected - 1) > MOVE.step);
    return shared ? `a market-wide move: ${times(move)} times the usual range` : undefined;
  }
  if (Math.abs(amount) < AMOUNT.least || amount > AMOUNT.mostUp || amount < -AMOUNT.mostDown) return undefined;
  const drifts = check === `${field}-dip` || check === `${field}-surge`;
  const shared =
    check === `${field}-spike`
      ? Math.log(observed / high) <= amount
      : drifts && amount / Math.log(observed / expected) >= DRIFT_SHARE;
  return shared ? `a market-wide change: ${times(amount)} times the recent ${field}` : undefined;
}
