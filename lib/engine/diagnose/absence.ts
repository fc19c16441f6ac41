// Records, cells and columns that are not there, or not where they should be.
import { columnKey, parseColumns } from '../../feed/columns.js';
import type { Feed } from '../../feed/feed.js';
import { DAY, HOUR } from '../../feed/time.js';
import { counted, plural } from '../../feed/words.js';
import { hasTrait, Trait } from '../episodes/episode.js';
import { presetOf } from '../presets/preset.js';
import { type Diagnoser, fieldsOf, listed, mostly, typical } from './diagnosis.js';

/** Settings that name a field lose their preset unless they name that too. */
const besidePreset = ({ settings: { preset = 'none' } }: Feed): string =>
  preset === 'none' ? '' : `, beside \`preset: ${preset}\``;

export const missing: Diagnoser = ({ feed, of, isShared, records, live }) => {
  const silent = of('missing');
  if (silent.length === 0) return undefined;
  const { entity, record } = feed.settings.words;
  const { words } = presetOf(feed);
  const shared = { cause: 'missing', kind: isShared ? 'outage' : 'silent', fields: [] as string[] } as const;
  const advice = "Ask the feed's producer. If the hours are wrong, set them in `calendar`.";
  if (mostly(silent, (episode) => hasTrait(episode, Trait.intermittent)).length > 0) {
    const headline: [string, string] = [`Many ${plural(record)} are missing from `, ''];
    return { ...shared, headline, explanation: 'The source or its upload keeps dropping rows.', advice };
  }
  const headline: [string, string] = [`No ${plural(record)} from `, ''];
  if (!isShared) {
    const isSeen = silent.some(({ file }) => file);
    return {
      ...shared,
      headline,
      observed: `no ${plural(record)}`,
      expected: `a ${record} in most periods`,
      explanation: isSeen ? words.silent : 'Listed in the entity table, and never seen in the feed.',
      advice: isSeen ? "Ask the feed's producer." : 'Check its id in the entity table, or take it out.',
    };
  }
  const counts = { observed: `${counted(records, entity)} reporting`, expected: `up to ${counted(live, entity)}` };
  return records > 0
    ? { ...shared, ...counts, headline, explanation: 'Part of the feed has stopped.', advice }
    : {
        ...shared,
        ...counts,
        headline: [`No ${plural(record)} from any ${entity}`],
        explanation: words.stopped,
        advice,
      };
};

export const empty: Diagnoser = ({ feed, of }) => {
  const fields = fieldsOf(of('empty'));
  if (fields.length === 0) return undefined;
  return {
    cause: 'empty',
    kind: 'invalid',
    fields,
    headline: [`Empty ${listed(fields)} in `, ''],
    observed: 'empty cells',
    expected: 'values',
    explanation: 'The source has stopped filling it in.',
    advice: `Ask the feed's producer. If it may be empty, set \`fields.${fields[0]}.required: false\`${besidePreset(feed)}.`,
  };
};

export const schema: Diagnoser = ({ feed, of, columns }) => {
  const changed = of('schema');
  if (changed.length === 0) return undefined;
  const { observed, expected } = changed[0];
  const [now, before] = [observed, expected].map((hash) => (columns[hash] ? parseColumns(columns[hash]) : undefined));
  const lacking = (some: string[] = [], others?: string[]) =>
    others ? some.filter((name) => !others.map(columnKey).includes(columnKey(name))) : [];
  const fields = now?.absent ?? [];
  const [gained, lost] = [lacking(now?.names, before?.names), before ? lacking(before.names, now?.names) : fields];
  const changes = [
    lost.length > 0 && `${listed(lost)} ${lost.length > 1 ? 'are' : 'is'} ${before ? 'gone' : 'absent'}`,
    gained.length > 0 && `${listed(gained)} ${gained.length > 1 ? 'are' : 'is'} new`,
  ].filter(Boolean);
  const isRenamed = lost.length === 1 && gained.length === 1;
  const change = isRenamed
    ? `column ${lost[0]} is now ${gained[0]}`
    : `column${lost.length + gained.length > 1 ? 's' : ''} ${changes.join(', and ') || 'list has changed'}`;
  return {
    cause: 'schema',
    kind: 'schema',
    fields,
    headline: ['', `: ${change}`],
    observed: now?.names.join(', '),
    expected: before?.names.join(', '),
    explanation:
      fields.length > 0 ? `The files have no column for ${listed(fields)}.` : "The files' layout has changed.",
    advice:
      fields.length > 0
        ? `Set \`fields.${fields[0]}.column\` if it has another name, or \`fields.${fields[0]}.required: false\`${besidePreset(feed)}.`
        : 'Check whatever reads these files, and that the other columns still mean the same.',
    severity: fields.length > 0 ? undefined : 'warning',
  };
};

/** Clocks that changed this recently are the likely cause of a shift by that change. */
const RECENT_CHANGE = 7 * DAY;

export const clock: Diagnoser = ({ feed, of }) => {
  const shifted = of('clock');
  if (shifted.length === 0) return undefined;
  const { observed: hours, since } = typical(shifted, ({ observed }) => observed);
  const change = feed.zone.offsetAt(since) - feed.zone.offsetAt(since - RECENT_CHANGE);
  const missedChange = change === -hours * HOUR;
  const off = `${Number.isInteger(hours) ? counted(Math.abs(hours), 'hour') : counted(60 * Math.abs(hours), 'minute')} ${hours > 0 ? 'late' : 'early'}`;
  return {
    cause: 'clock',
    kind: 'clock',
    fields: [],
    headline: ['', `: stamps are ${off}${missedChange ? ' since the clocks changed' : ''}`],
    observed: `the session's ${hours > 0 ? 'open' : 'close'} ${off}`,
    explanation: missedChange ? 'The source has not followed the change of the clocks.' : 'Probably a wrong time zone.',
    advice: "Set `input.timezone` to the zone that the files' times are in.",
    missingPeriods: Math.ceil((Math.abs(hours) * HOUR) / feed.period),
  };
};
