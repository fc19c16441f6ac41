import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { traitsOf } from '../diagnose/causes.js';
import type { Episode } from '../episodes/episode.js';
import { gravePeriods } from '../episodes/thresholds.js';
import { type Alert, type Incident, isAtLeast, tellsOfAbsence } from '../findings.js';
import { describe, type FeedContext, summarise } from './describe.js';
import type { FeedFault } from './feed-fault.js';
import { dismissBystanders, expectDaily, Membership } from './membership.js';
import { type Audience, explain, message, notify } from './messages.js';
import { INCIDENTS } from './thresholds.js';
import {
  holds,
  isLive,
  isOpen,
  isPresent,
  membersIn,
  newTracked,
  removeMembers,
  shows,
  type Tracked,
} from './tracked.js';

export interface Changes {
  /** The incidents that opened or changed, as they now stand. */
  incidents: Incident[];
  alerts: Alert[];
}

/** One step of a monitor's clock. */
export interface Tick extends Omit<Audience, 'feed'>, Partial<Omit<FeedContext, 'feed'>> {
  session: Session;
  faults: readonly FeedFault[];
  episodes?: readonly Episode[];
  /** Finds the groups that are faults together, among the episodes that are in no incident. */
  pool?(loose: Episode[]): Episode[][];
  /** Set where nothing was due, so that nothing can be seen to have recovered. */
  isExtra?: boolean;
}

const sameAs = (a: Incident, b: Incident): boolean =>
  (Object.keys(a) as (keyof Incident)[]).every((key) => a[key] === b[key] || String(a[key]) === String(b[key]));

const resolutionOf = ({ settled, hasRetired, incident }: Tracked): Incident['resolution'] =>
  settled.length === 0 ? 'recovered' : hasRetired && incident.cause !== 'missing' ? 'retired' : 'new normal';

/** A monitor's incidents. It takes what is wrong in each tick, and gives the messages that people should get. */
export class Incidents {
  /** The episodes that joined an incident in the latest tick. */
  joined: Episode[] = [];

  /** `tracked` is changed in place. Ids end with `suffix`, which keeps two monitors' apart. */
  constructor(
    private readonly feed: Feed,
    readonly tracked: Tracked[],
    private readonly suffix: (kind: string) => string = () => '',
  ) {}

  get open(): Incident[] {
    return this.tracked.filter(isOpen).map(({ incident }) => incident);
  }

  advance(tick: Tick): Changes {
    const { feed, tracked: all } = this;
    const { time, session, episodes = [], live = 0, records = 0, columns = {} } = tick;
    const before = new Map(all.map((tracked) => [tracked, { ...tracked.incident }]));
    for (const tracked of all)
      if (isLive(tracked) && !tick.isExtra) for (const member of membersIn(tracked)) member.idle++;

    const reported = new Set(tick.faults.map((fault) => this.report(fault, time)));
    const membership = new Membership(feed, all, time, session.due, live);
    const loose = membership.update(episodes);
    if (loose.length > 0) membership.place(loose, tick.pool?.(loose) ?? []);
    this.joined = membership.joined;
    for (const tracked of membership.changed) {
      if (!isOpen(tracked) || tracked.fault) continue;
      describe(tracked, membership.episodes.get(tracked) ?? [], { feed, live, records, columns });
      if (tracked.incident.alerted) explain(feed, tracked);
    }

    const changes: Changes = { incidents: [], alerts: [] };
    for (const tracked of all.filter(isLive)) {
      tracked.incident.id ||= this.newId(tracked);
      this.step(tracked, tick, reported.has(tracked), membership.changed.has(tracked), changes.alerts);
      const earlier = before.get(tracked);
      if (!earlier || !sameAs(tracked.incident, earlier)) changes.incidents.push({ ...tracked.incident });
    }
    return changes;
  }

  /** Call it after a session's last tick. */
  endSession({ due }: Session): void {
    const { feed, tracked: all } = this;
    for (const tracked of all) {
      tracked.sessions++;
      removeMembers(tracked, ({ idle }) => !isLive(tracked) || idle >= INCIDENTS.quietTicks);
      // The next open cannot show that a fault of the last minutes is over. Only the next close can.
      const isCutShort = tracked.idle === 0 && tracked.streak < gravePeriods(feed) / 2 && tracked.onsets[0]?.shared;
      if (
        isOpen(tracked) &&
        isCutShort &&
        !tracked.recurrence &&
        !feed.calendar.neverCloses &&
        due > 2 * gravePeriods(feed)
      )
        expectDaily(feed, tracked, tracked.onsets[0].since, due, false);
    }
    const kept = all.filter((tracked) => isLive(tracked) || tracked.sessions < INCIDENTS.rememberedSessions);
    all.splice(0, all.length, ...kept);
  }

  private report(fault: FeedFault, time: number): Tracked {
    const { key, since, biases, neverNormal, kind, cause, severity, summary, explanation, advice, fields = [] } = fault;
    const { entities = [], checks = [], resolveAfterTicks = INCIDENTS.quietTicks, observed, expected, file } = fault;
    const known = this.tracked.find(
      (one) => isLive(one) && one.fault && one.incident.kind === kind && one.fault.key === key,
    );
    const tracked = known ?? newTracked(time, since);
    const { incident } = tracked;
    if (!known) this.tracked.push(tracked);
    const cover = incident.alerted ? undefined : this.explainer(fault);
    const quiet = cover ? `Part of ${cover.id}.` : fault.quiet;
    // It is quiet only if it has been so all along.
    tracked.fault = {
      key,
      since,
      biases,
      neverNormal,
      explains: fault.explains,
      quiet: known && !known.fault?.quiet ? undefined : quiet,
      lastShown: time,
    };
    Object.assign(tracked, { resolveAfterTicks, checks: [...new Set([...tracked.checks, ...checks])] });
    if (tracked.accepted) return tracked;
    if (!incident.alerted || !isAtLeast(incident.severity, severity)) {
      Object.assign(incident, { kind, cause, severity, summary, advice, fields, observed, expected, file, entities });
      tracked.diagnosis = { cause, kind, fields, headline: [summary], explanation, advice };
    } else if (entities.length > 0) incident.entities = [...new Set([...incident.entities, ...entities])];
    return tracked;
  }

  /** The incident that has told of a fault already: of repeated or absent rows, or of the same field in its entities. */
  private explainer({ cause, entities = [], fields = [], explains = [], isEither }: FeedFault): Incident | undefined {
    if (cause === 'duplicates') return this.open.find((incident) => incident.cause === cause && incident.alerted);
    if (explains.includes('missing')) return this.open.find((incident) => tellsOfAbsence(incident, entities));
    if (fields.length === 0) return undefined;
    return this.tracked.find(({ incident, members, fault, onsets }) => {
      const named = Object.values(members).filter(
        (member) => isPresent(member) && ['', ...fields].includes(member.field),
      );
      if (fault || !incident.alerted) return false;
      if (entities.length === 0) return named.some(({ field }) => field) && onsets.some(({ shared }) => shared);
      const isNamed = (id: string) => named.some(({ entity }) => entity === id);
      return isEither ? entities.some(isNamed) : entities.every(isNamed);
    })?.incident;
  }

  private step(tracked: Tracked, tick: Tick, isReported: boolean, isChanged: boolean, alerts: Alert[]): void {
    const { feed } = this;
    const { incident } = tracked;
    const members = membersIn(tracked);
    const isShowing = isReported || members.some(shows);
    if (isShowing) tracked.streak = tracked.idle === 0 ? tracked.streak + 1 : 1;
    if (isShowing) tracked.idle = 0;
    else if (!tick.isExtra) tracked.idle++;
    const { recurrence } = tracked;
    if (recurrence && tracked.streak > recurrence.ticks + gravePeriods(feed)) this.outlast(tracked, tick);

    const isOver = tracked.idle >= tracked.resolveAfterTicks && !members.some(holds);
    if (tracked.accepted && isOver) tracked.accepted = undefined;
    if (!isOpen(tracked)) return;
    // Who is in it changes only when one joins, or has just left.
    const hasChanged = isChanged || members.some(({ idle, released }) => idle > 0 || released);
    if (!tracked.fault && hasChanged) {
      if (dismissBystanders(tracked)) summarise(feed, tracked, tick.live ?? 0);
      const left = new Set(members.flatMap((member) => (isPresent(member) && member.entity) || []));
      incident.ongoing =
        left.size < incident.entities.length ? incident.entities.filter((id) => left.has(id)) : undefined;
    }
    const alert = isShowing && notify(tracked, { ...tick, feed });
    if (alert) alerts.push(alert);
    if (isOver && tracked.resolveAfterTicks === 0) this.resolve(tracked, tick.time, 'new normal');
    else if (isOver) alerts.push(...this.resolve(tracked, tick.time, resolutionOf(tracked)));
    else if (isShowing && this.hasSettled(tracked)) {
      tracked.accepted = true;
      alerts.push(...this.resolve(tracked, tick.time, 'new normal'));
    }
  }

  /** A fault that goes on past its daily hours is no longer the one that people know of. */
  private outlast(tracked: Tracked, { live = 0 }: Tick): void {
    Object.assign(tracked, { recurrence: undefined, resolveAfterTicks: INCIDENTS.quietTicks, accepted: undefined });
    if (isOpen(tracked)) summarise(this.feed, tracked, live);
  }

  /** Whether it has lasted long enough to be the new normal. An entity's own fault is accepted by its episode. */
  private hasSettled({ sessions, fault, members, recurrence, isRepeat, incident }: Tracked): boolean {
    if (sessions <= this.feed.settings.incidents.newNormalAfterSessions) return false;
    if (fault) return !fault.neverNormal;
    if (!traitsOf(incident.cause).canBeRight) return false;
    if (recurrence?.isKnown) return true;
    // What keeps coming is seen only now and then, and no baseline has taken it in.
    if (isRepeat) return false;
    return Object.values(members).every((member) => !holds(member) || member.state === 'suspect');
  }

  private resolve(tracked: Tracked, time: number, resolution: Incident['resolution']): Alert[] {
    const { incident, settled, accepted } = tracked;
    const isPartly = !accepted && settled.length > 0 && settled.length < incident.entities.length;
    Object.assign(incident, { resolved: time, resolution, ongoing: isPartly ? settled.toSorted() : undefined });
    tracked.sessions = 0;
    if (!accepted) for (const member of membersIn(tracked)) member.idle = INCIDENTS.quietTicks;
    return tracked.told ? [message(tracked, 'resolved', time)] : [];
  }

  private newId({ incident: { kind, detected } }: Tracked): string {
    const stamp = new Date(detected).toISOString().slice(0, 16).replace(/[-:]/g, '');
    const stem = `${this.feed.settings.name}-${kind}-${stamp}Z${this.suffix(kind)}`;
    const twins = this.tracked.filter(({ incident }) => incident.id.startsWith(stem)).length;
    return twins === 0 ? stem : `${stem}-${twins + 1}`;
  }
}
