import { portray } from '../../engine/entity/series.js';
import { Shard } from '../../engine/entity/shard.js';
import type { Incident, Overrides } from '../../engine/findings.js';
import type { Tracked } from '../../engine/incidents/tracked.js';
import { HourMonitor } from '../../engine/monitor/hour-monitor.js';
import { MinuteMonitor } from '../../engine/monitor/minute-monitor.js';
import { inOrder } from '../../engine/monitor/order.js';
import type { Records } from '../../engine/records.js';
import { closeSession } from '../../replay/closing.js';
import { PortraitPicker } from '../../report/html/portrait-picker.js';
import type { Cloud } from '../cloud.js';
import { pool } from '../pool.js';
import { writeHour, writeRanking, writeSession, writeViolations } from '../results/write.js';
import { skipsPeriods } from '../schedule.js';
import { readValue } from '../store/documents.js';
import { type BackfilledMonitors, dayRecordOf } from '../store/state.js';
import type { Lesson } from './lessons.js';

const WRITES_AT_ONCE = 8;

/** The engine over a backfill's lessons. It writes the results of those that the history gave, and alerts no one. */
export class Relearning {
  readonly shard: Shard;
  private scoredTo?: number;
  private readonly minutes: MinuteMonitor;
  private readonly hours: HourMonitor;

  constructor(
    private readonly cloud: Cloud,
    private readonly overrides: Overrides,
  ) {
    this.shard = new Shard(cloud.feed);
    this.minutes = new MinuteMonitor(cloud.feed);
    this.hours = new HourMonitor(cloud.feed);
  }

  async take({ session, from, to, given, index }: Lesson, records: Records): Promise<void> {
    const { cloud, shard, minutes, hours, overrides } = this;
    if (skipsPeriods(cloud.feed, this.scoredTo, session.starts[from])) shard.resume();
    this.scoredTo = session.starts[to];
    const scored = shard.scoreSession(session, from, to, records, { final: to < session.periods });
    const periods = scored.periods.map((result, i) => minutes.seal(session, from + i, result, { overrides }));
    const picked = given ? new PortraitPicker().pick(periods) : [];
    const portraits = inOrder(picked.flatMap((entity) => portray(shard, session, entity) ?? []));
    const days = inOrder(shard.learn(minutes.endSession(session)));
    const reference = (index && (await readValue(cloud, dayRecordOf(session.day)))?.reference) ?? [];

    const writes: (() => Promise<void>)[] = [];
    const sealed = { session, from, periods, days, portraits, reference };
    const { result, violations } = closeSession(hours, sealed, overrides, (hour, outcomes) => {
      const known = hours.state.ledger.incidents;
      writes.push(() => writeHour(cloud, session, hour, outcomes, known));
    });
    if (reference.length > 0) writes.push(() => writeViolations(cloud, session, 'reference', violations));
    writes.push(
      () => writeSession(cloud, result, hours.state.ledger.incidents),
      () => writeRanking(cloud, session, hours.ranking().entities),
    );
    if (given) await pool(writes, WRITES_AT_ONCE, (write) => write());
  }

  /** No one has heard of history's incidents. So one that is still going on alerts afresh, and none sends an all-clear. */
  get monitors(): BackfilledMonitors {
    const unheard = (incident: Incident) => ({ ...incident, alerted: false });
    const untold = (tracked: Tracked) => ({
      ...tracked,
      incident: unheard(tracked.incident),
      told: undefined,
      sent: { opened: 0, escalated: 0, resolved: 0 },
    });
    const [minutes, hours] = [this.minutes.state, this.hours.state];
    return {
      minutes: { ...minutes, tracked: minutes.tracked.map(untold) },
      hours: { ...hours, tracked: hours.tracked.map(untold), ledger: { ...hours.ledger, incidents: [] } },
    };
  }
}
