import type { Session } from '../../feed/calendar.js';
import { median } from '../../feed/lists.js';
import { SECOND } from '../../feed/time.js';
import { counted, withCommas } from '../../feed/words.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { expectationOf, type HourHistory, remember } from '../monitor/hour-baseline.js';

/** The uploads of one period. Plain JSON. */
export interface Arrivals {
  files: number;
  bytes: number;
  /** How many files came after each delay, by `delayBin`. */
  delays: Record<number, number>;
}

const MEASURES = ['files', 'bytes', 'delay'] as const;
type Measure = (typeof MEASURES)[number];

interface Series {
  history: HourHistory;
  /** The present hour's values. */
  hour: number[];
  /** Periods in a row above the expected range or, if negative, below it, and when the first one started. */
  run: number;
  since: number;
}

/** Plain JSON. */
export type ArrivalState = Record<Measure, Series>;

const newSeries = (): Series => ({ history: {}, hour: [], run: 0, since: 0 });
export const newArrivalState = (): ArrivalState => ({ files: newSeries(), bytes: newSeries(), delay: newSeries() });
export const noArrivals = (): Arrivals => ({ files: 0, bytes: 0, delays: {} });

export const ARRIVAL_KINDS = ['upload-rate', 'upload-delay'];

const BINS_PER_DOUBLING = 4;
const DEVIATIONS = 6;
/** A measure is unusual only beyond this factor of its baseline, for this many periods in a row. */
const LEAST_FACTOR = 1.5;
const LEAST_RUN = 5;
/** Added to each measure before its logarithm, so that small values may vary more: 2 s is as good as 1 s. */
const SLACK: Record<Measure, number> = { files: 0.5, bytes: 100, delay: 20 };

export function addArrival(arrivals: Arrivals, bytes: number, delay?: number): void {
  arrivals.files++;
  arrivals.bytes += bytes;
  if (delay === undefined) return;
  const bin = Math.round(BINS_PER_DOUBLING * Math.log2(1 + Math.max(0, delay) / SECOND));
  arrivals.delays[bin] = (arrivals.delays[bin] ?? 0) + 1;
}

/** In seconds. */
function medianDelay({ delays }: Arrivals): number | undefined {
  const bins = Object.entries(delays);
  let left = bins.reduce((sum, [, files]) => sum + files, 0) / 2;
  for (const [bin, files] of bins) {
    left -= files;
    if (left <= 0) return 2 ** (Number(bin) / BINS_PER_DOUBLING) - 1;
  }
  return undefined;
}

function describe(measure: Measure, observed: number, expected: number): Omit<FeedFault, 'severity' | 'since'> {
  if (measure === 'delay') {
    return {
      kind: 'upload-delay',
      cause: 'late',
      advice: "Ask the feed's producer, or raise `deploy.expectedDelay`.",
      summary: 'Files are arriving later than usual',
      explanation:
        'The feed or its upload is getting slow. Files later than `deploy.expectedDelay` and `deploy.grace` miss their seal.',
      observed: `${counted(Math.round(observed), 'second')} after the period`,
      expected: `about ${withCommas(expected)}`,
    };
  }
  const more = observed > expected;
  return {
    kind: 'upload-rate',
    cause: 'unknown',
    advice: 'Look at the latest files in the bucket.',
    summary: `${more ? 'More' : 'Fewer'} ${measure} than usual are being uploaded`,
    explanation: more
      ? 'The files have changed, or others are landing among them.'
      : 'The files have changed, or some are not being sent.',
    observed: `${withCommas(observed)} ${measure} a period`,
    expected: `about ${withCommas(expected)}`,
  };
}

/** Checks a period's files, bytes and delay against those of the same hour in earlier sessions, and then learns. */
export function arrivalFaults(state: ArrivalState, session: Session, period: number, arrivals: Arrivals): FeedFault[] {
  const slotOf = (at: number) => Math.floor(session.minutes[at] / 60);
  const slot = slotOf(period);
  const endsHour = period + 1 === session.due || slotOf(period + 1) !== slot;
  const values = { files: arrivals.files, bytes: arrivals.bytes, delay: medianDelay(arrivals) };
  return MEASURES.flatMap((measure): FeedFault[] => {
    const series = state[measure];
    const observed = values[measure];
    const ideal = expectationOf(series.history, slot);
    const expected = ideal ? Math.exp(ideal.centre) - SLACK[measure] : 0;
    if (observed !== undefined) {
      const value = Math.log(observed + SLACK[measure]);
      const off = ideal && Math.abs(value - ideal.centre) > Math.max(Math.log(LEAST_FACTOR), DEVIATIONS * ideal.scale);
      const side = off && (measure !== 'delay' || observed > expected) ? Math.sign(observed - expected) : 0;
      if (side !== Math.sign(series.run)) Object.assign(series, { run: 0, since: session.starts[period] });
      series.run += side;
      series.hour.push(Number(value.toFixed(3)));
    }
    if (endsHour && series.hour.length > 0)
      remember(series.history, slot, session.weekday, median(series.hour.splice(0)));
    if (observed === undefined || Math.abs(series.run) < LEAST_RUN) return [];
    return [
      {
        ...describe(measure, observed, expected),
        severity: 'warning',
        since: series.since,
        resolveAfterTicks: 3 * LEAST_RUN,
      },
    ];
  });
}
