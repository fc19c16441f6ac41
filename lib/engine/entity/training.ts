import type { Session } from '../../feed/calendar.js';
import { groupBy } from '../../feed/lists.js';

/** The periods `from` up to `to` of a session, in which an incident held an entity's field. Empty text means all. */
export type Exclusion = [entity: string, field: string, from: number, to: number];

/** The monitor's word on what may be learned from a session. Plain JSON. */
export interface TrainingPlan {
  exclusions: Exclusion[];
  /** Whether any entity reported. */
  feedAlive: boolean;
}

/** What one check may learn from the periods `from` up to `to` of a session. */
export class TrainingWindow {
  /** By period: 1 where nothing may be learned. */
  readonly faulty: Uint8Array;
  /** How many of the periods are not faulty. */
  readonly sound: number;

  constructor(
    readonly session: Session,
    /** The session that the new model is for. */
    readonly next: Session,
    readonly from: number,
    readonly to: number,
    readonly feedAlive: boolean,
    exclusions: readonly Exclusion[],
  ) {
    this.faulty = new Uint8Array(session.periods);
    for (const [, , first, end] of exclusions) this.faulty.fill(1, first, end);
    this.sound = this.faulty.subarray(from, to).filter((isFaulty) => !isFaulty).length;
  }

  get isWhole(): boolean {
    return this.sound === this.to - this.from;
  }
}

const NONE: Exclusion[] = [];

/** A session's training windows. Entities with the same exclusions share one. */
export class TrainingWindows {
  private readonly byEntity: Map<string, Exclusion[]>;
  private readonly windows = new Map<string, TrainingWindow>();

  constructor(
    private readonly session: Session,
    private readonly next: Session,
    private readonly from: number,
    private readonly to: number,
    readonly plan: TrainingPlan,
  ) {
    this.byEntity = groupBy(plan.exclusions, ([entity]) => entity);
  }

  exclusionsOf(entity: string): Exclusion[] {
    if (this.byEntity.size === 0) return NONE;
    return [...(this.byEntity.get('') ?? []), ...(this.byEntity.get(entity) ?? [])];
  }

  of(exclusions: readonly Exclusion[], field = ''): TrainingWindow {
    const own = exclusions.length === 0 ? NONE : exclusions.filter(([, name]) => name === '' || name === field);
    const key = own === NONE ? '' : own.map(([, , from, to]) => `${from}-${to}`).join();
    let window = this.windows.get(key);
    if (!window) {
      window = new TrainingWindow(this.session, this.next, this.from, this.to, this.plan.feedAlive, own);
      this.windows.set(key, window);
    }
    return window;
  }
}
