import type { Session } from '../../feed/calendar.js';
import { isWithin } from '../../feed/distance.js';
import type { Feed } from '../../feed/feed.js';
import type { OutOfSession } from '../../feed/out-of-session.js';
import { SUMMARY_KEY } from '../distances/summariser.js';
import type { TrainingPlan } from '../entity/training.js';
import { type Episode, SYMPTOMS } from '../episodes/episode.js';
import { newSilenceState, type SilenceState, watchSilence, withSilence } from '../episodes/feed-silence.js';
import { type GlitchEpisode, GlitchEpisodes } from '../episodes/glitch-episodes.js';
import { Phase, Slot } from '../episodes/machine.js';
import { pool } from '../episodes/pooling.js';
import { Pooling } from '../episodes/thresholds.js';
import { newTwinState, type TwinState, Twins } from '../episodes/twins.js';
import { type Incident, NO_OVERRIDES, type Overrides, type Violation } from '../findings.js';
import { exclusionsOf } from '../incidents/exclusions.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { type Changes, Incidents } from '../incidents/incidents.js';
import type { Tracked } from '../incidents/tracked.js';
import { isOpen } from '../incidents/tracked.js';
import { type AcrossState, checkAcross, newAcrossState } from '../rules/across.js';
import { rememberColumns } from '../rules/columns.js';
import { type Carried, Column, type PeriodResult, type RunEnd } from '../tally.js';
import { eventWindows, windowFor } from './events.js';
import { type Impact, impactOf } from './impact.js';
import { inOrder } from './order.js';
import { nightFault } from './out-of-session.js';
import { isMoving, type Peers, peerExplanation, peersOf } from './peers.js';
import { shortSessionExcuse } from './short-session.js';

/** Plain JSON. */
export interface MinuteState {
  tracked: Tracked[];
  glitchEpisodes: GlitchEpisode[];
  twins: TwinState;
  silence: SilenceState;
  /** The latest periods, since a jump is named a few periods after it happens. */
  peers: Peers[];
  across: AcrossState;
  /** The files' column lists, by their hash. */
  columns: Record<number, string>;
  /** The records of the latest session, so far. */
  records: number;
  /** Set throughout a session if most rows before it were out of session. It is told from the first gap on. */
  night?: { fault: FeedFault; hasGap: boolean };
}

/** What the monitor made of one period. Plain JSON. */
export interface PeriodOutcome extends Changes, Impact {
  time: number;
  /** The columns before the histograms. */
  tally: number[];
  glitches: Violation[];
  explained: Violation[];
  runEnds: RunEnd[];
  /** Each entity's summary of the hour that this period ends, where SD(t) is a distance. */
  summaries?: Carried[];
}

export interface PeriodExtras {
  /** Findings from outside the entities' checks, such as late records and unusable files. */
  violations?: Violation[];
  faults?: FeedFault[];
  /** The rows between the last close and this session's open. They are read in its first period. */
  outOfSession?: OutOfSession;
  overrides?: Overrides;
}

const PEERS_KEPT = 8;

export const newMinuteState = (): MinuteState => ({
  tracked: [],
  glitchEpisodes: [],
  twins: newTwinState(),
  silence: newSilenceState(),
  peers: [],
  across: newAcrossState(),
  columns: {},
  records: 0,
});

/** The whole feed on the minute clock: it explains violations, and takes episodes on to incidents and alerts. */
export class MinuteMonitor {
  private readonly incidents: Incidents;
  private readonly glitchEpisodes: GlitchEpisodes;
  private readonly twins: Twins;
  private readonly kept: Omit<MinuteState, 'tracked' | 'glitchEpisodes' | 'twins'>;
  private events = { date: '', windows: [] as Overrides['expected'] };

  constructor(
    private readonly feed: Feed,
    { tracked, glitchEpisodes, twins, ...kept }: MinuteState = newMinuteState(),
  ) {
    this.incidents = new Incidents(feed, tracked);
    this.glitchEpisodes = new GlitchEpisodes(feed, glitchEpisodes);
    this.twins = new Twins(feed, twins);
    this.kept = kept;
  }

  get state(): MinuteState {
    const { incidents, glitchEpisodes, twins } = this;
    return { ...this.kept, tracked: incidents.tracked, glitchEpisodes: glitchEpisodes.state, twins: twins.state };
  }

  get openIncidents(): Incident[] {
    return this.incidents.open;
  }

  get showingIncidents(): Incident[] {
    return this.incidents.tracked.flatMap((tracked) => (isOpen(tracked) && tracked.idle === 0 ? tracked.incident : []));
  }

  /** Takes the next period, with the merged results of every shard. */
  seal(session: Session, period: number, result: PeriodResult, extras: PeriodExtras = {}): PeriodOutcome {
    const { feed, kept, incidents } = this;
    const { tally, carried } = result;
    const time = session.starts[period];
    const [live, records] = [tally[Column.live], tally[Column.records]];
    const overrides = this.withEvents(session, extras.overrides ?? NO_OVERRIDES);
    kept.peers = [...kept.peers.slice(1 - PEERS_KEPT), peersOf(feed, time, tally)];
    rememberColumns(kept.columns, carried);

    const across = checkAcross(feed, kept.across, session, period, carried);
    const twins = this.twins.advance(session, period, result.fingerprints);
    const enabled = <T extends { check: string }>(all: T[]) =>
      feed.settings.disable.length === 0 ? all : all.filter(({ check }) => feed.isEnabled(check));
    const found = [...result.violations, ...across.violations, ...twins.violations, ...(extras.violations ?? [])];
    const violations = inOrder(enabled(found)).map((violation) => this.explain(violation, session, overrides));
    const glitches = violations.filter(({ explanation }) => !explanation);

    const silence = watchSilence(feed, kept.silence, session, period, result);
    const ofEntities = withSilence(enabled(result.episodes.concat(twins.episodes)), silence.silent, kept.silence);
    const episodes = ofEntities.concat(this.ofGlitches(session, period, glitches, ofEntities, tally));
    const changes = incidents.advance({
      ...{ time, session, overrides, episodes, live, records, columns: kept.columns },
      faults: [
        ...this.watchNight(session, period, records, extras.outOfSession),
        ...silence.faults,
        ...across.faults,
        ...(extras.faults ?? []),
      ],
      pool: (loose) => this.pool(loose, session, time, live, silence.silent.length > 0),
      isExtra: period >= session.due,
    });
    for (const { key } of incidents.joined) this.glitchEpisodes.confirm(key);

    const summaries = carried.filter(({ key }) => key === SUMMARY_KEY);
    return {
      time,
      tally: tally.slice(0, Column.histograms),
      glitches,
      explained: violations.filter(({ explanation }) => explanation),
      runEnds: inOrder(result.runEnds),
      ...(summaries.length > 0 && { summaries }),
      ...impactOf(incidents.tracked, episodes, feed, time, live),
      ...changes,
    };
  }

  /** Ends a session, after its last period, and says what may be learned from it. */
  endSession(session: Session): TrainingPlan {
    const plan = {
      exclusions: exclusionsOf(this.feed, this.incidents.tracked, session),
      feedAlive: this.kept.records > 0,
    };
    this.incidents.endSession(session);
    return plan;
  }

  private watchNight(session: Session, period: number, records: number, outside: OutOfSession = []): FeedFault[] {
    const { kept } = this;
    // Without a session before it, a night's rows have nothing to be compared with.
    if (period === 0 && (kept.records > 0 || kept.night)) {
      const fault = nightFault(this.feed, session, outside, kept.records);
      kept.night = fault && { fault, hasGap: kept.night?.hasGap ?? false };
      kept.records = 0;
    }
    kept.records += records;
    if (kept.night && records === 0 && period < session.due) kept.night.hasGap = true;
    return kept.night?.hasGap ? [kept.night.fault] : [];
  }

  private ofGlitches(
    session: Session,
    period: number,
    glitches: Violation[],
    others: Episode[],
    tally: number[],
  ): Episode[] {
    if (glitches.length === 0 && this.glitchEpisodes.isEmpty && !others.some(({ state }) => state === 'accepted'))
      return [];
    const unseen = new Set<string>();
    const retired = new Set<string>();
    const faulty = new Set<string>();
    for (const { entity, symptom, state, since } of others) {
      if (symptom === 'missing' && state !== 'recovering') (state === 'accepted' ? retired : unseen).add(entity);
      else if (state !== 'suspect' || (SYMPTOMS[symptom].onset !== 'sharp' && since < session.starts[period]))
        faulty.add(entity);
    }
    for (const entity of retired) this.twins.forget(entity);
    // The odd values of an entity that has another fault are that fault's.
    const isAccountedFor = ({ entity, symptom, numbers }: GlitchEpisode) =>
      retired.has(entity) || (symptom === 'erratic' && numbers[Slot.phase] === Phase.suspect && faulty.has(entity));
    if (retired.size + faulty.size > 0) this.glitchEpisodes.forget(isAccountedFor);
    const isUnseen = (entity: string) => tally[Column.records] + tally[Column.unreadable] === 0 || unseen.has(entity);
    return this.glitchEpisodes.advance(session, period, glitches, tally[Column.live], isUnseen);
  }

  private pool(loose: Episode[], session: Session, time: number, live: number, isSilent: boolean): Episode[][] {
    const { feed } = this;
    const isAbsent = ({ symptom }: Episode) => symptom === 'missing';
    // Many entities may start a few minutes late together, so at the open only the whole feed's silence counts.
    const isOpening = !feed.calendar.neverCloses && time + feed.period <= session.starts[0] + Pooling.opening;
    const setAside = isSilent || isOpening;
    const groups = pool(setAside ? loose.filter((episode) => !isAbsent(episode)) : loose, {
      ...{ feed, time, live },
      isWithin: (a, b, periods) => isWithin(feed, a, b, periods),
      isMoving: (field, at) => isMoving(this.kept.peers.find((peers) => peers.time === at)?.ratios[field]),
    });
    return isSilent && loose.some(isAbsent) ? [loose.filter(isAbsent), ...groups] : groups;
  }

  private withEvents({ date }: Session, overrides: Overrides): Overrides {
    if (this.events.date !== date) this.events = { date, windows: eventWindows(this.feed, date) };
    return { ...overrides, expected: [...this.events.windows, ...overrides.expected] };
  }

  private explain(violation: Violation, session: Session, { expected }: Overrides): Violation {
    if (violation.explanation) return violation;
    const peers = this.kept.peers.find(({ time }) => time === violation.time);
    const explanation =
      windowFor(this.feed, expected, violation)?.reason ??
      (peers && peerExplanation(this.feed, violation, peers)) ??
      (violation.check === `${violation.field}-dip` ? shortSessionExcuse(session) : undefined);
    return explanation ? { ...violation, explanation } : violation;
  }
}
