import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import type { Condition, Overrides } from '../findings.js';
import { Column, type SpreadName } from '../tally.js';
import type { Conditions, Held } from './conditions.js';
import { driftSignal, graveSignal, worstFirst } from './held-signals.js';
import { shortSessionExcuse } from './short-session.js';
import type { Signal } from './signal.js';
import { KIND_OF, SPREADS_OF, type SpreadState, spreadSignal } from './spread.js';
import type { Tracker } from './tracker.js';

/** One period, and the parts of the minute monitor that its conditions touch. */
interface Watch {
  feed: Feed;
  tracker: Tracker;
  conditions: Conditions;
  spread: SpreadState;
  session: Session;
  time: number;
  tally: readonly number[];
  overrides: Overrides;
}

const CONDITIONS: readonly Condition[] = ['silent', 'frozen', 'zero', 'unit', 'low', 'high'];
/** A condition that began up to this many periods before a feed-wide fault is taken to be part of it. */
const LEAD = 5;

function raise({ tracker, conditions, time, overrides }: Watch, signal: Signal, members: readonly Held[]): void {
  const file = signal.file ?? members.find((held) => held.file)?.file;
  conditions.claim(members, tracker.signal(time, { ...signal, entities: worstFirst(members), file }, overrides));
}

/** Entities show a shared fault one after another, so latecomers join the incident that is already open. */
function gatherLatecomers({ feed, tracker, conditions, time }: Watch, kind: string, loose: readonly Held[]): boolean {
  const open = tracker.spreading(kind, time);
  if (!open) return false;
  const late = loose.filter(({ incident, since }) => !incident && since >= open.incident.started - LEAD * feed.period);
  conditions.claim(late, open);
  tracker.addEntities(open, worstFirst(late));
  return true;
}

function watchSpread(watch: Watch, name: SpreadName, loose: readonly Held[]): void {
  const { feed, tracker, spread, session, time, tally } = watch;
  const ongoing = tracker.current(KIND_OF[name]);
  const signal = spreadSignal(feed, spread, name, session, time, tally, ongoing !== undefined);
  // No setting switches off the watch on a wholly silent feed.
  if (!signal || !(signal.neverNormal || signal.checks?.some((check) => feed.isEnabled(check)))) return;
  const earliest = Math.min(signal.since, ongoing?.incident.started ?? time) - LEAD * feed.period;
  raise(
    watch,
    signal,
    loose.filter(({ incident, since }) => !incident && since >= earliest),
  );
}

function watchDrift(watch: Watch, condition: 'low' | 'high', loose: readonly Held[]): void {
  const excuse = condition === 'low' ? shortSessionExcuse(watch.feed, watch.session) : undefined;
  for (const check of new Set(loose.map((held) => held.check))) {
    const adrift = loose.filter((held) => held.check === check);
    if (gatherLatecomers(watch, check, adrift)) continue;
    const signal = driftSignal(watch.feed, condition, adrift, watch.tally[Column.live]);
    if (signal) raise(watch, { ...signal, quiet: excuse && `Expected: ${excuse}.` }, adrift);
  }
}

/** Raises the incidents that the entities' conditions call for: feed-wide ones first, then the grave ones left over. */
export function watchConditions(watch: Watch): void {
  const { feed, conditions, tally, time } = watch;
  for (const condition of CONDITIONS) {
    const loose = conditions.unclaimed(condition);
    if (loose.length > 0 && (condition === 'low' || condition === 'high')) watchDrift(watch, condition, loose);
    for (const name of SPREADS_OF[condition] ?? []) {
      watchSpread(watch, name, loose);
      gatherLatecomers(
        watch,
        KIND_OF[name],
        loose.filter(({ phase }) => phase === 'grave'),
      );
    }
    const grave = loose.filter(({ incident, phase }) => !incident && phase === 'grave');
    const signal = grave.length > 0 && graveSignal(feed, condition, grave, tally[Column.live], time);
    if (signal) raise(watch, signal, grave);
  }
}
