import type { Feed } from '../../feed/feed.js';
import { counted, plural } from '../../feed/words.js';
import type { Sources } from '../distances/hourly.js';
import type { Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import type { Scored } from './hour-scores.js';
import { countBy } from './order.js';

export type HourText = Omit<FeedFault, 'since' | 'severity'>;

export function rateText(feed: Feed, { measure: { observed, expected = 0 }, z }: Scored): HourText {
  const entities = plural(feed.settings.words.entity);
  return {
    kind: 'arrival-rate',
    cause: z < 0 ? 'missing' : 'unknown',
    advice: 'Look at the arrivals in the report.',
    summary: `${z < 0 ? 'Fewer' : 'More'} ${entities} than usual are reporting`,
    explanation:
      z < 0
        ? 'Part of the feed may be getting dropped.'
        : `The feed may have gained ${entities}, or be unusually busy.`,
    observed: `${observed.toFixed(1)} ${entities} a period`,
    expected: `about ${expected.toFixed(1)}`,
  };
}

export function glitchesText(
  feed: Feed,
  { measure: { observed, expected = 0 }, z }: Scored,
  glitches: Violation[],
): HourText {
  const per1000 = (share: number) => Number((1000 * share).toPrecision(2));
  const counts = {
    kind: 'distortion',
    cause: 'unknown' as const,
    advice: 'Look at the hour in the report.',
    observed: `${per1000(observed)} glitches per 1,000 ${plural(feed.settings.words.record)}`,
    expected: `about ${per1000(expected)}`,
  };
  if (z < 0 || glitches.length === 0) {
    return {
      ...counts,
      summary: 'Far fewer glitches than usual',
      explanation: 'Data this smooth may be filled in or frozen.',
    };
  }
  const [[check, count]] = countBy(glitches, (glitch) => glitch.check);
  return {
    ...counts,
    summary: `${counted(glitches.length, 'glitch')} in an hour, far more than usual`,
    explanation: `${count} of them are ${check}.`,
    entities: countBy(glitches, ({ entity }) => entity).flatMap(([entity]) => entity || []),
    file: glitches.find((glitch) => glitch.check === check && glitch.file)?.file,
    checks: [check],
    fields: countBy(glitches, ({ field }) => field)
      .slice(0, 1)
      .flatMap(([field]) => field || []),
  };
}

export function distanceText(
  feed: Feed,
  { measure: { observed, expected = 0 } }: Scored,
  { fields, entities }: Sources,
): HourText {
  const shares = fields.slice(0, 3).map(([name, share]) => `${name} ${Math.round(100 * share)}%`);
  return {
    kind: 'distortion',
    cause: 'unknown',
    fields: fields.slice(0, 1).map(([name]) => name),
    advice: 'Look at the hour in the report.',
    summary: `The distribution of ${fields[0]?.[0] ?? 'values'} has changed`,
    explanation: `The distance comes from: ${shares.join(', ')}.`,
    observed: `${feed.settings.distortion.measure} distance ${Number(observed.toPrecision(2))}`,
    expected: `about ${Number(expected.toPrecision(2))}`,
    entities: entities.map(([entity]) => entity),
  };
}
