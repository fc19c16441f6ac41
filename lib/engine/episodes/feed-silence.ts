import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { MINUTE } from '../../feed/time.js';
import { plural } from '../../feed/words.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { Column, type PeriodResult, TALLY_UNIT } from '../tally.js';
import { type Episode, episodeKey, isShowing } from './episode.js';
import { Recovery, Silence } from './thresholds.js';

/** The periods in a row in which no entity has reported. Plain JSON. */
export interface SilenceState {
  since: number;
  evidence: number;
  /** The live entities, if the silence is just the session's first minute. */
  atOpen?: string[];
}

export const newSilenceState = (): SilenceState => ({ since: 0, evidence: 0 });

/** One absent minute at the open is often a late start or another way of stamping, so the next minute is waited for. */
const isOpeningMinute = (feed: Feed, period: number): boolean =>
  period === 0 && feed.period === MINUTE && !feed.calendar.neverCloses;

function stampedAtEnd(feed: Feed, session: Session, entities: string[]): FeedFault {
  const { entity, record } = feed.settings.words;
  return {
    kind: 'clock',
    cause: 'clock',
    severity: 'warning',
    since: session.starts[0],
    entities,
    checks: ['gap', 'outage'],
    summary: `No ${entity} has a ${record} for the first minute: ${plural(record)} may be stamped at their end`,
    explanation: `A ${record} that is stamped at its end lands one period late.`,
    advice: 'If they are, set `input.stamp: end`.',
    // Only the next open can show that it is over.
    resolveAfterTicks: session.due,
    neverNormal: true,
    biases: true,
  };
}

/**
 * Watches for a feed in which no entity reports. Then all are in it, even those whose own silence is everyday.
 * No setting switches this off.
 */
export function watchSilence(
  feed: Feed,
  state: SilenceState,
  session: Session,
  period: number,
  { tally, silent }: PeriodResult,
): { silent: string[]; faults: FeedFault[] } {
  const { atOpen, evidence } = state;
  if (period >= session.due) return { silent: [], faults: [] };
  state.atOpen = undefined;
  if (tally[Column.records] + tally[Column.unreadable] > 0 || tally[Column.live] === 0) {
    Object.assign(state, newSilenceState());
    return {
      silent: [],
      faults: atOpen && evidence >= Silence.evidence ? [stampedAtEnd(feed, session, atOpen)] : [],
    };
  }
  state.since ||= session.starts[period];
  state.evidence += tally[Column.absence] / TALLY_UNIT || Silence.neverHeard;
  if (isOpeningMinute(feed, period) && state.since === session.starts[0]) state.atOpen = silent.toSorted();
  if (state.atOpen || state.evidence < Silence.evidence) return { silent: [], faults: [] };
  return { silent, faults: [] };
}

/** Adds the episodes of a wholly silent feed, for the `silent` entities whose own do not show it. */
export function withSilence(episodes: Episode[], silent: readonly string[], { since }: SilenceState): Episode[] {
  if (silent.length === 0) return episodes;
  const own = episodes.filter((one) => one.symptom !== 'missing' || one.state === 'accepted' || isShowing(one));
  const absent = own.filter(({ symptom }) => symptom === 'missing');
  if (absent.length === silent.length && absent.every(isShowing)) return own;
  const known = new Set(absent.map(({ entity }) => entity));
  const shared = { symptom: 'missing', field: '', check: 'gap', state: 'suspect', since } as const;
  const measures = { evidence: Recovery.relapse, observed: 0, expected: 1, traits: 0 };
  for (const entity of silent)
    if (!known.has(entity)) own.push({ key: episodeKey(entity, 'missing', ''), entity, ...shared, ...measures });
  return own;
}
