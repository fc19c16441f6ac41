import { cut } from '../feed/words.js';
import type { Service } from './service.js';

const LONGEST_SUMMARY = 1024;

/** PagerDuty's Events API v2. An incident's messages share one `dedup_key`, so they open, update and resolve one alert. */
export const pagerduty: Service = {
  url: 'https://events.pagerduty.com/v2/enqueue',
  needsKey: true,
  incidentsOnly: true,
  request({ feed, key: dedup_key, phase, severity, time, headline, facts, incident }, { key: routing_key }) {
    if (phase === 'resolved') return { body: { routing_key, dedup_key, event_action: 'resolve' } };
    const payload = {
      summary: cut(`[${feed}] ${headline}`, LONGEST_SUMMARY),
      source: feed,
      severity,
      timestamp: time,
      class: incident?.cause,
      custom_details: Object.fromEntries(facts.map(({ label, value }) => [label, value])),
    };
    return { body: { routing_key, dedup_key, event_action: 'trigger', client: 'feedwatch', payload } };
  },
};
