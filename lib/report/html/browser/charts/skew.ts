import { median } from '../../../../feed/lists.js';

/** Values whose largest is this many times their median would flatten the rest on an even scale. */
const SKEWED = 12;
const MOST_DECADES = 5;

/** A scale that is logarithmic but for the stretch next to zero, if the values call for one. */
export function skewedScale(values: readonly number[]) {
  const positive = values.filter((value) => value > 0).sort((a, b) => a - b);
  const [least, most] = [positive[0], positive[positive.length - 1]];
  if (!(most > SKEWED * median(positive)) || values.some((value) => value < 0)) return undefined;
  const top = Math.floor(Math.log10(2 * most));
  const bottom = Math.max(Math.floor(Math.log10(least)), top - MOST_DECADES + 1);
  const powers = Array.from({ length: top - bottom + 1 }, (_, i) => 10 ** (bottom + i));
  const fromZero = positive.length < values.length || least < powers[0];
  const domain = [fromZero ? 0 : powers[0], 2 * most];
  return { type: 'symlog' as const, constant: powers[0] / 3, domain, ticks: fromZero ? [0, ...powers] : powers };
}

export const scaleLabel = (label: string, scale: object): string => ('type' in scale ? `${label} (log scale)` : label);
