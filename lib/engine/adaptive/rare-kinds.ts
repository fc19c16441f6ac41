import type { Field } from '../../feed/feed.js';
import { Presence } from '../entity/frame.js';
import { Slot } from '../episodes/machine.js';
import type { Level } from './level.js';
import type { RareKind } from './rare-runs.js';
import { Mark } from './runs.js';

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
    let hasAmount = state[0];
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
    state[0] = hasAmount;
  },
});
