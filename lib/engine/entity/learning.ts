import type { Feed } from '../../feed/feed.js';
import { warmUpOf } from '../adaptive/tuning.js';
import { type Check, type SessionVerdict, TrainingWindow } from './check.js';
import { type EntityDay, summarise } from './day.js';
import type { Entity } from './entity.js';
import type { BandListener, EntityFrame } from './frame.js';
import type { Pass } from './pass.js';

/**
 * Scores a session to its end and learns from it. What may be learned is known only once the feed layer has seen
 * every entity, but nearly always it is everything. So each entity learns right after its scan, while its trace is
 * at hand, and the session is taken back and done again if the verdict is another.
 */
export class Learning {
  private readonly days = new Map<Entity, EntityDay>();
  private readonly warmUp: number;
  private training: TrainingWindow;

  constructor(
    private readonly feed: Feed,
    private readonly checks: readonly Check[],
    private readonly pass: Pass,
    entities: Iterable<Entity>,
    private readonly presumed: SessionVerdict = { faultyPeriods: [], feedAlive: true },
  ) {
    this.warmUp = warmUpOf(feed);
    this.training = this.trainingWindowOf(presumed);
    for (const entity of entities) {
      entity.remember();
      this.teach(entity, pass);
    }
  }

  /** Goes through an entity's session again, telling `band` what was expected of each record. */
  retrace(entity: Entity, band: BandListener): EntityFrame {
    const pass = this.pass.again(band);
    entity.rewind();
    this.teach(entity, pass);
    return pass.frame;
  }

  conclude(verdict: SessionVerdict): EntityDay[] {
    const { faultyPeriods, feedAlive } = this.presumed;
    if (verdict.feedAlive !== feedAlive || verdict.faultyPeriods.join() !== faultyPeriods.join()) {
      const pass = this.pass.again();
      this.training = this.trainingWindowOf(verdict);
      for (const entity of this.days.keys()) {
        entity.rewind();
        this.teach(entity, pass);
      }
    }
    return [...this.days.values()];
  }

  private trainingWindowOf(verdict: SessionVerdict): TrainingWindow {
    const { session, from, to } = this.pass.frame;
    return new TrainingWindow(session, this.feed.calendar.after(session.day), from, to, verdict);
  }

  private teach(entity: Entity, pass: Pass): void {
    const { checks, training } = this;
    pass.scan(entity);
    const day = summarise(pass.frame, this.feed);
    const counts = day.records > 0 && training.sound > 0;
    for (let i = 0; i < checks.length; i++) {
      const check = checks[i];
      if (!check.learn) continue;
      const checkState = entity.checkStates[i];
      check.learn(training, checkState);
      if (counts) checkState.countSession();
      if (checkState.learned < this.warmUp) day.warmingUp = true;
    }
    this.days.set(entity, day);
  }
}
