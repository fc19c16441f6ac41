import type { Feed } from '../../feed/feed.js';
import { capitalised } from '../../feed/words.js';
import { diagnose, traitsOf } from '../diagnose/diagnose.js';
import type { Evidence } from '../diagnose/diagnosis.js';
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

/** Puts an incident's diagnosis into words, with one count: that of its list. */
export function summarise(feed: Feed, { incident, diagnosis, recurrence }: Tracked, live: number): void {
  const [before, after] = diagnosis.headline;
  const names = formatEntities(feed, incident.entities, live);
  const isName = incident.entities.length === 1 || incident.entities.length === 2;
  const text = after === undefined ? before : `${before}${before || isName ? names : capitalised(names)}${after}`;
  incident.summary = recurrence?.isKnown ? `${text}, each day from ${clockText(recurrence.clock)}` : text;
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
  // An amount that is stuck, say, is also too high or too low, and that is not its cause.
  const isTelling = ({ key, symptom }: Episode) =>
    !tracked.members[key].follows || !['low', 'high'].includes(symptom) || incident.cause !== 'frozen';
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
  Object.assign(incident, { cause, fields, observed, expected, advice });
  incident.kind ||= kind;
  incident.file ??= sorted.find(({ file }) => file)?.file;
  summarise(feed, tracked, live);
}
