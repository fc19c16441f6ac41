import { clockOf, isWithin } from '../../feed/distance.js';
import type { Feed } from '../../feed/feed.js';
import { pushTo } from '../../feed/lists.js';
import { type Episode, isShowing, SYMPTOMS, Trait } from '../episodes/episode.js';
import { gravePeriods } from '../episodes/thresholds.js';
import { compareText } from '../monitor/order.js';
import { Grouping, onsetOf } from './grouping.js';
import { INCIDENTS, togetherPeriods } from './thresholds.js';
import {
  isLive,
  isOpen,
  isPresent,
  type Member,
  membersIn,
  newTracked,
  type Onset,
  removeMembers,
  setMember,
  shows,
  type Tracked,
} from './tracked.js';

const ORDER = Object.keys(SYMPTOMS);
const byCauseFirst = (a: Episode, b: Episode): number =>
  ORDER.indexOf(a.symptom) - ORDER.indexOf(b.symptom) || a.since - b.since || compareText(a.key, b.key);

/** One tick's placing of episodes in incidents. */
export class Membership {
  /** Each incident's episodes in this tick, and the incidents in which one has joined or changed. */
  readonly episodes = new Map<Tracked, Episode[]>();
  readonly changed = new Set<Tracked>();
  /** The episodes that joined an incident. */
  readonly joined: Episode[] = [];
  private readonly grouping: Grouping;
  private readonly causeIsOver = new Map<Tracked, boolean>();
  private readonly byEntity = new Map<Tracked, Map<string, Member[]>>();

  /** `all` gains the incidents that open. */
  constructor(
    private readonly feed: Feed,
    private readonly all: Tracked[],
    private readonly time: number,
    /** The periods of a session. */
    private readonly due: number,
    private readonly live: number,
  ) {
    this.grouping = new Grouping(feed, due);
  }

  /** Brings the members up to date, and returns the episodes that show and are in no incident. */
  update(episodes: readonly Episode[]): Episode[] {
    const live = this.all.filter((tracked) => isLive(tracked));
    const ended = this.all.filter((tracked) => !isLive(tracked));
    const loose: Episode[] = [];
    for (const episode of episodes) {
      let isTaken = false;
      for (const tracked of live) {
        const member = tracked.members[episode.key];
        if (member && member.idle < INCIDENTS.quietTicks) isTaken = this.touch(tracked, member, episode) || isTaken;
      }
      // A suspect that an incident has left behind is that one's aftermath.
      const isLeftOver = ({ members, incident: { resolved = 0 } }: Tracked) =>
        episode.key in members && episode.since < resolved;
      if (!isTaken && isShowing(episode) && !(episode.state === 'suspect' && ended.some(isLeftOver)))
        loose.push(episode);
    }
    return loose;
  }

  /** Places the `groups` that are faults together, then the other faulty episodes, and then suspects that belong with them. */
  place(loose: readonly Episode[], groups: readonly Episode[][]): void {
    const grouped = new Set(groups.flat());
    const others = loose.filter((episode) => !grouped.has(episode));
    const singles = others.filter(({ state }) => state === 'faulty').map((episode) => [episode]);
    const faults = [...groups.map((group) => group.toSorted(byCauseFirst)), ...singles];
    // Those tied to an incident by their entities go first, since they can bring it the onset that the others share.
    const untied = faults.sort((a, b) => byCauseFirst(a[0], b[0])).filter((group) => !this.placeByEntity(group));
    for (const group of untied) if (!this.placeByEntity(group)) this.placeByOnset(group);
    const shared = this.all.filter((tracked) => isLive(tracked) && tracked.onsets.some((onset) => onset.shared));
    for (const episode of shared.length > 0
      ? others.filter(({ state }) => state === 'suspect').sort(byCauseFirst)
      : []) {
      const home = shared.find((tracked) => this.grouping.isLatecomer(tracked, episode, this.time));
      if (home) this.add(home, episode, false);
    }
  }

  /** Returns whether the incident keeps the episode. */
  private touch(tracked: Tracked, member: Member, episode: Episode): boolean {
    const { state, traits } = episode;
    if (isShowing(episode) && member.lastShown < this.time) {
      member.streak = isShowing(member) && member.idle <= 1 ? member.streak + 1 : 1;
      member.lastShown = this.time;
    }
    member.idle = 0;
    const { missingPeriods = Infinity } = tracked.diagnosis;
    const outlasts = member.symptom === 'missing' && member.streak > missingPeriods + gravePeriods(this.feed) / 2;
    // What was accepted was no fault in any one entity.
    const outgrows = tracked.accepted && !tracked.recurrence && state === 'faulty';
    if (outlasts || outgrows || this.outlivesCause(tracked, member, episode)) member.released = true;
    if (member.released) return false;
    if (state === 'faulty' && (member.state === 'suspect' || member.traits !== traits)) this.changed.add(tracked);
    if (state === 'accepted' && traits & Trait.retired && member.state !== 'recovering') tracked.hasRetired = true;
    if (state === 'accepted' && !member.follows && !tracked.settled.includes(member.entity))
      tracked.settled.push(member.entity);
    // A suspect's numbers still move, and one that became a running total says so by its traits.
    if (member.traits !== traits) this.changed.add(tracked);
    Object.assign(member, { state, traits });
    pushTo(this.episodes, tracked, episode);
    return true;
  }

  /** Whether a fault goes on in a field of its own, after those that the incident tells of have long been sound. */
  private outlivesCause(tracked: Tracked, { field }: Member, { state }: Episode): boolean {
    const { fields } = tracked.diagnosis;
    if (state !== 'faulty' || !field || fields.length === 0 || fields.includes(field) || tracked.fault) return false;
    this.causeIsOver.set(tracked, this.causeIsOver.get(tracked) ?? this.hasEnded(tracked, fields));
    return this.causeIsOver.get(tracked) === true;
  }

  private hasEnded(tracked: Tracked, fields: readonly string[]): boolean {
    const isTold = ({ field }: Member) => field === '' || fields.includes(field);
    const isRecent = (member: Member) =>
      isPresent(member) || isWithin(this.feed, member.lastShown, this.time, gravePeriods(this.feed));
    return !membersIn(tracked).some((member) => isTold(member) && isRecent(member));
  }

  private placeByEntity(group: readonly Episode[]): boolean {
    for (const tracked of this.all.filter(isOpen)) {
      const members = this.membersOf(tracked);
      const ties = group.map((episode) => this.grouping.tie(tracked, members.get(episode.entity) ?? [], episode));
      if (2 * ties.filter(Boolean).length < group.length) continue;
      const follows = !ties.includes('together');
      for (const episode of group) this.add(tracked, episode, follows);
      if (!follows) this.addOnset(tracked, onsetOf(group));
      return true;
    }
    return false;
  }

  private placeByOnset(group: readonly Episode[]): void {
    const onset = onsetOf(group);
    const entities = [...new Set(group.map(({ entity }) => entity))];
    const home =
      this.all.find((one) => !one.fault && this.takes(one, onset, group)) ??
      this.begunUnseen(onset, entities) ??
      this.reopened(onset, entities);
    const tracked = home ?? newTracked(this.time, onset.since);
    if (!home && this.all.some((one) => this.grouping.repeats(one, onset, entities))) tracked.isRepeat = true;
    if (!home) this.all.push(tracked);
    if (tracked.recurrence && tracked.idle >= INCIDENTS.quietTicks) tracked.recurrence.isKnown = true;
    for (const episode of group) this.add(tracked, episode, false);
    this.addOnset(tracked, onset);
  }

  private takes(tracked: Tracked, onset: Onset, group: readonly Episode[]): boolean {
    const isReleased = group.some(({ key }) => tracked.members[key]?.released && tracked.members[key].idle <= 0);
    // Many that come back at once are a fault of their own, and are told as one.
    return (
      !isReleased &&
      (this.grouping.shares(tracked, onset) ||
        ((!onset.shared || onset.symptom !== 'missing') && this.isDrawnIn(tracked, group, onset)))
    );
  }

  private isDrawnIn(tracked: Tracked, group: readonly Episode[], { shared }: Onset): boolean {
    const isShared = tracked.onsets.some((onset) => onset.shared) || tracked.incident.entities.length >= group.length;
    if (shared && !isShared) return false;
    if (!shared && this.grouping.trails(tracked, group[0], this.live)) return true;
    return (!shared && this.grouping.returnsTo(tracked, group[0])) || this.grouping.spreadsTo(tracked, group[0]);
  }

  /** The incident whose fault began while these entities had no valid records, and is there in the first that they have. */
  private begunUnseen(onset: Onset, entities: readonly string[]): Tracked | undefined {
    const members = this.all.flatMap((tracked) => membersIn(tracked));
    const unseen = members.filter((member) => member.entity === entities[0] && this.grouping.hid(member, onset));
    if (unseen.length === 0) return undefined;
    const from = Math.min(...unseen.map(({ since }) => since));
    const began = ({ symptom, check, since }: Onset) =>
      symptom === onset.symptom && check === onset.check && since >= from;
    return this.all.find((one) => !one.fault && isOpen(one) && one.idle === 0 && one.onsets.some(began));
  }

  /** An incident that has come back opens again under its id, and then waits longer before it is called over. */
  private reopened(onset: Onset, entities: readonly string[]): Tracked | undefined {
    for (const tracked of this.all.toReversed()) {
      const relapse = this.grouping.relapse(tracked, onset, entities);
      const keepsComing = tracked.isRepeat && this.grouping.repeats(tracked, onset, entities);
      if (!relapse && !keepsComing) continue;
      Object.assign(tracked.incident, { resolved: undefined, resolution: undefined });
      Object.assign(tracked, { told: undefined, sessions: 0 });
      if (keepsComing)
        tracked.resolveAfterTicks = INCIDENTS.quietSessions * Math.max(this.due, gravePeriods(this.feed));
      else if (relapse === 'soon')
        tracked.resolveAfterTicks = Math.max(2 * tracked.resolveAfterTicks, gravePeriods(this.feed));
      else expectDaily(this.feed, tracked, onset.since, this.due, true);
      return tracked;
    }
    return undefined;
  }

  private addOnset(tracked: Tracked, onset: Onset): void {
    const { onsets } = tracked;
    const isKnown = onsets.some(({ symptom, check }) => symptom === onset.symptom && check === onset.check);
    if (isKnown && !onset.shared && this.grouping.shares({ ...tracked, recurrence: undefined }, onset)) return;
    // The first start of a symptom and its latest wave are enough.
    const latest = onsets.findLastIndex(({ symptom, check }) => symptom === onset.symptom && check === onset.check);
    const first = onsets.findIndex(({ symptom, check }) => symptom === onset.symptom && check === onset.check);
    if (latest > first) onsets[latest] = onset;
    else onsets.push(onset);
  }

  private add(tracked: Tracked, episode: Episode, follows: boolean): void {
    const { key, entity, symptom, field, state, traits, check } = episode;
    const known = tracked.members[key];
    const member: Member = {
      entity,
      symptom,
      field,
      state,
      traits,
      since: episode.since,
      lastShown: this.time,
      streak: 1,
      idle: 0,
    };
    if (follows) member.follows = true;
    if (known) member.since = Math.min(known.since, member.since);
    setMember(tracked, key, member);
    if (this.byEntity.has(tracked)) pushTo(this.membersOf(tracked), entity, member);
    if (!tracked.checks.includes(check)) tracked.checks.push(check);
    pushTo(this.episodes, tracked, episode);
    this.changed.add(tracked);
    this.joined.push(episode);
  }

  private membersOf(tracked: Tracked): Map<string, Member[]> {
    let members = this.byEntity.get(tracked);
    if (!members) {
      members = new Map();
      for (const member of membersIn(tracked))
        if (isPresent(member) || member.released) pushTo(members, member.entity, member);
      this.byEntity.set(tracked, members);
    }
    return members;
  }
}

/** Takes out the few entities whose short gap or rest fell together with a long fault. Returns whether there were any. */
export function dismissBystanders(tracked: Tracked): boolean {
  const { incident, streak } = tracked;
  const { share, outlasted } = INCIDENTS.bystanders;
  const isChance = (member: Member) =>
    member.state === 'suspect' && !isPresent(member) && member.streak * outlasted <= streak;
  const all = membersIn(tracked);
  if (!all.some(isChance)) return false;
  const involved = new Set(all.flatMap((member) => (isChance(member) ? [] : member.entity)));
  const bystanders = new Set(all.flatMap(({ entity }) => (involved.has(entity) ? [] : entity)));
  const showing = new Set(all.filter(shows).map(({ entity }) => entity));
  if (bystanders.size === 0 || showing.size < (1 - share) * incident.entities.length) return false;
  incident.entities = incident.entities.filter((entity) => !bystanders.has(entity));
  removeMembers(tracked, ({ entity }) => bystanders.has(entity));
  return true;
}

/** Keeps an incident open until its time of day has come round without it. */
export function expectDaily(feed: Feed, tracked: Tracked, since: number, due: number, isKnown: boolean): void {
  tracked.recurrence = { clock: clockOf(feed, since), ticks: tracked.streak, isKnown };
  tracked.resolveAfterTicks = due + (isKnown ? togetherPeriods(feed) : 0);
}
