import type { Incident } from '../../engine/findings.js';
import { counted, plural, withCommas } from '../../feed/words.js';
import type { PageData, Verdict } from './page-data.js';

export interface Evidence {
  words: PageData['words'];
  totals: PageData['totals'];
  glitches: number;
  warmingUp: number;
  /** The incidents that alerted. */
  alerts: readonly Incident[];
}

/** Whether the data can be used, in two sentences. */
export function verdictOf({ words, totals, glitches, warmingUp, alerts }: Evidence): Verdict {
  const records = counted(totals.records, words.record);
  const suspects = totals.suspects > 0 ? ` ${counted(totals.suspects, words.entity)} had far more than the rest.` : '';
  const found = `${counted(glitches, 'glitch')} in ${records}.${suspects}`;
  if (totals.alerted > 0) {
    const critical = alerts.filter(({ severity }) => severity === 'critical').length;
    const open = alerts.filter(({ resolved }) => resolved === undefined).length;
    const state = open > 0 ? `${withCommas(open)} still open` : totals.alerted > 1 ? 'all over now' : 'now over';
    return {
      level: critical > 0 ? 'critical' : 'warning',
      headline: `${counted(totals.alerted, 'incident')} to look at, ${state}`,
      detail: `Do not rely on the ${plural(words.entity)} and times below until you have checked them. ${found}`,
    };
  }
  if (totals.records === 0) {
    return { level: 'unknown', headline: 'Nothing was checked', detail: `No ${words.record} was scored.` };
  }
  if (2 * warmingUp > totals.entities) {
    const learning = `Baselines need more sessions, so only the hard rules ran for most ${plural(words.entity)}.`;
    return { level: 'unknown', headline: 'No alerts, but still warming up', detail: `${learning} ${found}` };
  }
  if (totals.suspects > 0) {
    return {
      level: 'info',
      headline: `No alerts, but ${counted(totals.suspects, `suspect ${words.entity}`)}`,
      detail: found,
    };
  }
  return { level: 'ok', headline: 'No incident needs your attention', detail: found };
}
