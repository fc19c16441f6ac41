import type { Feed, Field } from '../../feed/feed.js';
import { Presence, type Span } from '../entity/span.js';
import type { Level } from './level.js';
import { Mark, type Symptom } from './runs.js';
import { SHARES } from './tuning.js';

const lasting = (what: string) => (periods: number) => (periods === 1 ? what : `${what} for ${periods} periods`);

/** Whether a period has a valid record to compare with an earlier one. */
const comparable = ({ presence, previous }: Span, p: number): boolean =>
  presence[p] === Presence.valid && previous[p] >= 0;

function standsStill(values: Float64Array, at: number, before: number, level: Level): boolean {
  const last = values[before + level.last];
  return (
    values[at + level.last] === last &&
    values[at + level.highest] === last &&
    values[at + level.lowest] === last &&
    values[at + level.first] === last
  );
}

/** Every value of a level stays at its last one. */
export const flatRun = (level: Level, tallied: boolean): Symptom => ({
  id: `flat:${level.name}`,
  check: 'flat-run',
  field: level.name,
  condition: 'frozen',
  share: SHARES.flat,
  spread: tallied ? 'flat' : undefined,
  flags: true,
  describe: lasting(`${level.name} has not moved`),
  mark(span, marks) {
    const { from, to, values, width, previous } = span;
    for (let p = from; p < to; p++) {
      if (!comparable(span, p)) marks[p] = Mark.unknown;
      else marks[p] = standsStill(values, p * width, previous[p], level) ? Mark.yes : Mark.no;
    }
  },
});

/**
 * A record repeats the one before it. With `moving`, only a record whose level has a range counts:
 * a thin stock often repeats one trade at one price, and hardly ever a whole range.
 */
export function staleRepeat(feed: Feed, tallied: boolean, moving?: Level): Symptom {
  const numeric = Int32Array.from(feed.fields.filter(({ type }) => type !== 'category').map(({ index }) => index));
  const repeats = (values: Float64Array, at: number, before: number) => {
    let anyValue = false;
    for (let i = numeric.length - 1; i >= 0; i--) {
      const value = values[at + numeric[i]];
      if (value !== values[before + numeric[i]] && !(Number.isNaN(value) && Number.isNaN(values[before + numeric[i]])))
        return false;
      // Zeros are another symptom's.
      if (value) anyValue = true;
    }
    return anyValue && (!moving || values[at + moving.highest] !== values[at + moving.lowest]);
  };
  return {
    id: moving ? `stale:${moving.name}` : 'stale',
    check: 'stale-repeat',
    field: '',
    condition: 'frozen',
    share: SHARES.stale,
    spread: tallied ? 'stale' : undefined,
    flags: true,
    describe: lasting(`the same ${feed.settings.words.record} again`),
    mark(span, marks) {
      const { from, to, values, width, previous } = span;
      // One field settles nearly every record.
      const telling = numeric[numeric.length - 1];
      for (let p = from; p < to; p++) {
        const before = previous[p];
        if (!comparable(span, p)) marks[p] = Mark.unknown;
        else if (Math.abs(values[p * width + telling] - values[before + telling]) > 0) marks[p] = Mark.no;
        else marks[p] = repeats(values, p * width, before) ? Mark.yes : Mark.no;
      }
    },
  };
}

/** An amount is zero. Where the feed has a level and it moves meanwhile, that is the better name. */
export const zeroRun = ({ name, index }: Field, tallied: boolean, level?: Level): Symptom => ({
  id: `zero:${name}`,
  check: 'zero-run',
  field: name,
  condition: 'zero',
  share: SHARES.zero,
  spread: tallied ? 'zero' : undefined,
  flags: true,
  describe: lasting(`no ${name}`),
  mark({ from, to, values, width, presence }, marks) {
    for (let p = from; p < to; p++) {
      if (presence[p] !== Presence.valid) marks[p] = Mark.unknown;
      else marks[p] = values[p * width + index] === 0 ? Mark.yes : Mark.no;
    }
  },
  rename: (span, p) =>
    level && comparable(span, p) && !standsStill(span.values, p * span.width, span.previous[p], level)
      ? { check: `move-without-${name}`, detail: `${level.name} moved on no ${name}` }
      : undefined,
});
