import type { Symptom } from '../episodes/episode.js';
import { clock, empty, missing, schema } from './absence.js';
import type { Diagnoser } from './diagnosis.js';
import { duplicates, frozen, placeholder, replayed, twin, zeros } from './repeats.js';
import { amountShift, cumulative, invalid, levelShift, precision, spike, spread, temperatureUnit } from './values.js';

/** What wrong values of any sort bring with them. */
const ODD: Symptom[] = ['low', 'high', 'wide', 'narrow', 'spike', 'erratic'];

interface CauseTraits {
  /** The functions that recognise it. One may name a related cause, and a preset brings its own. */
  by?: Diagnoser[];
  /** A diagnosis gives way only to one of a lower rank, which says more. */
  rank: number;
  /** The symptoms that follow from it, in the same entity and field. */
  explains: Symptom[];
  /** Whether sound data could be like this, so that it may become the new normal. */
  canBeRight?: true;
}

const OTHER: CauseTraits = { rank: 9, explains: ['erratic'], canBeRight: true };

const cause = (traits: CauseTraits): CauseTraits => traits;

/** What can be wrong with the data. Of two diagnoses of one rank, the earlier here wins. */
const CAUSES = {
  schema: cause({ by: [schema], rank: 0, explains: ['empty', 'invalid', 'erratic'] }),
  clock: cause({ by: [clock], rank: 0, explains: ['missing', 'clock', ...ODD] }),
  replayed: cause({ by: [replayed], rank: 0, explains: ['shift', 'frozen', ...ODD] }),
  twin: cause({ by: [twin], rank: 0, explains: ['shift', 'precision', 'frozen', ...ODD] }),
  placeholder: cause({
    by: [placeholder],
    rank: 1,
    explains: ['shift', 'invalid', 'frozen', 'precision', 'replayed', 'twin', ...ODD],
  }),
  zeros: cause({ by: [zeros], rank: 1, explains: ['zero', 'shift', 'invalid', 'frozen', ...ODD] }),
  empty: cause({ by: [empty], rank: 1, explains: ['invalid', 'erratic'] }),
  cumulative: cause({ by: [cumulative], rank: 1, explains: ['precision', ...ODD] }),
  split: cause({ rank: 2, explains: ['precision', 'frozen', ...ODD], canBeRight: true }),
  scale: cause({
    by: [temperatureUnit, levelShift, amountShift],
    rank: 3,
    explains: ['precision', 'frozen', 'invalid', 'zero', ...ODD],
    canBeRight: true,
  }),
  shift: cause({ rank: 5, explains: ['invalid', 'zero', ...ODD], canBeRight: true }),
  precision: cause({ by: [precision], rank: 3, explains: ['shift', 'frozen', 'replayed', 'twin', ...ODD] }),
  missing: cause({ by: [missing], rank: 4, explains: ['erratic'] }),
  invalid: cause({ by: [invalid], rank: 4, explains: ['frozen', 'precision', ...ODD] }),
  duplicates: cause({ by: [duplicates], rank: 4, explains: ['erratic'] }),
  frozen: cause({ by: [frozen], rank: 4, explains: ['replayed', 'frozen', ...ODD] }),
  noise: cause({ by: [spread], rank: 5, explains: ['shift', 'invalid', ...ODD], canBeRight: true }),
  spike: cause({ by: [spike], rank: 4, explains: ['wide', 'erratic'] }),
  unreadable: OTHER,
  late: OTHER,
  mismatch: OTHER,
  unknown: OTHER,
};

export type Cause = keyof typeof CAUSES;

export const CAUSE_NAMES = Object.keys(CAUSES) as Cause[];

export const traitsOf = (name: Cause): CauseTraits => CAUSES[name];

export const DIAGNOSERS: Diagnoser[] = CAUSE_NAMES.flatMap((name) => traitsOf(name).by ?? []);
