import type { Field } from '../../feed/feed.js';
import { plural } from '../../feed/words.js';
import { Presence } from '../entity/frame.js';
import { Slot } from '../episodes/machine.js';
import type { Level } from './level.js';
import { type RareKind, RareState } from './rare-runs.js';
import { Mark } from './runs.js';
import { Faint, Wild } from './thresholds.js';

/** An amount stays at one value other than zero. */
export const stuckAmount = ({ name, index }: Field): RareKind => ({
  check: 'flat-run',
  field: name,
  symptom: 'frozen',
  detail: `${name} has not changed`,
  mark({ from, to, values, width, presence, previous }, _, marks) {
    for (let p = from; p < to; p++) {
      const value = values[p * width + index];
      if (presence[p] !== Presence.valid || previous[p] < 0 || !(Math.abs(value) > 0)) marks[p] = Mark.unknown;
      else marks[p] = value === values[previous[p] + index] ? Mark.yes : Mark.no;
    }
  },
  observe({ values, width }, p, { episode }) {
    episode[Slot.observed] = values[p * width + index];
  },
});

/** A level with a range has all its values of the record before, whatever the other fields do. */
export const stuckRange = ({ name, first, last, highest, lowest }: Level): RareKind => ({
  check: 'flat-run',
  field: name,
  symptom: 'frozen',
  detail: `${name} and its range have not changed`,
  mark({ from, to, values, width, presence, previous }, _, marks) {
    for (let p = from; p < to; p++) {
      const at = p * width;
      const before = previous[p];
      if (presence[p] !== Presence.valid || before < 0) marks[p] = Mark.unknown;
      else {
        const isSame =
          values[at + highest] === values[before + highest] &&
          values[at + lowest] === values[before + lowest] &&
          values[at + first] === values[before + first] &&
          values[at + last] === values[before + last];
        marks[p] = isSame && values[at + highest] > values[at + lowest] ? Mark.yes : Mark.no;
      }
    }
  },
  observe({ values, width }, p, { episode }) {
    episode[Slot.observed] = values[p * width + last];
  },
});

/** A level moves, and its highest and lowest values in the period are one. */
export const noRange = ({ name, last, highest, lowest }: Level): RareKind => ({
  check: 'no-range',
  field: name,
  symptom: 'narrow',
  detail: `${name} moves, and has no range within its periods`,
  mark({ from, to, values, width, presence, previous }, _, marks) {
    for (let p = from; p < to; p++) {
      const at = p * width;
      if (presence[p] !== Presence.valid) marks[p] = Mark.unknown;
      else if (values[at + highest] > values[at + lowest]) marks[p] = Mark.no;
      else {
        const moved = previous[p] >= 0 && Math.abs(values[at + last] - values[previous[p] + last]) > 0;
        marks[p] = moved && values[at + highest] === values[at + lowest] ? Mark.yes : Mark.unknown;
      }
    }
  },
});

/** A level still changes, by far less than it usually does, as a stuck sensor's last digit does. */
export const faint = ({ name, last }: Level): RareKind => ({
  check: 'faint',
  field: name,
  symptom: 'narrow',
  onlyRuns: true,
  goesByScale: true,
  leastChance: Faint.leastChance,
  detail: `${name} has all but stopped moving`,
  mark({ from, to, width, rangeRatio }, _, marks) {
    for (let p = from; p < to; p++) {
      const ratio = rangeRatio[p * width + last];
      if (Number.isNaN(ratio)) marks[p] = Mark.unknown;
      else marks[p] = ratio < Faint.range ? Mark.yes : ratio < Faint.sound ? Mark.weak : Mark.no;
    }
  },
});

/** A field that may be empty is so for longer than it usually is. */
export const emptyRun = ({ name, index }: Field): RareKind => ({
  check: 'empty-run',
  field: name,
  symptom: 'empty',
  detail: `${name} has stayed empty`,
  mark({ from, to, values, width, presence }, _, marks) {
    for (let p = from; p < to; p++) {
      if (presence[p] !== Presence.valid) marks[p] = Mark.unknown;
      else marks[p] = Number.isNaN(values[p * width + index]) ? Mark.yes : Mark.no;
    }
  },
});

/** A level has a range on no amount. An entity that has never had the amount, such as an index, is left alone. */
export const moveWithout = ({ name, index }: Field, level: Level): RareKind => ({
  check: `move-without-${name}`,
  field: name,
  symptom: 'zero',
  impossible: true,
  sizes: { state: 1 },
  detail: `${level.name} keeps moving on no ${name}`,
  mark({ from, to, values, width, presence }, { state }, marks) {
    let hasAmount = state[RareState.size];
    for (let p = from; p < to; p++) {
      const at = p * width;
      if (presence[p] === Presence.valid && values[at + index] > 0) {
        marks[p] = Mark.no;
        hasAmount = 1;
      } else {
        const moved = presence[p] === Presence.valid && values[at + level.highest] > values[at + level.lowest];
        marks[p] = hasAmount && moved && values[at + index] === 0 ? Mark.yes : Mark.unknown;
      }
    }
    state[RareState.size] = hasAmount;
  },
});

/** A level's records do not join up: each is far from the one before, as with noise or a mix of sources. */
export const wildLevel = (level: Level, amountAt: number): RareKind => ({
  check: 'noise',
  field: level.name,
  symptom: 'wide',
  explainsSteps: true,
  goesByScale: true,
  fewest: Wild.fewest,
  detail: `${level.name} keeps moving far more than usual`,
  mark({ from, to, values, width, previous, rangeRatio, amountRatio }, _, marks) {
    const { last, first, highest, lowest } = level;
    for (let p = from; p < to; p++) {
      const at = p * width;
      const ratio = rangeRatio[at + last];
      if (!(ratio > Wild.gappedRange)) {
        marks[p] = ratio >= 0 ? Mark.no : Mark.unknown;
        continue;
      }
      const busy = amountAt < 0 ? 0 : amountRatio[at + amountAt];
      // However lively a level is, it moves within its periods and not between them.
      const within = values[at + highest] - values[at + lowest];
      const isGapped = within > 0 && Math.abs(values[at + first] - values[previous[p] + last]) > Wild.gap * within;
      const isWide = ratio > Wild.range * Math.exp(Wild.busyPower * Math.max(0, busy));
      marks[p] = isGapped || isWide ? Mark.yes : ratio > Wild.range / 2 ? Mark.weak : Mark.no;
    }
  },
});

/** An amount swings far from one record to the next. */
export const wildAmount = ({ name, index }: Field): RareKind => ({
  check: 'noise',
  field: name,
  symptom: 'wide',
  fewest: Wild.fewest,
  sizes: { state: 1 },
  detail: `${name} keeps swinging far more than usual`,
  mark({ from, to, width, amountRatio, expectedRange }, { state }, marks) {
    let before = state[RareState.size];
    for (let p = from; p < to; p++) {
      const ratio = amountRatio[p * width + index];
      const swing = Math.abs(ratio - before);
      if (Number.isNaN(ratio)) marks[p] = Mark.unknown;
      else {
        marks[p] =
          swing > Wild.leastSwing && swing > Wild.swing * expectedRange[p * width + index] ? Mark.yes : Mark.no;
        before = ratio;
      }
    }
    state[RareState.size] = before;
  },
});

/** A record is one of the last few again, though not the very last, as when a cache goes round. */
export const cycle = (cells: number[], record: string): RareKind => ({
  check: 'cycle',
  field: '',
  symptom: 'frozen',
  onlyRuns: true,
  explainsSteps: true,
  sizes: { state: 4 },
  detail: `the same few ${plural(record)} keep coming`,
  mark({ from, to, values, width, presence }, { state }, marks) {
    let [a, b, c, d] = state.subarray(RareState.size);
    for (let p = from; p < to; p++) {
      let sum = 0;
      for (let i = 0; i < cells.length; i++) sum += values[p * width + cells[i]];
      if (presence[p] !== Presence.valid || sum === a || Number.isNaN(sum)) {
        marks[p] = Mark.unknown;
        continue;
      }
      marks[p] = sum === b || sum === c || sum === d ? Mark.yes : Mark.no;
      d = c;
      c = b;
      b = a;
      a = sum;
    }
    state.set([a, b, c, d], RareState.size);
  },
});
