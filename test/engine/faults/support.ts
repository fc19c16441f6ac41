import { alertText } from '../../../lib/report/alerts.js';
import { findingsOf } from '../../support/bars.js';

/** Checks a made-up feed. Each alerted incident gains `at` and `end`, the ticks at which it opened and was resolved. */
export async function told({ records, settings, times }, more = {}) {
  const findings = await findingsOf(records, { ...settings, ...more });
  const tickOf = (time) => time && times.findLastIndex((start) => start <= time);
  return {
    ...findings,
    alerted: findings.alerted.map((one) => ({ ...one, at: tickOf(one.detected), end: tickOf(one.resolved) })),
    phases: findings.messages.map(({ phase }) => phase),
    texts: findings.alerts.map((alert) => JSON.stringify(alertText(findings.feed, alert))),
  };
}

/** Matches a tick from `first` to `last`. */
export const within = (first, last) => ({
  asymmetricMatch: (tick) => tick >= first && tick <= last,
  toString: () => `${first} to ${last}`,
});

/** Gives an entity another's values. */
export function valuesOf({ records }, source) {
  const byTick = new Map(records.filter(({ entity }) => entity === source).map(({ tick, values }) => [tick, values]));
  return (_, { tick }) => byTick.get(tick) ?? null;
}

export const repeat = (_values, _record, earlier) => earlier();
export const drop = () => null;
