import type { Hour, Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { type Ideals, measureHour, type Sources } from '../distances/hourly.js';
import { Column, Spread, sumOf } from '../tally.js';
import { type HourHistory, remember } from './hour-baseline.js';
import { type Measure, type Scored, scoreDistance, scoreGlitches, scoreRate } from './hour-scores.js';
import { distanceText, glitchesText, type HourText, rateText } from './hour-texts.js';
import type { PeriodOutcome } from './minute-monitor.js';
import { shortSessionExcuse } from './short-session.js';
import type { Signal } from './signal.js';

export type { Measure };

export interface HourRow {
  hour: number;
  records: number;
  /** G1 to G4: the glitches of each type that the hour revealed. */
  glitches: [number, number, number, number];
  /** SD(t), by the measure that the settings choose. */
  distortion: Measure;
  /** Where it comes from, when it is a distance. */
  sources?: Sources;
  /** Entities reporting per period. */
  rate: Measure;
}

/** Plain JSON. */
export interface HourSeries {
  /** SD(t) has a history for each way of measuring it. */
  distortion: Record<string, HourHistory>;
  rate: HourHistory;
  ideals?: Ideals;
}

/** Deviations from which an anomalous hour alerts. Below this it goes into the digest. */
const ALERTING = 5.5;

interface Distortion extends Scored {
  sources?: Sources;
  text(): HourText;
  learn?(): void;
}

function distortionOf(
  feed: Feed,
  series: HourSeries,
  history: HourHistory,
  slot: number,
  outcomes: readonly PeriodOutcome[],
): Distortion {
  const { measure } = feed.settings.distortion;
  if (measure === 'glitches') {
    const glitches = outcomes.flatMap((outcome) => outcome.glitches);
    const records = sumOf(outcomes, Column.records);
    const scored = scoreGlitches(history, slot, glitches.length, records);
    // While the detector warms up it finds nothing, and that is not the usual.
    const warm = 2 * sumOf(outcomes, Column.silent + Spread.watched) >= records;
    return { ...scored, lesson: warm ? scored.lesson : undefined, text: () => glitchesText(feed, scored, glitches) };
  }
  series.ideals ??= {};
  const { learn, distance } = measureHour(
    feed,
    measure,
    series.ideals,
    slot,
    outcomes.flatMap(({ summaries }) => summaries ?? []),
  );
  const scored = scoreDistance(history, slot, distance?.value);
  const text = () => distanceText(feed, scored, distance?.sources ?? { fields: [], entities: [] });
  return { ...scored, sources: distance?.sources, text, learn };
}

/** Scores an hour against the past, and then learns from it unless a feed-wide incident showed in it. */
export function scoreHour(
  feed: Feed,
  series: HourSeries,
  session: Session,
  hour: Hour,
  outcomes: readonly PeriodOutcome[],
): { row: HourRow; signals: Signal[] } {
  const {
    detector,
    distortion: { measure },
  } = feed.settings;
  const slot = Math.floor(session.minutes[hour.from] / 60);
  const due = outcomes.filter(({ time }) => time < hour.end);
  const whole = due.length === Math.min(hour.to, session.due) - hour.from;
  // Once entities are gone for good, the old rate is no longer the ideal.
  const settled = outcomes.some(({ notices }) => notices.some((n) => n.condition === 'silent' && n.phase === 'normal'));
  if (settled) series.rate = {};
  const way = measure === 'glitches' ? detector : measure;
  series.distortion[way] ??= {};
  const distortion = distortionOf(feed, series, whole ? series.distortion[way] : {}, slot, outcomes);
  const perPeriod = sumOf(due, Column.records) / Math.max(1, due.length);
  const rate = scoreRate(whole ? series.rate : {}, slot, session.weekday, perPeriod);

  const short = shortSessionExcuse(feed, session);
  const feedWide = outcomes.some(({ spoiled }) => spoiled);
  if (whole && !feedWide && !short) {
    remember(series.rate, slot, session.weekday, perPeriod);
    if (distortion.lesson !== undefined) remember(series.distortion[way], slot, session.weekday, distortion.lesson);
    distortion.learn?.();
  }

  const signalOf = ({ measure: { anomalous }, z }: Scored, text: () => HourText): Signal[] => {
    // An hour that the minute clock has already spoken for needs no second incident.
    if (!anomalous || feedWide) return [];
    let quiet = Math.abs(z) < ALERTING ? 'Unusual, but too slight for an alert.' : undefined;
    if (outcomes.some(({ troubled }) => troubled)) quiet = 'Another incident was open in this hour.';
    if (short) quiet = `Expected: ${short}.`;
    return [{ ...text(), since: session.starts[hour.from], severity: 'warning', calm: 1, quiet }];
  };
  const glitches: HourRow['glitches'] = [0, 0, 0, 0];
  for (const outcome of outcomes) for (const { type } of outcome.glitches) glitches[type - 1]++;
  const row = { hour: hour.start, records: sumOf(outcomes, Column.records), glitches, distortion: distortion.measure };
  return {
    row: { ...row, rate: rate.measure, ...(distortion.sources && { sources: distortion.sources }) },
    signals: [...signalOf(rate, () => rateText(feed, rate)), ...signalOf(distortion, distortion.text)],
  };
}
