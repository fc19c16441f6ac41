import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';
import { weightOf } from './flags.js';

/** Portraits for a whole report besides those of alerts, and for any one session. */
const BUDGET = 48;
const MOST_A_SESSION = { alerted: 6, others: 16 };

/** Chooses whose day to draw: the worst entity of each alert, and as many others as the budget allows. */
export class PortraitPicker {
  private credit = 0;
  private readonly drawn = new Map<string, number>();

  /** `sessions` is about how many the report will have. */
  constructor(private readonly sessions = 1) {}

  pick(periods: readonly Pick<PeriodOutcome, 'glitches' | 'incidents'>[]): string[] {
    const alerted = new Set<string>();
    const weights = new Map<string, number>();
    const weigh = (entity: string, weight: number) => weights.set(entity, Math.max(weight, weights.get(entity) ?? 0));
    for (const { glitches, incidents } of periods) {
      for (const glitch of glitches) if (glitch.entity) weigh(glitch.entity, weightOf(glitch));
      for (const incident of incidents) {
        const [entity] = incident.entities;
        if (entity && incident.alerted) alerted.add(entity);
        else if (entity) weigh(entity, Number.MAX_VALUE);
      }
    }
    this.credit += BUDGET / Math.max(1, this.sessions);
    const times = (entity: string) => this.drawn.get(entity) ?? 0;
    const others = [...weights]
      .filter(([entity]) => !alerted.has(entity))
      .sort(([a, aWeight], [b, bWeight]) => times(a) - times(b) || bWeight - aWeight)
      .slice(0, Math.min(MOST_A_SESSION.others, Math.floor(this.credit)))
      .map(([entity]) => entity);
    this.credit -= others.length;
    const picked = [...[...alerted].slice(0, MOST_A_SESSION.alerted), ...others];
    for (const entity of picked) this.drawn.set(entity, times(entity) + 1);
    return picked;
  }
}
