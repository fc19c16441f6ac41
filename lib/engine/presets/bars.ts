// All that the engine knows of markets.
import { median } from '../../feed/lists.js';
import { factorText, isNear, unitOf } from '../adaptive/ratios.js';
import { type Diagnoser, ratioOf } from '../diagnose/diagnosis.js';
import { hasTrait, Trait } from '../episodes/episode.js';
import type { Preset } from './preset.js';

const SPLITS = [2, 3, 4, 5, 6, 7, 8, 12, 15, 20, 25, 30, 40, 50];
/** A split is larger than this only if the volume moves the other way, within this log ratio of it. */
const EVERYDAY_SPLIT = { most: 20, volumeWithin: 1.5 };
/** More stocks than this do not split by one factor on one day. */
const MOST_SPLITS = 2;

function splitOf(ratio: number): string | undefined {
  if (isNear(ratio, 2 / 3, 0.02)) return '3-for-2';
  const size = SPLITS.find((n) => isNear(Math.max(ratio, 1 / ratio), n, 0.06));
  if (size === undefined) return undefined;
  return ratio < 1 ? `${size}-for-1` : `1-for-${size}`;
}

const split: Diagnoser = ({ of, entities }) => {
  const steps = of('shift').filter((episode) => hasTrait(episode, Trait.overnight));
  if (steps.length === 0 || entities > MOST_SPLITS) return undefined;
  const ratio = median(steps.map(ratioOf));
  const size = Math.max(ratio, 1 / ratio);
  const mirrored = of(ratio > 1 ? 'low' : 'high').some((volume) =>
    isNear(ratio * ratioOf(volume), 1, EVERYDAY_SPLIT.volumeWithin),
  );
  const everyday = size < 1.1 * EVERYDAY_SPLIT.most && !unitOf(ratio) ? splitOf(ratio) : undefined;
  const rounded = Number(size.toPrecision(2));
  const name = everyday ?? (mirrored && size > 2 && (ratio < 1 ? `${rounded}-for-1` : `1-for-${rounded}`));
  if (!name) return undefined;
  return {
    cause: 'split',
    kind: 'split',
    fields: [steps[0].field],
    headline: ['', `: probable ${name} ${ratio > 1 ? 'reverse ' : ''}split`],
    observed: `${steps[0].observed}, which is ${factorText(ratio)} the last ${steps[0].field}`,
    expected: `about ${steps[0].expected}`,
    explanation: 'A probable split. Values before and after it are not comparable unless they are adjusted.',
    advice: 'Check the corporate actions, and adjust the history if it is a split.',
  };
};

export const BARS: Preset = {
  news: {
    level: 'close',
    amount: 'volume',
    leastStep: Math.log(1.02),
    lastingStep: Math.log(1.1),
    overnightStep: Math.log(1.2),
    extremeStep: Math.log(2),
    busy: (step) => Math.min(Math.log(2.5), Math.max(Math.log(1.7), 3 * step)),
    turbulent: 0.25,
    move: 0.011,
    beyondNews: Math.log(50),
    quietest: Math.log(1 / 8),
    busiest: Math.log(8),
  },
  sharedDrift: { low: 0.3, high: 12 },
  splitOf,
  diagnosers: [split],
  words: {
    silent: 'Halted, delisted or renamed, or dropped from the feed.',
    stopped: 'The feed or its upload has stopped, or the market is halted.',
    sharedStep: 'No market moves this far at once: the source, the currency or the mapping of ids may have changed.',
    sharedMove: 'a market-wide move',
    sharedChange: 'a market-wide change',
  },
};
