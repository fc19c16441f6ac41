import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { median, sum } from '../../feed/lists.js';
import type { EntityDay } from '../entity/day.js';
import { type Digest, type Incident, tellsOfAbsence, type Violation } from '../findings.js';
import { amountNotes } from './notes.js';
import { compareText } from './order.js';

export interface EntityRow {
  entity: string;
  name: string;
  records: number;
  glitches: number;
  /** SD(S): glitches per record. */
  distortion: number;
  suspect: boolean;
  warmingUp: boolean;
}

interface Account {
  entity: string;
  records: number;
  glitches: number;
  /** Glitches since the last digest. */
  today: number;
  warmingUp: boolean;
}

/** Plain JSON. */
export interface LedgerState {
  accounts: Account[];
  checks: [check: string, today: number][];
  /** Those that are open, or that changed since the last digest. */
  incidents: Incident[];
}

export const newLedgerState = (): LedgerState => ({ accounts: [], checks: [], incidents: [] });

const WORST_IN_DIGEST = 5;
/** Above the elbow, an entity is suspect only if its count is this many deviations over the typical entity's. */
const BEYOND_CHANCE = 4;

/** The value at which a rising curve lies furthest under the line between its ends. */
export function elbowOf(ascending: readonly number[]): number {
  const last = ascending.length - 1;
  if (last < 2) return ascending[last] ?? 0;
  const sag = (i: number) => ascending[0] + ((ascending[last] - ascending[0]) * i) / last - ascending[i];
  let elbow = last;
  for (let i = last; i >= 0; i--) if (sag(i) > sag(elbow)) elbow = i;
  return ascending[elbow];
}

/** SD(S) for each entity, and the suspects: those above a set threshold or, without one, the curve's elbow. */
export function rankEntities(
  feed: Feed,
  totals: readonly Omit<Account, 'today'>[],
): { entities: EntityRow[]; suspectAbove: number } {
  const distortionOf = ({ glitches, records }: Omit<Account, 'today'>) => glitches / Math.max(1, records);
  const curve = totals
    .filter(({ records }) => records > 0)
    .map(distortionOf)
    .sort((a, b) => a - b);
  const { suspectAbovePercent } = feed.settings.distortion;
  const suspectAbove = suspectAbovePercent === undefined ? elbowOf(curve) : suspectAbovePercent / 100;
  const typical = median(curve) || 0;
  const entities = totals.map((total) => {
    const { entity, records, glitches, warmingUp } = total;
    const distortion = distortionOf(total);
    const byChance = glitches < typical * records + BEYOND_CHANCE * Math.sqrt(typical * records + 1);
    const suspect = distortion > suspectAbove && (suspectAbovePercent !== undefined || !byChance);
    return { entity, name: feed.nameOf(entity), records, glitches, distortion, suspect, warmingUp };
  });
  return {
    entities: entities.sort((a, b) => b.distortion - a.distortion || compareText(a.entity, b.entity)),
    suspectAbove,
  };
}

/** Running totals by entity, and what the day's digest needs. */
export class Ledger {
  private readonly accounts: Map<string, Account>;
  private readonly checks: Map<string, number>;
  private readonly incidents: Map<string, Incident>;

  constructor(
    private readonly feed: Feed,
    state: LedgerState,
  ) {
    this.accounts = new Map(state.accounts.map((account) => [account.entity, account]));
    this.checks = new Map(state.checks);
    this.incidents = new Map(state.incidents.map((incident) => [incident.id, incident]));
  }

  get state(): LedgerState {
    return { accounts: [...this.accounts.values()], checks: [...this.checks], incidents: this.recentIncidents };
  }

  get recentIncidents(): Incident[] {
    return [...this.incidents.values()];
  }

  add(glitches: readonly Violation[], incidents: readonly Incident[]): void {
    for (const { entity, check } of glitches) {
      this.checks.set(check, (this.checks.get(check) ?? 0) + 1);
      if (entity === '') continue;
      const account = this.accountOf(entity);
      account.glitches++;
      account.today++;
    }
    for (const incident of incidents) this.incidents.set(incident.id, incident);
  }

  /** The entities that incidents, other than `own`, still held at a time, or whose new normal is being learned today. */
  entitiesInIncidents(time: number, own: readonly Incident[]): Set<string> {
    const held = [...this.incidents.values()].filter(
      ({ id, resolved = Infinity, resolution }) =>
        (resolved >= time || resolution === 'new normal') && !own.some((one) => one.id === id),
    );
    return new Set(held.flatMap(({ entities, ongoing }) => ongoing ?? entities));
  }

  hasReported(entity: string): boolean {
    return (this.accounts.get(entity)?.records ?? 0) > 0;
  }

  /** Whether an incident, other than `own`, has told of some entities' rows as absent or wrongly stamped. */
  hasToldOfAbsence(entities: readonly string[], own: readonly Incident[]): boolean {
    const others = [...this.incidents.values()].filter(({ id }) => !own.some((one) => one.id === id));
    return others.some((incident) => tellsOfAbsence(incident, entities));
  }

  closeSession({ date }: Session, days: readonly EntityDay[]): Digest {
    for (const { entity, records, warmingUp } of days) {
      const account = this.accountOf(entity);
      account.records += records;
      account.warmingUp = warmingUp;
    }
    const incidents = [...this.incidents.values()];
    const digest: Digest = {
      date,
      records: sum(days.map(({ records }) => records)),
      glitches: sum([...this.checks.values()]),
      byCheck: Object.fromEntries([...this.checks].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]))),
      worst: [...this.accounts.values()]
        .filter(({ today }) => today > 0)
        .sort((a, b) => b.today - a.today || compareText(a.entity, b.entity))
        .slice(0, WORST_IN_DIGEST)
        .map(({ entity, today }) => ({ entity, glitches: today })),
      quiet: incidents.filter(({ alerted }) => !alerted),
      stillOpen: incidents.filter(({ alerted, resolved }) => alerted && resolved === undefined),
      warmingUp: days.filter(({ warmingUp }) => warmingUp).length,
    };
    const notes = amountNotes(this.feed, days, incidents);
    if (notes.length > 0) digest.notes = notes;
    this.checks.clear();
    for (const account of this.accounts.values()) account.today = 0;
    for (const { id, resolved } of incidents) if (resolved !== undefined) this.incidents.delete(id);
    return digest;
  }

  ranking(): { entities: EntityRow[]; suspectAbove: number } {
    return rankEntities(this.feed, [...this.accounts.values()]);
  }

  private accountOf(entity: string): Account {
    let account = this.accounts.get(entity);
    if (!account) {
      account = { entity, records: 0, glitches: 0, today: 0, warmingUp: true };
      this.accounts.set(entity, account);
    }
    return account;
  }
}
