import { periodAt, type Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { pushTo } from '../../feed/groups.js';
import { noRows, type RowCounts } from '../../feed/rows.js';
import { warmUpOf } from '../adaptive/tuning.js';
import type { Records } from '../records.js';
import type { PeriodResult } from '../tally.js';
import type { Check, Lesson, SessionVerdict } from './check.js';
import { checksFor } from './checks.js';
import { type EntityDay, summarise } from './day.js';
import { type Blocks, blocksOf, Entity, type Part } from './entity.js';
import { fillSpan, rowsByEntity, unreadable } from './fill.js';
import { decodePart, encodePart } from './snapshot.js';
import { type BandListener, Presence, Span } from './span.js';

export interface ShardResult {
  /** One for each period scored. */
  periods: PeriodResult[];
  /** Of the records given: accepted, duplicate or restated. Whoever read the files counts the other rows. */
  counts: RowCounts;
}

/** The last call to `score`, kept for learning and for portraits. */
interface Scored {
  span: Span;
  rows: Map<string, Uint32Array>;
  unreadablePeriods: Map<string, number[]>;
  days: Map<Entity, EntityDay>;
  openingStates: Map<Entity, Float64Array>;
}

const NO_ROWS = new Uint32Array(0);

/** The entity layer for some of a feed's entities. No entity's results depend on which others are here. */
export class Shard {
  private readonly checks: Check[];
  private readonly layout: Record<Part, Blocks>;
  private readonly entities = new Map<string, Entity>();
  private scored?: Scored;

  /** `owns` picks this shard's share of the entity table. Other entities join with their first record. */
  constructor(
    private readonly feed: Feed,
    owns: (entity: string) => boolean = () => true,
  ) {
    this.checks = checksFor(feed);
    const blocks = (part: Part) => blocksOf(this.checks, part);
    this.layout = { state: blocks('state'), model: blocks('model'), memory: blocks('memory') };
    for (const { id } of feed.table) if (owns(id)) this.entityOf(id);
  }

  get size(): number {
    return this.entities.size;
  }

  /** Scores the periods `from` up to `to`, which follow those scored before. `final` says that no more will come. */
  score(session: Session, from: number, to: number, records: Records, final = false): ShardResult {
    const span = new Span(session, from, to, records, this.feed.width, final);
    const rows = rowsByEntity(records);
    const unreadablePeriods = flagRejections(span);
    const scored: Scored = { span, rows, unreadablePeriods, days: new Map(), openingStates: new Map() };
    const counts = noRows();
    const endsSession = to === session.periods || final;
    for (const id of rows.keys()) this.entityOf(id);
    for (const entity of this.entities.values()) {
      if (endsSession) scored.openingStates.set(entity, entity.state.slice());
      this.scan(entity, span, scored, counts);
      entity.lastSource = span.sourceBefore(to);
      if (endsSession) scored.days.set(entity, summarise(span, this.feed));
    }
    span.finish();
    this.scored = scored;
    return { periods: span.results, counts };
  }

  /** Moves the baselines on by the session that one call to `score` has just covered. Window state stays as it is. */
  learn(session: Session, verdict: SessionVerdict): EntityDay[] {
    const { span, days } = this.scoredWhole(session);
    const faulty = new Uint8Array(session.periods);
    for (const period of verdict.faultyPeriods) faulty[period] = 1;
    const next = this.feed.calendar.after(session.day);
    const lesson: Lesson = { session, next, from: span.from, to: span.to, faulty, feedAlive: verdict.feedAlive };
    const warmUp = warmUpOf(this.feed);
    const taughtAnything = faulty.subarray(span.from, span.to).includes(0);
    for (const [entity, day] of days) {
      for (const [i, check] of this.checks.entries()) {
        if (!check.learn) continue;
        const own = entity.owns[i];
        check.learn(lesson, own);
        const learned = own.learned + (day.records > 0 && taughtAnything ? 1 : 0);
        own.model[own.model.length - 1] = learned;
        if (learned < warmUp) day.warmingUp = true;
      }
    }
    this.scored = undefined;
    return [...days.values()];
  }

  /** Scores an entity's session again, between `score` and `learn`, telling `band` what was expected of each record. */
  retrace(session: Session, id: string, band: BandListener): Span | undefined {
    const scored = this.scoredWhole(session);
    const entity = this.entities.get(id);
    const opening = entity && scored.openingStates.get(entity);
    if (!entity || !opening) return undefined;
    const { from, to, records, width, final } = scored.span;
    const span = new Span(session, from, to, records, width, final);
    span.band = band;
    entity.state.set(opening);
    this.scan(entity, span, scored, noRows());
    return span;
  }

  /** Call it when scoring goes on later than the next period. What was learned stays. */
  resume(): void {
    for (const { owns } of this.entities.values())
      for (const [i, check] of this.checks.entries()) check.resume?.(owns[i]);
  }

  /** `state` is the window state, `model` what scoring needs of the baselines, and `memory` what learning needs too. */
  save(part: Part, includes: (entity: string) => boolean = () => true): Uint8Array {
    const entities = [...this.entities.values()].filter(({ id }) => includes(id));
    return encodePart(entities, part, this.layout[part]);
  }

  restore(part: Part, bytes: Uint8Array): void {
    decodePart(bytes, part, this.layout[part], (id) => this.entityOf(id));
  }

  private entityOf(id: string): Entity {
    let entity = this.entities.get(id);
    if (!entity) {
      entity = new Entity(id, this.layout);
      this.entities.set(id, entity);
    }
    return entity;
  }

  private scoredWhole(session: Session): Scored {
    const { scored } = this;
    if (scored?.span.session.day === session.day && (scored.span.final || scored.span.to === session.periods)) {
      return scored;
    }
    throw new Error(`The session of ${session.date} has not just been scored to its end.`);
  }

  private scan(entity: Entity, span: Span, scored: Scored, counts: RowCounts): void {
    span.entity = entity.id;
    span.listed = this.feed.rowOf(entity.id) !== undefined;
    span.lastSource = entity.lastSource;
    fillSpan(span, scored.rows.get(entity.id) ?? NO_ROWS, counts);
    for (const period of scored.unreadablePeriods.get(entity.id) ?? []) {
      if (span.presence[period] === Presence.absent) span.presence[period] = Presence.invalid;
    }
    for (let i = 0; i < this.checks.length; i++) {
      const check = this.checks[i];
      const own = entity.owns[i];
      if (check.learn) {
        own.learned = own.model[own.model.length - 1];
        const traced = (check.sizes.trace ?? 0) * (span.to - span.from);
        if (own.trace.length < traced) own.trace = new Float32Array(traced);
      }
      check.scan(span, own);
    }
  }
}

/** Flags the unreadable rows, and returns the periods in which each entity sent one. */
function flagRejections({ records, session, from, to, results }: Span): Map<string, number[]> {
  const periods = new Map<string, number[]>();
  for (const rejection of records.rejections) {
    const period = Math.max(from, Math.min(to - 1, periodAt(session, rejection.time ?? Number.NaN)));
    const time = session.starts[period];
    results[period - from].violations.push({ ...unreadable(rejection), time, detected: time });
    if (rejection.ownTime) pushTo(periods, rejection.entity, period);
  }
  return periods;
}
