import type { Feed } from '../../feed/feed.js';
import type { Episode, Symptom } from '../episodes/episode.js';
import { presetOf } from '../presets/preset.js';
import { DIAGNOSERS, traitsOf } from './causes.js';
import { type Diagnosis, type Evidence, fieldsOf, listed } from './diagnosis.js';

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
