import type { PeriodOutcome } from '../../engine/monitor/minute-monitor.js';

/** Entity days that are drawn for a whole report besides those of alerts, and for any one session. */
const BUDGET = 32;
const MOST_A_SESSION = { alerted: 6, others: 16 };
/** Most of the cost is for each session that has any day drawn, so the budget is spent this many at a time. */
const BATCH = 8;

/** Chooses whose day to draw: the worst entity of each alert, and as many of the most glitched as the budget allows. */
export class SeriesPicker {
  private credit = 0;
  private seen = 0;
  private readonly drawn = new Map<string, number>();
  private readonly glitches = new Map<string, number>();

  /** `sessions` is about how many the report will have. */
  constructor(private readonly sessions = 1) {}

  pick(periods: readonly Pick<PeriodOutcome, 'glitches' | 'incidents'>[]): string[] {
    const alerted = new Set<string>();
    const candidates = new Set<string>();
    for (const { glitches, incidents } of periods) {
      for (const { entity } of glitches) {
        if (entity) candidates.add(entity);
        this.glitches.set(entity, (this.glitches.get(entity) ?? 0) + 1);
      }
      for (const incident of incidents) {
        const leading = incident.entities.slice(0, incident.entities.length === 2 ? 2 : 1);
        for (const entity of leading) (incident.alerted ? alerted : candidates).add(entity);
      }
    }
    this.credit += BUDGET / Math.max(1, this.sessions);
    const spending = ++this.seen >= this.sessions || this.credit >= BATCH || alerted.size > 0;
    const times = (entity: string) => this.drawn.get(entity) ?? 0;
    const count = (entity: string) => this.glitches.get(entity) ?? 0;
    const others = [...(spending ? candidates : [])]
      .filter((entity) => !alerted.has(entity))
      .sort((a, b) => times(a) - times(b) || count(b) - count(a))
      .slice(0, Math.min(MOST_A_SESSION.others, Math.floor(this.credit)));
    this.credit -= others.length;
    const picked = [...[...alerted].slice(0, MOST_A_SESSION.alerted), ...others];
    for (const entity of picked) this.drawn.set(entity, times(entity) + 1);
    return picked;
  }
}
