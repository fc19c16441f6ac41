import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { type Records, UniformRecords } from '../records.js';
import type { PeriodResult } from '../tally.js';
import type { Check } from './check.js';
import { checksFor } from './checks.js';
import type { EntityDay } from './day.js';
import { Entity, layoutOf, type Part, type Parts, type StateLayout } from './entity.js';
import type { BandListener, EntityFrame } from './frame.js';
import { Learning } from './learning.js';
import { Pass, type Stretch } from './pass.js';
import { decodePart, encodePart } from './snapshot.js';
import type { TrainingPlan } from './training.js';

interface Ending {
  /** Whether no more records will come. */
  final?: boolean;
  /** What `learn` will be told, if that is known already. It saves time, and changes nothing. */
  plan?: TrainingPlan;
}

/** The checks and baselines of some of a feed's entities. No entity's results depend on which others are here. */
export class Shard {
  private readonly checks: Check[];
  private readonly layout: StateLayout;
  private readonly entities = new Map<string, Entity>();
  private learning?: Learning;

  /** `owns` picks this shard's share of the entity table and of what is restored. Other entities join with their first record. */
  constructor(
    private readonly feed: Feed,
    private readonly owns: (entity: string) => boolean = () => true,
  ) {
    this.checks = checksFor(feed);
    this.layout = layoutOf(this.checks);
    for (const { id } of feed.table) if (owns(id)) this.entityOf(id);
  }

  get size(): number {
    return this.entities.size;
  }

  /** Scores the periods `from` up to `to`, which follow those scored before. */
  score(session: Session, from: number, to: number, records: Records): PeriodResult[] {
    const pass = this.passOver({ session, from, to, records, final: false });
    for (const entity of this.entities.values()) pass.scan(entity);
    return pass.frame.finish();
  }

  /** Scores all that there is of a session, as `score` would. `learn` must follow. */
  scoreSession(session: Session, from: number, to: number, records: Records, ending: Ending = {}): PeriodResult[] {
    const { final = false, plan } = ending;
    const pass = this.passOver({ session, from, to, records, final });
    this.learning = new Learning(this.feed, this.checks, pass, this.entities.values(), plan);
    return pass.frame.finish();
  }

  /** Moves the baselines on by the session just scored. Window state stays as it is. */
  learn(plan: TrainingPlan): EntityDay[] {
    const days = this.underWay().conclude(plan);
    this.learning = undefined;
    return days;
  }

  /** An entity's session, between `scoreSession` and `learn`. `band` is told what was expected of each record. */
  retrace(id: string, band: BandListener): EntityFrame | undefined {
    const entity = this.entities.get(id);
    return entity && this.underWay().retrace(entity, band);
  }

  /** Call it when scoring goes on later than the next period. What was learned stays. */
  resume(): void {
    for (const { checkStates } of this.entities.values())
      for (const [i, check] of this.checks.entries()) check.resume?.(checkStates[i]);
  }

  /** `state` is the window state, `model` what scoring needs of the baselines, and `memory` what learning needs too. */
  save(part: Part, includes: (entity: string) => boolean = () => true): Uint8Array {
    const entities = [...this.entities.values()].filter(({ id }) => includes(id));
    return encodePart(entities, part, this.layout[part]);
  }

  saveAll(includes?: (entity: string) => boolean): Parts {
    return {
      state: this.save('state', includes),
      model: this.save('model', includes),
      memory: this.save('memory', includes),
    };
  }

  restore(part: Part, bytes: Uint8Array): void {
    decodePart(bytes, part, this.layout[part], (id) => (this.owns(id) ? this.entityOf(id) : undefined));
  }

  private passOver(stretch: Stretch): Pass {
    if (this.learning) throw new Error('The session before has been scored, but not learned from.');
    const pass = new Pass(this.feed, this.checks, { ...stretch, records: new UniformRecords(stretch.records) });
    for (const id of pass.rows.keys()) this.entityOf(id);
    return pass;
  }

  private entityOf(id: string): Entity {
    let entity = this.entities.get(id);
    if (!entity) {
      entity = new Entity(id, this.layout);
      this.entities.set(id, entity);
    }
    return entity;
  }

  private underWay(): Learning {
    if (!this.learning) throw new Error('No session has just been scored to its end.');
    return this.learning;
  }
}
