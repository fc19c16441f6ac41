import type { Feed } from '../../feed/feed.js';
import type { Episode, Symptom } from '../episodes/episode.js';
import type { Cause } from '../findings.js';
import { presetOf } from '../presets/preset.js';
import { clock, empty, missing, schema } from './absence.js';
import { type Diagnoser, type Diagnosis, type Evidence, fieldsOf, listed } from './diagnosis.js';
import { duplicates, frozen, placeholder, replayed, twin, zeros } from './repeats.js';
import { amountShift, cumulative, invalid, levelShift, precision, spike, spread, temperatureUnit } from './values.js';

/** What wrong values of any sort bring with them. */
const ODD: Symptom[] = ['low', 'high', 'wide', 'narrow', 'spike', 'erratic'];

interface CauseTraits {
  /** A diagnosis gives way only to one of a lower rank, which says more. */
  rank: number;
  /** The symptoms that follow from it, in the same entity and field. */
  explains: Symptom[];
  /** Whether sound data could be like this, so that it may become the new normal. */
  canBeRight?: true;
}

const OTHER: CauseTraits = { rank: 9, explains: ['erratic'], canBeRight: true };

const TRAITS: Partial<Record<Cause, CauseTraits>> = {
  schema: { rank: 0, explains: ['empty', 'invalid', 'erratic'] },
  clock: { rank: 0, explains: ['missing', 'clock', ...ODD] },
  replayed: { rank: 0, explains: ['shift', 'frozen', ...ODD] },
  twin: { rank: 0, explains: ['shift', 'precision', 'frozen', ...ODD] },
  placeholder: { rank: 1, explains: ['shift', 'invalid', 'frozen', 'precision', 'replayed', 'twin', ...ODD] },
  zeros: { rank: 1, explains: ['zero', 'shift', 'invalid', 'frozen', ...ODD] },
  empty: { rank: 1, explains: ['invalid', 'erratic'] },
  cumulative: { rank: 1, explains: ['precision', ...ODD] },
  split: { rank: 2, explains: ['precision', 'frozen', ...ODD], canBeRight: true },
  scale: { rank: 3, explains: ['precision', 'frozen', 'invalid', 'zero', ...ODD], canBeRight: true },
  precision: { rank: 3, explains: ['shift', 'frozen', 'replayed', 'twin', ...ODD] },
  missing: { rank: 4, explains: ['erratic'] },
  invalid: { rank: 4, explains: ['frozen', 'precision', ...ODD] },
  duplicates: { rank: 4, explains: ['erratic'] },
  frozen: { rank: 4, explains: ['replayed', 'frozen', ...ODD] },
  shift: { rank: 5, explains: ['invalid', 'zero', ...ODD], canBeRight: true },
  noise: { rank: 5, explains: ['shift', 'invalid', ...ODD], canBeRight: true },
  spike: { rank: 4, explains: ['wide', 'erratic'] },
};

export const traitsOf = (cause: Cause): CauseTraits => TRAITS[cause] ?? OTHER;

/** Whether a symptom in a field follows from a diagnosis, in the same entity. A split touches every field. */
export function accountsFor(
  feed: Feed,
  diagnosis: Diagnosis,
  { symptom, field }: Pick<Episode, 'symptom' | 'field'>,
): boolean {
  const { cause, fields, rulesOut = [] } = diagnosis;
  const leader = (name: string) => feed.fields.find((one) => one.name === name)?.follows ?? name;
  const isOwnField = !field || fields.length === 0 || cause === 'split' || fields.map(leader).includes(leader(field));
  return isOwnField && traitsOf(cause).explains.includes(symptom) && !rulesOut.includes(symptom);
}

/** A symptom speaks for an incident if this share of its entities have it. */
const SPEAKS_FOR = 1 / 3;

const DIAGNOSERS: Diagnoser[] = [
  ...[schema, clock, replayed, twin, placeholder, zeros, empty, cumulative, temperatureUnit, levelShift, amountShift],
  ...[precision, missing, invalid, duplicates, frozen, spread, spike],
];

function unknown(episodes: readonly Episode[]): Diagnosis {
  const fields = fieldsOf(episodes);
  return {
    cause: 'unknown',
    kind: 'glitches',
    fields,
    headline: ['', `: ${listed(fields) || 'the data'} ${fields.length > 1 ? 'keep' : 'keeps'} raising glitches`],
    explanation: `They are mostly ${episodes[0].check}, and fit no known cause.`,
    advice: 'Run `feedwatch inspect` to see the records beside their baseline.',
    severity: 'warning',
  };
}

/** The diagnosis that says most of some episodes. There must be one or more. */
export function diagnose(episodes: readonly Episode[], context: Omit<Evidence, 'of' | 'entities'>): Diagnosis {
  const countEntities = (some: readonly Episode[]) => new Set(some.map(({ entity }) => entity)).size;
  const entities = countEntities(episodes);
  const of = (...symptoms: Symptom[]) => {
    const some = episodes.filter(({ symptom }) => symptoms.includes(symptom));
    return countEntities(some) >= SPEAKS_FOR * entities ? some : [];
  };
  const evidence = { ...context, of, entities };
  const found = [...presetOf(context.feed).diagnosers, ...DIAGNOSERS].flatMap((diagnoser) => diagnoser(evidence) ?? []);
  return found.sort((a, b) => traitsOf(a.cause).rank - traitsOf(b.cause).rank)[0] ?? unknown(episodes);
}
