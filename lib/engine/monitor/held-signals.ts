import type { Feed } from '../../feed/feed.js';
import { lengthText, plural } from '../../feed/words.js';
import { factorText } from '../adaptive/ratios.js';
import { gravePeriods } from '../adaptive/tuning.js';
import type { Condition } from '../findings.js';
import type { Held } from './conditions.js';
import { fewestFeedWide, type Signal, severityOfShare } from './signal.js';
import { formatEntities } from './who.js';

/** A drift is feed-wide when this share of the entities is in it, by a factor that no market or season produces. */
const DRIFT = { share: 0.1, fewest: 4, low: 0.3, high: 12 };
/** In a feed this small, one entity's drift is the feed's. */
const SMALL_FEED = 4;

const middle = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];
const ratioOf = (members: readonly Held[]): number => middle(members.map(({ ratio = 1 }) => ratio));

/** Ids, the longest or furthest off first. */
export function worstFirst(members: readonly Held[]): string[] {
  const distance = ({ ratio = 1 }: Held) => Math.abs(Math.log(ratio));
  const ordered = [...members].sort((a, b) => distance(b) - distance(a) || a.since - b.since);
  return [...new Set(ordered.map(({ entity }) => entity))];
}

function common(members: readonly Held[]) {
  const since = middle(members.map((held) => held.since));
  return { since, entities: worstFirst(members), file: members.find(({ file }) => file)?.file };
}

function driftText(feed: Feed, condition: 'low' | 'high', members: readonly Held[]) {
  const { field, check } = members[0];
  const observed = `${factorText(ratioOf(members))} the usual ${field}`;
  const cause =
    condition === 'low'
      ? 'Part of what is counted may be missing, or something outside has quietened it.'
      : 'Something may be counted twice or in another unit, or something outside has raised it.';
  const summary = `${formatEntities(feed, worstFirst(members))}: ${observed}`;
  return { kind: check, summary, cause, observed, expected: `the usual ${field} for the time of day` };
}

/** The signal of an amount that has dipped or surged across the feed. */
export function driftSignal(
  feed: Feed,
  condition: 'low' | 'high',
  members: readonly Held[],
  live: number,
): Signal | undefined {
  if (live <= SMALL_FEED || members.length < Math.max(DRIFT.fewest, DRIFT.share * live)) return undefined;
  const ratio = ratioOf(members);
  if (condition === 'low' ? ratio > DRIFT.low : ratio < DRIFT.high) return undefined;
  return { ...common(members), ...driftText(feed, condition, members), severity: 'warning', spoilsLearning: true };
}

/** The signal of a grave condition in entities that no incident speaks for. */
export function graveSignal(
  feed: Feed,
  condition: Condition,
  members: readonly Held[],
  live: number,
  time: number,
): Signal | undefined {
  const shared = common(members);
  const names = formatEntities(feed, shared.entities);
  const { record } = feed.settings.words;
  const { field } = members[0];
  const wide = shared.entities.length >= fewestFeedWide(live);
  const length = lengthText(time + feed.period - shared.since);
  const base = { ...shared, key: 'grave', severity: 'warning', isolated: !wide, spoilsLearning: false } as const;
  switch (condition) {
    case 'silent': {
      const cause = members.some(({ file }) => file)
        ? 'Halted, delisted or renamed, or dropped from the feed.'
        : 'Listed in the entity table, and never seen in the feed.';
      const severity = wide ? severityOfShare(shared.entities.length, live) : 'warning';
      const counts = { observed: `no ${plural(record)}`, expected: `a ${record} in most periods` };
      const summary = `No ${plural(record)} from ${names} for ${length}`;
      return { ...base, ...counts, severity, kind: 'silent', summary, cause, checks: ['gap'] };
    }
    case 'frozen': {
      const cause = 'The source is repeating its last values.';
      return {
        ...base,
        kind: 'frozen',
        summary: `${names}: frozen for ${length}`,
        observed: 'no change',
        expected: 'a change in most periods',
        cause,
        checks: ['flat-run', 'stale-repeat'],
      };
    }
    case 'zero': {
      const cause = 'The source may have failed and be sending zeros.';
      return {
        ...base,
        kind: 'zeros',
        summary: `${names}: no ${field} for ${length}`,
        cause,
        observed: '0',
        expected: `some ${field}`,
        checks: ['zero-run'],
      };
    }
    case 'unit': {
      const observed = `${factorText(ratioOf(members))} the last ${field}`;
      const cause = 'A change of unit or a slipped decimal point.';
      const text = {
        summary: `Wrong unit in ${names}: ${observed}`,
        cause,
        observed,
        expected: `close to the last ${field}`,
      };
      return { ...base, ...text, kind: 'wrong-unit', severity: wide ? 'critical' : 'warning', spoilsLearning: wide };
    }
    default:
      return live <= SMALL_FEED
        ? { ...base, ...driftText(feed, condition, members), calm: gravePeriods(feed) }
        : undefined;
  }
}
