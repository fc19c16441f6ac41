import type { Hour, Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import type { Violation } from '../findings.js';
import { Column, Spread } from '../tally.js';
import { expectationOf, type HourHistory, remember } from './hour-baseline.js';
import type { PeriodOutcome } from './minute-monitor.js';
import { countBy } from './order.js';
import { shortSessionExcuse } from './short-session.js';
import type { Signal } from './signal.js';
import { counted, plural } from './words.js';

/** An hourly measure against its baseline. The expected range is absent until enough hours have been seen. */
export interface Measure {
  observed: number;
  expected?: number;
  low?: number;
  high?: number;
  anomalous: boolean;
}

export interface HourRow {
  hour: number;
  records: number;
  /** G1 to G4: the glitches of each type that the hour revealed. */
  glitches: [number, number, number, number];
  /** SD(t). */
  distortion: Measure;
  /** Entities reporting per period. */
  rate: Measure;
}

export interface HourSeries {
  distortion: HourHistory;
  rate: HourHistory;
}

/** Deviations from which an hour is marked, and from which it alerts. In between it goes into the digest. */
const ANOMALOUS = 4;
const ALERTING = 6;
/** The rate's scale is at least this share of it, or this many entities: one stock is not the feed. */
const RATE_FLOOR = { share: 0.005, entities: 0.3 };
/** Glitches come in clusters, so even a large count varies by this much, as a logarithm. */
const LEAST_LOG_SCALE = 0.2;

interface Scored {
  measure: Measure;
  /** Signed deviations from the baseline. */
  z: number;
}

/** SD(t) is compared as a logarithm, so that too few glitches stand out as too many do. */
function scoreDistortion(history: HourHistory, slot: number, glitches: number, records: number): Scored {
  const observed = glitches / Math.max(1, records);
  const ideal = records > 0 ? expectationOf(history, slot) : undefined;
  if (!ideal) return { measure: { observed, anomalous: false }, z: 0 };
  const scale = Math.max(ideal.scale, LEAST_LOG_SCALE, 1 / Math.sqrt(Math.exp(ideal.centre) * records + 2));
  const share = (deviations: number) => Math.max(0, Math.exp(ideal.centre + deviations * scale) - 1 / records);
  const z = (Math.log((glitches + 1) / records) - ideal.centre) / scale;
  const range = { expected: share(0), low: share(-ANOMALOUS), high: share(ANOMALOUS) };
  return { measure: { observed, ...range, anomalous: Math.abs(z) > ANOMALOUS }, z };
}

function scoreRate(history: HourHistory, slot: number, weekday: number, observed: number): Scored {
  const ideal = expectationOf(history, slot, weekday);
  if (!ideal) return { measure: { observed, anomalous: false }, z: 0 };
  const { centre: expected } = ideal;
  const scale = Math.max(ideal.scale, RATE_FLOOR.share * expected, Math.min(RATE_FLOOR.entities, expected / 10), 1e-9);
  const z = (observed - expected) / scale;
  const range = { expected, low: Math.max(0, expected - ANOMALOUS * scale), high: expected + ANOMALOUS * scale };
  return { measure: { observed, ...range, anomalous: Math.abs(z) > ANOMALOUS }, z };
}

/** Scores an hour against the past, and then learns from it unless an incident showed in it. */
export function scoreHour(
  feed: Feed,
  series: HourSeries,
  session: Session,
  hour: Hour,
  outcomes: readonly PeriodOutcome[],
): { row: HourRow; signals: Signal[] } {
  const slot = Math.floor(session.minutes[hour.from] / 60);
  const sum = (column: number, of = outcomes) => of.reduce((total, { tally }) => total + tally[column], 0);
  const due = outcomes.filter(({ time }) => time < hour.end);
  const records = sum(Column.records);
  const glitches = outcomes.flatMap((outcome) => outcome.glitches);
  const byType: HourRow['glitches'] = [0, 0, 0, 0];
  for (const { type } of glitches) byType[type - 1]++;

  // Once entities are gone for good, the old rate is no longer the ideal.
  const settled = outcomes.some(({ notices }) => notices.some((n) => n.condition === 'silent' && n.phase === 'normal'));
  if (settled) series.rate = {};
  const whole = due.length === Math.min(hour.to, session.due) - hour.from;
  const observedRate = sum(Column.records, due) / Math.max(1, due.length);
  const distortion = scoreDistortion(whole ? series.distortion : {}, slot, glitches.length, records);
  const rate = scoreRate(whole ? series.rate : {}, slot, session.weekday, observedRate);

  const troubled = outcomes.some((outcome) => outcome.troubled);
  const short = shortSessionExcuse(feed, session);
  const feedWide = outcomes.some(({ spoiled }) => spoiled);
  if (whole && !feedWide && !short) {
    remember(series.rate, slot, session.weekday, observedRate);
    const warm = 2 * sum(Column.silent + Spread.watched) >= records;
    if (warm && records > 0)
      remember(series.distortion, slot, session.weekday, Math.log((glitches.length + 1) / records));
  }

  const quietFor = ({ z }: Scored) => {
    if (short) return `Expected: ${short}.`;
    if (troubled) return 'Another incident was open in this hour.';
    return Math.abs(z) < ALERTING ? 'Unusual, but too slight for an alert.' : undefined;
  };
  const since = session.starts[hour.from];
  const shared = { since, severity: 'warning', calm: 1 } as const;
  const signals: Signal[] = [];
  // An hour that the minute clock has already spoken for needs no second incident.
  if (rate.measure.anomalous && !feedWide) signals.push({ ...shared, ...rateText(feed, rate), quiet: quietFor(rate) });
  if (distortion.measure.anomalous && !feedWide) {
    signals.push({ ...shared, ...distortionText(feed, distortion, glitches), quiet: quietFor(distortion) });
  }
  return {
    row: { hour: hour.start, records, glitches: byType, distortion: distortion.measure, rate: rate.measure },
    signals,
  };
}

function rateText(feed: Feed, { measure: { observed, expected = 0 }, z }: Scored) {
  const entities = plural(feed.settings.words.entity);
  return {
    kind: 'arrival-rate',
    summary: `${z < 0 ? 'Fewer' : 'More'} ${entities} than usual are reporting`,
    cause:
      z < 0
        ? 'Part of the feed may be getting dropped.'
        : `The feed may have gained ${entities}, or be unusually busy.`,
    observed: `${observed.toFixed(1)} ${entities} a period`,
    expected: `about ${expected.toFixed(1)}`,
  };
}

function distortionText(feed: Feed, { measure: { observed, expected = 0 }, z }: Scored, glitches: Violation[]) {
  const checks = countBy(glitches, ({ check }) => check);
  const per1000 = (share: number) => Number((1000 * share).toPrecision(2));
  const counts = {
    kind: 'distortion',
    observed: `${per1000(observed)} glitches per 1,000 ${plural(feed.settings.words.record)}`,
    expected: `about ${per1000(expected)}`,
  };
  if (z < 0) {
    return {
      ...counts,
      summary: 'Far fewer glitches than usual',
      cause: 'Data this smooth may be filled in or frozen.',
    };
  }
  const [check, count] = checks[0];
  return {
    ...counts,
    summary: `${counted(glitches.length, 'glitch')} in an hour, far more than usual`,
    cause: `${count} of them are ${check}.`,
    entities: countBy(glitches, ({ entity }) => entity).flatMap(([entity]) => entity || []),
    file: glitches.find((glitch) => glitch.check === check && glitch.file)?.file,
    checks: [check],
  };
}
