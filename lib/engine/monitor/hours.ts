import type { Hour, Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { sum } from '../../feed/lists.js';
import { type Ideals, measureHour, type Sources } from '../distances/hourly.js';
import type { Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { Column, sumOf, TALLY_UNIT } from '../tally.js';
import { type HourHistory, remember } from './hour-baseline.js';
import { type Measure, type Scored, scoreDistance, scoreGlitches, scoreRate } from './hour-scores.js';
import { distanceText, glitchesText, type HourText, rateText } from './hour-texts.js';
import type { PeriodOutcome } from './minute-monitor.js';
import { shortSessionExcuse } from './short-session.js';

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
/** One entity's glitches beyond this many in an hour are for its own episode to judge. */
const MOST_OF_ONE = 3;

interface Distortion {
  /** The hour as it is, and without what the minute clock accounts for. */
  whole: Scored;
  rest?: Scored;
  sources?: Sources;
  text(): HourText;
  learn?(): void;
}

function unaccounted(glitches: readonly Violation[], named: ReadonlySet<string>): Violation[] {
  const counts = new Map<string, number>();
  return glitches.filter(({ entity, check }) => {
    counts.set(entity, (counts.get(entity) ?? 0) + 1);
    // The paper's detectors make no episodes.
    return !named.has(entity) && (check === 'fit' || check === 'tr' || (counts.get(entity) ?? 0) <= MOST_OF_ONE);
  });
}

function distortionOf(
  feed: Feed,
  series: HourSeries,
  history: HourHistory,
  slot: number,
  outcomes: readonly PeriodOutcome[],
  named: ReadonlySet<string>,
): Distortion {
  const { measure } = feed.settings.distortion;
  const spoiled = outcomes.some((outcome) => outcome.spoiled);
  if (measure === 'glitches') {
    const glitches = outcomes.flatMap((outcome) => outcome.glitches);
    const others = unaccounted(glitches, named);
    const records = sumOf(outcomes, Column.records);
    const [whole, rest] = [glitches, others].map(({ length }) => scoreGlitches(history, slot, length, records));
    // While the detector warms up it finds nothing, and that is not the usual.
    const warm = 2 * sumOf(outcomes, Column.warm) >= sumOf(outcomes, Column.live);
    return {
      whole: { ...whole, sample: warm ? rest.sample : undefined },
      rest: whole.z > 0 ? rest : spoiled ? undefined : whole,
      text: () => glitchesText(feed, whole.z > 0 ? rest : whole, others),
    };
  }
  series.ideals ??= {};
  const summaries = outcomes.flatMap((outcome) => outcome.summaries ?? []);
  const { learn, distance } = measureHour(feed, measure, series.ideals, slot, summaries);
  const whole = scoreDistance(history, slot, distance?.value);
  const sources = distance?.sources ?? { fields: [], entities: [] };
  const rest = spoiled || named.has(sources.entities[0]?.[0]) ? undefined : whole;
  return { whole, rest, sources: distance?.sources, text: () => distanceText(feed, whole, sources), learn };
}

/**
 * Scores an hour against the past, and then learns from it unless a shared fault showed in it. It is a fault only by
 * what the minute clock does not account for: the glitches of entities not `named` in an incident, and absences unexcused.
 */
export function scoreHour(
  feed: Feed,
  series: HourSeries,
  session: Session,
  hour: Hour,
  outcomes: readonly PeriodOutcome[],
  named: ReadonlySet<string>,
): { row: HourRow; faults: FeedFault[] } {
  const { detector, distortion: settings } = feed.settings;
  const slot = Math.floor(session.minutes[hour.from] / 60);
  const due = outcomes.filter(({ time }) => time < hour.end);
  const isWhole = due.length === Math.min(hour.to, session.due) - hour.from;
  const way = settings.measure === 'glitches' ? detector : settings.measure;
  series.distortion[way] ??= {};
  const distortion = distortionOf(feed, series, isWhole ? series.distortion[way] : {}, slot, outcomes, named);

  const perPeriod = (total: number) => total / Math.max(1, due.length);
  const observed = perPeriod(sumOf(due, Column.records));
  const retired = perPeriod(sumOf(due, Column.retired) / TALLY_UNIT);
  const excused = perPeriod(sum(due.map((outcome) => outcome.excused)) + sumOf(due, Column.unreadable));
  const [rate, rateLeft] = [retired, retired + excused].map((absent) =>
    scoreRate(isWhole ? series.rate : {}, slot, session.weekday, observed, absent),
  );

  const short = shortSessionExcuse(session);
  if (isWhole && !short && !outcomes.some(({ spoiled }) => spoiled)) {
    remember(series.rate, slot, session.weekday, observed + retired + excused);
    if (distortion.whole.sample !== undefined)
      remember(series.distortion[way], slot, session.weekday, distortion.whole.sample);
    distortion.learn?.();
  }

  const faultOf = (whole: Scored, rest: Scored | undefined, text: () => HourText): FeedFault[] => {
    if (!whole.measure.anomalous || !rest?.measure.anomalous || whole.z * rest.z < 0) return [];
    const isSlight = Math.min(Math.abs(whole.z), Math.abs(rest.z)) < ALERTING;
    const quiet = short ? `Expected: ${short}.` : isSlight ? 'Unusual, but too slight for an alert.' : undefined;
    return [{ ...text(), since: session.starts[hour.from], severity: 'warning', resolveAfterTicks: 1, quiet }];
  };
  const glitches: HourRow['glitches'] = [0, 0, 0, 0];
  for (const outcome of outcomes) for (const { type } of outcome.glitches) glitches[type - 1]++;
  const row = {
    hour: hour.start,
    records: sumOf(outcomes, Column.records),
    glitches,
    distortion: distortion.whole.measure,
  };
  return {
    row: { ...row, rate: rate.measure, ...(distortion.sources && { sources: distortion.sources }) },
    faults: [
      ...faultOf(rate, observed > 0 ? rateLeft : undefined, () => rateText(feed, rateLeft)),
      ...faultOf(distortion.whole, distortion.rest, distortion.text),
    ],
  };
}
