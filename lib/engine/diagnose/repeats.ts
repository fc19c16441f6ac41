// Values that are not fresh ones.
import { DAY } from '../../feed/time.js';
import { counted, plural } from '../../feed/words.js';
import { type Episode, hasTrait, Trait } from '../episodes/episode.js';
import { type Diagnoser, fieldsOf, listed, mostly, numberText, typical } from './diagnosis.js';

export const frozen: Diagnoser = ({ feed, of }) => {
  const still = of('frozen');
  if (still.length === 0) return undefined;
  const isWhole = mostly(still, ({ check, field }) => check === 'stale-repeat' || !field).length > 0;
  const fields = isWhole && feed.width > 1 ? [] : fieldsOf(still);
  const often = mostly(still, (episode) => hasTrait(episode, Trait.intermittent)).length > 0 ? 'often ' : '';
  const repeats =
    feed.period === DAY ? `the ${feed.settings.words.record} repeats the day before` : `values are ${often}frozen`;
  return {
    cause: 'frozen',
    kind: 'frozen',
    fields,
    headline: ['', `: ${isWhole ? repeats : `${listed(fields)} ${fields.length > 1 ? 'are' : 'is'} ${often}frozen`}`],
    observed: still.length === 1 && !isWhole ? `${numberText(still[0].observed)}, unchanged` : 'no change',
    expected: 'a change in most periods',
    explanation: 'The source is repeating its last values.',
    advice: "Ask the feed's producer to check the source or its cache.",
  };
};

export const replayed: Diagnoser = ({ feed, of }) => {
  const copies = of('replayed').filter(({ observed }) => observed > 1 || feed.period < DAY);
  if (copies.length === 0) return undefined;
  const ago = typical(copies, ({ observed }) => observed).observed;
  const records = plural(feed.settings.words.record);
  return {
    cause: 'replayed',
    kind: 'replayed',
    fields: [],
    headline: [
      '',
      `: the ${records} of ${ago > 1 ? `${counted(ago, 'session')} ago` : 'the session before'} have come again`,
    ],
    observed: 'the same values at the same times of day',
    explanation: "An old file has been sent under today's date.",
    advice: `Ask the feed's producer for the real ${records}.`,
  };
};

export const twin: Diagnoser = ({ feed, of, entities }) => {
  const twins = of('twin');
  if (twins.length === 0) return undefined;
  const records = plural(feed.settings.words.record);
  const sources = [...new Set(twins.map(({ detail = '' }) => detail))].filter(
    (id) => !twins.some(({ entity }) => entity === id),
  );
  const names = listed(sources.map((id) => feed.nameOf(id)));
  return {
    cause: 'twin',
    kind: 'twin',
    fields: [],
    headline: [
      '',
      names ? ` ${entities > 1 ? 'carry' : 'carries'} the ${records} of ${names}` : ` have the same ${records}`,
    ],
    observed: 'the same values in every field',
    explanation: 'An id is mapped to the wrong source.',
    advice: "Ask the feed's producer to check its mapping of ids.",
  };
};

export const duplicates: Diagnoser = ({ feed, of }) => {
  const repeats = of('duplicate');
  if (repeats.length === 0) return undefined;
  const { entity, record } = feed.settings.words;
  const differ = mostly(repeats, ({ check }) => check === 'restated').length > 0;
  return {
    cause: 'duplicates',
    kind: 'duplicates',
    fields: [],
    headline: [`Repeated ${plural(record)} from `, ''],
    observed: `more than one row for a period, with ${differ ? 'other' : 'the same'} values`,
    expected: 'one',
    explanation: `The same ${entity} and time came more than once: a file may have been sent twice.`,
    advice: differ
      ? 'Find out which version is right. If the rows are closer than a period, set `period`.'
      : 'Run `feedwatch repair` for a copy without them.',
    severity: 'warning',
  };
};

/** Episodes whose `observed` is a cell's value. */
const valued = (episodes: Episode[]): Episode[] =>
  episodes.filter(
    ({ field, symptom, check }) => field && (symptom !== 'invalid' || check === 'range' || check === 'negative'),
  );

const INTEGER_LIMITS = [15, 16, 31, 32].flatMap((bits) => [2 ** bits - 1, -(2 ** bits), 1 - 2 ** bits]);

function isStandIn({ observed, symptom }: Episode): boolean {
  if (/^(-99+|9999+)(\.9+)?$/.test(String(observed)) || INTEGER_LIMITS.includes(observed)) return true;
  // These are also everyday values, so they count only where they cannot be true.
  return Math.abs(observed) >= 1e30 || (symptom !== 'frozen' && /^(-1|999(\.9+)?)$/.test(String(observed)));
}

export const placeholder: Diagnoser = ({ of }) => {
  const standIns = mostly(valued(of('invalid', 'shift', 'frozen', 'spike')), isStandIn);
  if (standIns.length === 0) return undefined;
  const fields = fieldsOf(standIns);
  const { observed } = typical(standIns, (episode) => episode.observed);
  return {
    cause: 'placeholder',
    kind: standIns[0].symptom === 'invalid' ? 'invalid' : 'placeholder',
    fields,
    headline: ['', `: ${listed(fields)} ${fields.length > 1 ? 'hold' : 'holds'} the stand-in ${observed}`],
    observed: String(observed),
    expected: 'a real value',
    explanation: 'The source writes this where it has no value.',
    advice: "Treat these cells as empty, and ask the feed's producer why it has no values.",
  };
};

export const zeros: Diagnoser = ({ of }) => {
  const runs = of('zero');
  const atZero =
    runs.length > 0 ? runs : mostly(valued(of('invalid', 'shift', 'frozen')), ({ observed }) => observed === 0);
  if (atZero.length === 0) return undefined;
  const fields = fieldsOf(atZero);
  const moves = runs.some(({ check }) => check.startsWith('move-without-'));
  const often = mostly(atZero, (episode) => hasTrait(episode, Trait.intermittent)).length > 0 ? 'often ' : '';
  return {
    cause: 'zeros',
    kind: atZero[0].symptom === 'invalid' ? 'invalid' : 'zeros',
    fields,
    headline: [
      '',
      `: ${listed(fields)} ${fields.length > 1 ? 'are' : 'is'} ${often}zero${moves ? ' while the other fields move' : ''}`,
    ],
    observed: '0',
    expected: `some ${fields[0]}`,
    explanation: 'The source may have failed and be sending zeros.',
    advice: "Treat these zeros as unknown, and ask the feed's producer.",
  };
};
