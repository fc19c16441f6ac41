import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import type { ReferenceRow } from '../../feed/rows.js';
import { formatEntities } from '../diagnose/format-entities.js';
import type { EntityDay } from '../entity/day.js';
import type { Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { minus } from './kernels.js';
import { coversDay, rounded } from './rule.js';

export const referenceRules = (feed: Feed) => feed.settings.rules.filter((rule) => 'reference' in rule);

/** Type 4: the rules of agreement with the reference. Unlike the built-in cross-check, they learn no adjustment. */
export function breachesOfReference(feed: Feed, session: Session, day: EntityDay, row: ReferenceRow): Violation[] {
  const { entity, totals } = day;
  const time = session.starts[session.due];
  return referenceRules(feed).flatMap(({ name, severity, except = [], field, reference, tolerancePercent }) => {
    const [observed, expected] = [totals[field], row.values[field]];
    const leeway = (Math.abs(expected) * (tolerancePercent ?? feed.settings.reference.tolerancePercent)) / 100;
    const [low, high] = [expected - leeway, expected + leeway];
    if (!(minus(observed, low) < 0 || minus(observed, high) > 0)) return [];
    if (except.some((exception) => coversDay(feed, exception, entity, session.date))) return [];
    return {
      entity,
      time,
      detected: time,
      type: 4,
      check: name,
      severity,
      field,
      file: row.file,
      line: row.line,
      observed: rounded(observed),
      expected,
      low: rounded(low),
      high: rounded(high),
      detail: `the daily ${reference} of ${field} is ${rounded(observed)}, and the reference has ${expected}`,
    };
  });
}

/** As with any rule, a critical one alerts at once, and a warning when `wide` entities break it together. */
export function ruleFaults(feed: Feed, session: Session, violations: readonly Violation[], wide: number): FeedFault[] {
  return referenceRules(feed).flatMap(({ name, severity }) => {
    const breaches = violations.filter(({ check }) => check === name);
    if (severity === 'info' || breaches.length < (severity === 'critical' ? 1 : wide)) return [];
    const entities = breaches.map(({ entity }) => entity);
    return {
      kind: 'rule',
      cause: 'mismatch',
      fields: [breaches[0].field],
      advice: 'Find out which of the two sources is incomplete.',
      key: name,
      checks: [name],
      severity,
      since: session.starts[0],
      entities,
      resolveAfterTicks: 0,
      file: breaches[0].file,
      summary: `Rule ${name} is broken by ${formatEntities(feed, entities)}`,
      explanation: `For ${feed.nameOf(entities[0])} on ${session.date}, ${breaches[0].detail}.`,
    };
  });
}
