import type { Feed } from '../../feed/feed.js';
import { capitalised } from '../../feed/words.js';
import { traitsOf } from '../diagnose/causes.js';
import { diagnose } from '../diagnose/diagnose.js';
import { type Evidence, listed } from '../diagnose/diagnosis.js';
import { formatEntities } from '../diagnose/format-entities.js';
import { type Episode, isShowing } from '../episodes/episode.js';
import { fewestShared } from '../episodes/pooling.js';
import { isAtLeast } from '../findings.js';
import { compareText } from '../monitor/order.js';
import { INCIDENTS } from './thresholds.js';
import type { Tracked } from './tracked.js';

export type FeedContext = Pick<Evidence, 'feed' | 'live' | 'records' | 'columns'>;

const distanceOf = ({ symptom, observed, expected }: Episode): number =>
  (['low', 'high', 'shift'].includes(symptom) && Math.abs(Math.log(observed / expected))) || 0;

const worstFirst = (a: Episode, b: Episode): number =>
  distanceOf(b) - distanceOf(a) || a.since - b.since || compareText(a.key, b.key);

const clockText = (clock: number): string => new Date(clock).toISOString().slice(11, 16);

/** Whether an episode is in a field that the diagnosis is not about. */
const isBeside = ({ diagnosis: { cause, fields } }: Tracked, { field }: Episode): boolean =>
  field !== '' && fields.length > 0 && cause !== 'split' && !fields.includes(field);

/** Puts an incident's diagnosis into words, with one count: that of its list. */
export function summarise(feed: Feed, { incident, diagnosis, recurrence, besides }: Tracked, live: number): void {
  const [before, after] = diagnosis.headline;
  const names = formatEntities(feed, incident.entities, live);
  const isName = incident.entities.length === 1 || incident.entities.length === 2;
  const text = after === undefined ? before : `${before}${before || isName ? names : capitalised(names)}${after}`;
  const daily = recurrence?.isKnown ? `, each day from ${clockText(recurrence.clock)}` : '';
  incident.summary = `${text}${daily}${besides ? `; also ${listed(besides.fields)} (${besides.cause})` : ''}`;
}

/** Names an incident's entities and diagnoses it anew. What was known of its cause is never given up for less. */
export function describe(tracked: Tracked, episodes: readonly Episode[], context: FeedContext): void {
  const { feed, live } = context;
  const { incident } = tracked;
  const sorted = episodes.filter(({ state }) => state !== 'accepted').sort(worstFirst);
  if (sorted.length === 0) return;
  const entities = new Set(sorted.flatMap(({ entity }) => entity || []));
  incident.entities = [...new Set([...incident.entities, ...entities])];
  const isShared = incident.entities.length >= fewestShared(live) && live > 0;
  // What is stuck is also too high or too low, and so are the few valid records among invalid ones. That is no cause.
  const isTelling = ({ key, symptom }: Episode) =>
    !tracked.members[key].follows ||
    !['low', 'high', 'shift'].includes(symptom) ||
    !['frozen', 'invalid'].includes(incident.cause);
  const found = diagnose(sorted.some(isTelling) ? sorted.filter(isTelling) : sorted, { ...context, isShared });
  const [rank, known] = [found.cause, tracked.diagnosis.cause].map((cause) => traitsOf(cause).rank);
  const isWhole = sorted.every(isShowing) && entities.size === incident.entities.length;
  // A few entities that are left, or have just come, do not speak for all.
  const speaks = isWhole || 2 * entities.size > incident.entities.length;
  const isWrongGuess = tracked.diagnosis.cause === 'split' && incident.entities.length > 1;
  if (!incident.id || (speaks && (rank < known || isWrongGuess || (isWhole && found.cause === incident.cause))))
    tracked.diagnosis = found;

  const { cause, kind, fields, observed, expected, advice } = tracked.diagnosis;
  const isGrave = isShared && entities.size >= INCIDENTS.critical * live;
  const severity = tracked.diagnosis.severity ?? (isGrave ? 'critical' : 'warning');
  if (!isAtLeast(incident.severity, severity)) incident.severity = severity;
  const rest = sorted.filter(
    (one) => one.state === 'faulty' && !tracked.members[one.key].follows && isBeside(tracked, one),
  );
  const other = rest.length > 0 ? diagnose(rest, { ...context, isShared }) : undefined;
  tracked.besides = other?.fields.length ? { cause: other.cause, fields: other.fields } : undefined;
  Object.assign(incident, {
    cause,
    fields: [...fields, ...(tracked.besides?.fields ?? [])],
    observed,
    expected,
    advice,
  });
  incident.kind ||= kind;
  incident.file ??= sorted.find(({ file }) => file)?.file;
  summarise(feed, tracked, live);
}
