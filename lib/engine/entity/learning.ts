import type { Feed } from '../../feed/feed.js';
import { warmUpOf } from '../adaptive/tuning.js';
import { type Check, Lesson, type SessionVerdict } from './check.js';
import { type EntityDay, summarise } from './day.js';
import type { Entity } from './entity.js';
import type { Pass } from './pass.js';
import type { BandListener, Span } from './span.js';

/**
 * Scores a session to its end and learns from it. What may be learned is known only once the feed layer has seen
 * every entity, but nearly always it is everything. So each entity learns right after its scan, while its trace is
 * at hand, and the session is taken back and done again if the verdict is another.
 */
export class Learning {
  private readonly days = new Map<Entity, EntityDay>();
  private readonly warmUp: number;
  private lesson: Lesson;

  constructor(
    private readonly feed: Feed,
    private readonly checks: readonly Check[],
    private readonly pass: Pass,
    entities: Iterable<Entity>,
    private readonly presumed: SessionVerdict = { faultyPeriods: [], feedAlive: true },
  ) {
    this.warmUp = warmUpOf(feed);
    this.lesson = this.lessonOf(presumed);
    for (const entity of entities) {
      entity.remember();
      this.teach(entity, pass);
    }
  }

  /** Goes through an entity's session again, telling `band` what was expected of each record. */
  retrace(entity: Entity, band: BandListener): Span {
    const pass = this.pass.again(band);
    entity.rewind();
    this.teach(entity, pass);
    return pass.span;
  }

  conclude(verdict: SessionVerdict): EntityDay[] {
    const { faultyPeriods, feedAlive } = this.presumed;
    if (verdict.feedAlive !== feedAlive || verdict.faultyPeriods.join() !== faultyPeriods.join()) {
      const pass = this.pass.again();
      this.lesson = this.lessonOf(verdict);
      for (const entity of this.days.keys()) {
        entity.rewind();
        this.teach(entity, pass);
      }
    }
    return [...this.days.values()];
  }

  private lessonOf(verdict: SessionVerdict): Lesson {
    const { session, from, to } = this.pass.span;
    return new Lesson(session, this.feed.calendar.after(session.day), from, to, verdict);
  }

  private teach(entity: Entity, pass: Pass): void {
    const { checks, lesson } = this;
    pass.scan(entity);
    const day = summarise(pass.span, this.feed);
    const counts = day.records > 0 && lesson.sound > 0;
    for (let i = 0; i < checks.length; i++) {
      const check = checks[i];
      if (!check.learn) continue;
      const own = entity.owns[i];
      check.learn(lesson, own);
      if (counts) own.countSession();
      if (own.learned < this.warmUp) day.warmingUp = true;
    }
    this.days.set(entity, day);
  }
}
