import type { Feed } from '../../feed/feed.js';
import { warmUpOf } from '../adaptive/tuning.js';
import { forgetOutdated } from '../episodes/new-normal.js';
import type { Check } from './check.js';
import { type EntityDay, summarise } from './day.js';
import type { Entity } from './entity.js';
import type { BandListener, EntityFrame } from './frame.js';
import type { Pass } from './pass.js';
import { type TrainingPlan, TrainingWindows } from './training.js';

/**
 * Scores a session to its end and learns from it. What may be learned is known only once the monitor has seen every
 * entity, but nearly always it is everything. So each entity learns right after its scan, while its trace is at hand,
 * and those that turn out to be in an incident are taken back and done again.
 */
export class Learning {
  private readonly days = new Map<Entity, EntityDay>();
  private readonly warmUp: number;
  private windows: TrainingWindows;

  constructor(
    private readonly feed: Feed,
    private readonly checks: readonly Check[],
    private readonly pass: Pass,
    entities: Iterable<Entity>,
    presumed: TrainingPlan = { exclusions: [], feedAlive: true },
  ) {
    this.warmUp = warmUpOf(feed);
    this.windows = this.windowsOf(presumed);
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

  conclude(plan: TrainingPlan): EntityDay[] {
    const presumed = this.windows;
    this.windows = this.windowsOf(plan);
    let pass: Pass | undefined;
    for (const entity of this.days.keys()) {
      const isAsPresumed = presumed.exclusionsOf(entity.id).join() === this.windows.exclusionsOf(entity.id).join();
      if (isAsPresumed && plan.feedAlive === presumed.plan.feedAlive) continue;
      pass ??= this.pass.again();
      entity.rewind();
      this.teach(entity, pass);
    }
    return [...this.days.values()];
  }

  private windowsOf(plan: TrainingPlan): TrainingWindows {
    const { session, from, to } = this.pass.frame;
    return new TrainingWindows(session, this.feed.calendar.after(session.day), from, to, plan);
  }

  private teach(entity: Entity, pass: Pass): void {
    const { checks, windows } = this;
    pass.scan(entity);
    const day = summarise(pass.frame, this.feed);
    const exclusions = windows.exclusionsOf(entity.id);
    for (let i = 0; i < checks.length; i++) {
      const check = checks[i];
      if (!check.learn) continue;
      const checkState = entity.checkStates[i];
      const training = windows.of(exclusions, check.fieldName);
      check.learn(training, checkState);
      if (day.records > 0 && training.sound > 0) checkState.countSession();
      if (checkState.learned < this.warmUp && !check.needsNoWarmUp) day.warmingUp = true;
    }
    forgetOutdated(pass.frame, checks, this.feed.settings.incidents.newNormalAfterSessions);
    this.days.set(entity, day);
  }
}
