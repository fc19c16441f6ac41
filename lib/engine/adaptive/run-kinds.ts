import type { Feed, Field } from '../../feed/feed.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import type { Level } from './level.js';
import { Mark, type RunKind } from './runs.js';
import { Share } from './thresholds.js';

export const lasting = (what: string) => (periods: number) => (periods === 1 ? what : `${what} for ${periods} periods`);

/** Whether a period has a valid record to compare with an earlier one. */
const comparable = ({ presence, previous }: EntityFrame, p: number): boolean =>
  presence[p] === Presence.valid && previous[p] >= 0;

function standsStill(values: Float64Array, at: number, before: number, level: Level): boolean {
  const high = values[at + level.highest];
  // The range comes first, since it settles most records the same way.
  return (
    values[at + level.lowest] === high &&
    values[at + level.last] === high &&
    values[at + level.first] === high &&
    values[before + level.last] === high
  );
}

/** Every value of a level stays at its last one. */
export const flatRun = (level: Level, cells: number[]): RunKind => ({
  id: `flat:${level.name}`,
  check: 'flat-run',
  field: level.name,
  symptom: 'frozen',
  share: Share.flat,
  cells,
  flags: true,
  describe: lasting(`${level.name} has not moved`),
  mark(frame, marks) {
    const { from, to, values, width, previous } = frame;
    for (let p = from; p < to; p++) {
      if (!comparable(frame, p) || Number.isNaN(values[p * width + level.last])) marks[p] = Mark.unknown;
      else marks[p] = standsStill(values, p * width, previous[p], level) ? Mark.yes : Mark.no;
    }
  },
});

/** Marks the records in which a field may be as it was before, and returns how many they are. */
function markUnchanged(frame: EntityFrame, index: number, marks: Uint8Array): number {
  const { from, to, values, width, previous } = frame;
  let unchanged = 0;
  for (let p = from; p < to; p++) {
    let mark = Mark.unknown;
    if (comparable(frame, p)) {
      const value = values[p * width + index];
      mark = value === values[previous[p] + index] || Number.isNaN(value) ? Mark.yes : Mark.no;
    }
    marks[p] = mark;
    unchanged += mark & Mark.yes;
  }
  return unchanged;
}

/**
 * A record repeats the one before it. With `moving`, only a record whose level has a range counts:
 * a thin stock often repeats one trade at one price, and hardly ever a whole range.
 */
export function staleRepeat(feed: Feed, moving?: Level): RunKind {
  const numeric = Int32Array.from(feed.fields.filter(({ type }) => type !== 'category').map(({ index }) => index));
  const required = feed.fields.filter(({ required }) => required).map(({ index }) => index);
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
    symptom: 'frozen',
    share: Share.stale,
    cells: feed.fields.map(({ index }) => index),
    flags: true,
    describe: lasting(`the same ${feed.settings.words.record} again`),
    mark(frame, marks) {
      const { from, to, values, width, previous } = frame;
      // One field settles nearly every record.
      if (markUnchanged(frame, numeric[numeric.length - 1], marks) === 0) return;
      for (let p = from; p < to; p++) {
        if (marks[p] !== Mark.yes) continue;
        if (!repeats(values, p * width, previous[p])) marks[p] = Mark.no;
        // What is left of a record with an empty cell repeats more often than a whole one.
        else if (required.some((cell) => Number.isNaN(values[p * width + cell]))) marks[p] = Mark.unknown;
      }
    },
  };
}

/** An amount is zero. Where the feed has a level and it moves meanwhile, that is the better name. */
export const zeroRun = ({ name, index }: Field, cells: number[], level?: Level): RunKind => ({
  id: `zero:${name}`,
  check: 'zero-run',
  field: name,
  symptom: 'zero',
  share: Share.zero,
  cells,
  flags: true,
  describe: lasting(`no ${name}`),
  mark({ from, to, values, width, presence }, marks) {
    for (let p = from; p < to; p++) {
      const value = values[p * width + index];
      if (presence[p] !== Presence.valid || Number.isNaN(value)) marks[p] = Mark.unknown;
      else marks[p] = value === 0 ? Mark.yes : Mark.no;
    }
  },
  rename: (frame, p) =>
    level && comparable(frame, p) && !standsStill(frame.values, p * frame.width, frame.previous[p], level)
      ? { check: `move-without-${name}`, detail: `${level.name} moved on no ${name}` }
      : undefined,
});
