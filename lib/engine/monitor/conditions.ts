import type { Condition, Notice } from '../findings.js';
import type { Tracked } from './tracker.js';

/** A condition that an entity is in now. Plain JSON. */
export interface Held extends Notice {
  /** The id of the incident that speaks for it. */
  incident?: string;
}

export interface ConditionsState {
  held: Held[];
  /** For each incident: how many conditions it has had, how many became normal, and for how long only a few were left. */
  members: Record<string, { total: number; normal: number; straggling: number }>;
}

const keyOf = ({ source, entity }: Notice): string => `${source}\n${entity}`;

/** An incident is down to its stragglers once no more than this share of its entities, and this many, are left. */
const STRAGGLERS = { share: 0.25, count: 2 };

/** Which entities are silent, frozen, in a wrong unit or adrift, and which incident each belongs to. */
export class Conditions {
  private readonly held: Map<string, Held>;
  private readonly members: ConditionsState['members'];

  constructor(
    state: ConditionsState,
    private readonly patience: number,
  ) {
    this.held = new Map(state.held.map((held) => [keyOf(held), held]));
    this.members = state.members;
  }

  get state(): ConditionsState {
    return { held: [...this.held.values()], members: this.members };
  }

  take(notice: Notice): void {
    const key = keyOf(notice);
    const incident = this.held.get(key)?.incident;
    if (notice.phase === 'began' || notice.phase === 'grave') {
      this.held.set(key, { ...notice, incident });
      return;
    }
    this.held.delete(key);
    if (notice.phase === 'normal' && incident) this.members[incident].normal++;
  }

  /** Those in a condition that no incident speaks for yet. */
  unclaimed(condition: Condition): Held[] {
    const found: Held[] = [];
    for (const held of this.held.values()) if (held.condition === condition && !held.incident) found.push(held);
    return found;
  }

  claim(members: readonly Held[], { incident: { id } }: Tracked): void {
    if (members.length === 0) return;
    for (const held of members) held.incident = id;
    this.members[id] ??= { total: 0, normal: 0, straggling: 0 };
    this.members[id].total += members.length;
  }

  /** Whether an incident's entities keep it open. Stragglers are let go in the end, to be judged on their own. */
  hold({ incident: { id } }: Tracked): 'open' | 'normal' | undefined {
    const members = this.members[id];
    if (!members) return undefined;
    const left = [...this.held.values()].filter(({ incident }) => incident === id).length;
    const few = left <= Math.min(STRAGGLERS.count, STRAGGLERS.share * members.total);
    members.straggling = few ? members.straggling + 1 : 0;
    if (left > 0 && members.straggling <= this.patience) return 'open';
    return members.normal > members.total / 2 ? 'normal' : undefined;
  }

  /** Forgets the incidents that are over. */
  release(open: readonly Tracked[]): void {
    for (const id of Object.keys(this.members)) {
      if (open.some(({ incident }) => incident.id === id)) continue;
      for (const held of this.held.values()) if (held.incident === id) held.incident = undefined;
      delete this.members[id];
    }
  }
}
