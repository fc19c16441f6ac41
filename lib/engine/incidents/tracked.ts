import type { Cause } from '../diagnose/causes.js';
import type { Diagnosis } from '../diagnose/diagnosis.js';
import { type Episode, isShowing, type Symptom } from '../episodes/episode.js';
import type { Incident, Severity } from '../findings.js';
import type { FeedFault } from './feed-fault.js';
import { INCIDENTS } from './thresholds.js';

/** An episode's place in an incident. Plain JSON. */
export interface Member extends Pick<Episode, 'entity' | 'symptom' | 'field' | 'state' | 'since' | 'traits'> {
  /** The latest period in which it showed, the periods in a row up to that, and the ticks since it was reported. */
  lastShown: number;
  streak: number;
  idle: number;
  /** Set if it only follows from the incident's cause. As a suspect, it then keeps nothing open. */
  follows?: boolean;
  /** Set once it has lasted longer than that cause can explain. */
  released?: boolean;
}

/** The start of one symptom in an incident, which others may turn out to share. Plain JSON. */
export interface Onset extends Pick<Episode, 'symptom' | 'check' | 'field' | 'since'> {
  /** Set if a level drifted into it, so that entities reach it at different times. */
  crept?: boolean;
  /** The log of the typical ratio, for a step or a drift. */
  size: number;
  shared: boolean;
  /** Set if it comes and goes, so that its start says little. */
  chronic: boolean;
}

/** What the latest message said. Plain JSON. */
export interface Told {
  time: number;
  severity: Severity;
  cause: Cause;
  entities: number;
  symptoms: Symptom[];
  recurs: boolean;
}

/** An incident that is open or has lately ended. Plain JSON. */
export interface Tracked {
  incident: Incident;
  diagnosis: Diagnosis;
  /** What is wrong in other fields, where that came with it. */
  besides?: Pick<Diagnosis, 'cause' | 'fields'>;
  /** By episode key. Those that have left stay until the session ends. Only `setMember` and `removeMembers` change the keys. */
  members: Record<string, Member>;
  onsets: Onset[];
  /** Set in place of those two for a `FeedFault`. */
  fault?: Pick<FeedFault, 'key' | 'biases' | 'neverNormal' | 'quiet' | 'since' | 'explains'> & { lastShown: number };
  /** The names by which an event or a mute can cover it, besides its kind. */
  checks: string[];
  /** Ticks since it last showed, ticks in a row up to then, and the ticks without it that end it. */
  idle: number;
  streak: number;
  resolveAfterTicks: number;
  /** The session ends that it has been open through or, once it has ended, since then. */
  sessions: number;
  /** Where it comes at one time of each day, or may: that time on the wall clock, and for how many ticks. */
  recurrence?: { clock: number; ticks: number; isKnown: boolean };
  /** Set if the same fault had an incident shortly before. If it comes a third time, it keeps coming. */
  isRepeat?: boolean;
  /** Entities for which it has become the new normal. */
  settled: string[];
  /** Set if one of those stopped for good while it still had the fault. */
  hasRetired?: boolean;
  /** Set if it was accepted while still showing. It then stays, so that it does not open again. */
  accepted?: boolean;
  /** Why it will never alert: an event covered the one moment at which it was news. */
  excuse?: string;
  told?: Told;
  /** How many messages of each phase have been sent. */
  sent: { opened: number; escalated: number; resolved: number };
}

const memberLists = new WeakMap<Tracked['members'], Member[]>();

/** An incident's members as a list. It is kept between ticks, since listing an object's keys is slow. */
export function membersIn({ members }: Pick<Tracked, 'members'>): readonly Member[] {
  if (!memberLists.has(members)) memberLists.set(members, Object.values(members));
  return memberLists.get(members) ?? [];
}

export function setMember({ members }: Tracked, key: string, member: Member): void {
  members[key] = member;
  memberLists.delete(members);
}

export function removeMembers(tracked: Tracked, isGone: (member: Member) => boolean): void {
  tracked.members = Object.fromEntries(Object.entries(tracked.members).filter(([, member]) => !isGone(member)));
}

export const isOpen = ({ incident }: Tracked): boolean => incident.resolved === undefined;

/** Whether it still takes episodes: an open incident does, and so does an accepted one. */
export const isLive = (tracked: Tracked): boolean => isOpen(tracked) || tracked.accepted === true;

export const isPresent = ({ idle, released }: Member): boolean => idle < INCIDENTS.quietTicks && !released;

/** Whether a member keeps its incident open. */
export const holds = (member: Member): boolean =>
  member.idle <= 0 &&
  !member.released &&
  member.state !== 'accepted' &&
  !(member.follows && member.state === 'suspect');

export const shows = (member: Member): boolean => holds(member) && isShowing(member);

/** `time` is when it is detected. Its id and its words come once all of that tick's episodes are placed. */
export function newTracked(time: number, started: number): Tracked {
  const texts = { explanation: '', advice: '' };
  return {
    incident: {
      id: '',
      kind: '',
      cause: 'unknown',
      severity: 'warning',
      started,
      detected: time,
      alerted: false,
      summary: '',
      ...texts,
      entities: [],
    },
    diagnosis: { cause: 'unknown', kind: '', fields: [], headline: [''], ...texts },
    members: {},
    onsets: [],
    checks: [],
    idle: 0,
    streak: 0,
    resolveAfterTicks: INCIDENTS.quietTicks,
    sessions: 0,
    settled: [],
    sent: { opened: 0, escalated: 0, resolved: 0 },
  };
}
