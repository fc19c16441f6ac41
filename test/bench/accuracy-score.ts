import { HOUR, MINUTE } from '../../lib/feed/time.js';
import type { Fault, FaultKind } from '../../lib/simulate/faults.js';
import type { Labels } from '../../lib/simulate/output.js';

/** A row of glitches.csv, and a line of incidents.jsonl, as far as scoring reads them. */
export type GlitchRow = Record<'entity' | 'time' | 'type' | 'check' | 'score', string>;
export type IncidentLine = { started: string; detected: string; alerted: boolean };

export interface StockResult {
  rows: number;
  /** The best score among each fault's flags, and whether that flag names it rightly. */
  faults: { kind: FaultKind; score?: number; named: boolean }[];
  /** The best score of each sound bar that was flagged. */
  falseScores: number[];
}

export interface FeedResult {
  sessions: number;
  faults: { kind: FaultKind; alerts: number; delay?: number }[];
  otherAlerts: number;
}

/** A fault may show only at the next bar, which in a thin stock comes minutes later. */
const GRACE = 5 * MINUTE;

/** The checks that name a fault, where they are not called what it is. */
const RIGHT_NAMES: Partial<Record<FaultKind, string[]>> = {
  'no-volume': ['move-without-volume', 'zero-run'],
  'missing-value': ['missing'],
  'negative-value': ['negative'],
  'out-of-range': ['open-in-range'],
};

function covers({ kind, from, to, size = 0 }: Fault, time: number): boolean {
  const shift = kind === 'time-shift' ? size * HOUR : 0;
  return time >= from + Math.min(0, shift) && time < to + Math.max(0, shift) + GRACE;
}

/** These cannot be mistaken: outside a planted fault, they are faults that the real files came with. */
const isCertain = ({ type, check }: GlitchRow) => Number(type) <= 2 || check === 'duplicate' || check === 'restated';

/** `pair` is the two stocks of which either may be blamed for a divergence. */
export function scoreStocks(labels: Labels, glitches: GlitchRow[], pair: string[] = []): StockResult {
  const faults: StockResult['faults'] = labels.faults.map(({ kind }) => ({ kind, named: false }));
  const byEntity = new Map<string, number[]>();
  for (const [index, { kind, entities = [] }] of labels.faults.entries()) {
    const blamed = kind === 'divergence' ? new Set([...entities, ...pair]) : entities;
    for (const entity of blamed) byEntity.set(entity, [...(byEntity.get(entity) ?? []), index]);
  }
  const falseBars = new Map<string, number>();
  for (const glitch of glitches) {
    if (glitch.time < (labels.scoredFrom ?? '')) continue;
    const time = Date.parse(glitch.time);
    const score = glitch.score === '' ? Infinity : Number(glitch.score);
    // A fault in one stock of the pair does pull the two apart, so blaming the other for that is not false.
    const suspects = glitch.check === 'divergence' && pair.includes(glitch.entity) ? pair : [glitch.entity];
    const hit = suspects
      .flatMap((entity) => byEntity.get(entity) ?? [])
      .find((index) => covers(labels.faults[index], time));
    if (hit === undefined) {
      const bar = `${glitch.time} ${glitch.entity}`;
      if (!isCertain(glitch)) falseBars.set(bar, Math.max(score, falseBars.get(bar) ?? -Infinity));
      continue;
    }
    const fault = faults[hit];
    const named = (RIGHT_NAMES[fault.kind] ?? [fault.kind]).includes(glitch.check);
    if (fault.score === undefined || score > fault.score) Object.assign(fault, { score, named });
    else if (score === fault.score) fault.named ||= named;
  }
  return { rows: labels.scoredRows, faults, falseScores: [...falseBars.values()] };
}

/** The score that a flag must pass for false flags to stay within a budget. */
export function cutoffOf(falseScores: number[], rows: number, per1000: number): number {
  return falseScores.toSorted((a, b) => (a > b ? -1 : a < b ? 1 : 0))[Math.floor((rows * per1000) / 1000)] ?? -Infinity;
}

export function scoreFeed(labels: Labels, incidents: IncidentLine[]): FeedResult {
  const faults: FeedResult['faults'] = labels.faults.map(({ kind }) => ({ kind, alerts: 0 }));
  let otherAlerts = 0;
  for (const incident of incidents) {
    if (!incident.alerted || incident.detected < (labels.scoredFrom ?? '')) continue;
    const [started, detected] = [Date.parse(incident.started), Date.parse(incident.detected)];
    // An hourly finding is made up to an hour after its cause.
    const hit = labels.faults.findLastIndex(
      ({ from, to }) => detected >= from && started < to + GRACE && detected <= to + HOUR,
    );
    if (hit < 0) otherAlerts++;
    else {
      faults[hit].alerts++;
      faults[hit].delay = Math.min(faults[hit].delay ?? Infinity, (detected - labels.faults[hit].from) / MINUTE);
    }
  }
  return { sessions: labels.scoredSessions, faults, otherAlerts };
}
