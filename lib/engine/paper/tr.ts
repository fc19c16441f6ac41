import type { Feed } from '../../feed/feed.js';
import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import { type Series, seriesOf } from './series.js';

/** One missing period doubles the lag. */
const LAG_PERCENT = 50;

/** The paper's TR detector: the previous value is the ideal, give or take a percentage. */
export class TrCheck implements Check {
  readonly id: string;
  readonly sizes;
  private readonly series: Series[];
  private readonly percents: Map<string, number>;
  private readonly entityPercents: Map<string, number>;

  constructor(private readonly feed: Feed) {
    const { tr } = feed.settings;
    this.series = feed.isEnabled('tr') ? seriesOf(feed) : [];
    this.id = `tr:${this.series.map(({ name }) => name)}`;
    // For each series, whether it has had a value, and the latest.
    this.sizes = { state: 2 * this.series.length };
    this.percents = new Map(Object.entries(tr.series));
    this.entityPercents = new Map(Object.entries(tr.entities).map(([name, percent]) => [feed.idOf(name), percent]));
  }

  resume({ state }: CheckState): void {
    state.fill(0);
  }

  scan(frame: EntityFrame, { state }: CheckState): void {
    for (const [i, series] of this.series.entries()) {
      const share = this.percentFor(series, frame.entity) / 100;
      for (let p = frame.from; p < frame.to; p++) {
        const observed = frame.presence[p] === Presence.valid ? series.valueAt(frame, p) : Number.NaN;
        if (Number.isNaN(observed)) continue;
        const expected = state[2 * i + 1];
        const allowed = state[2 * i] * share * Math.max(Math.abs(expected), series.tick);
        state[2 * i] = 1;
        state[2 * i + 1] = observed;
        if (allowed === 0) continue;
        const low = series.kind === 'lag' ? 1 : expected - allowed;
        const high = expected + allowed;
        frame.band?.(p, series.name, expected, low, high);
        if (observed >= low && observed <= high) continue;
        const score = Math.abs(observed - expected) / allowed;
        frame.flag(p, { type: 3, check: 'tr', field: series.name, score, observed, expected, low, high });
      }
    }
  }

  private percentFor({ name, kind }: Series, entity: string): number {
    const { percent, otherPercent } = this.feed.settings.tr;
    if (kind === 'level') return this.entityPercents.get(entity) ?? this.percents.get(name) ?? percent;
    return this.percents.get(name) ?? (kind === 'lag' ? LAG_PERCENT : otherPercent);
  }
}
