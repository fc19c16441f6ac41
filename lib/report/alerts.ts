import { formatEntities } from '../engine/diagnose/format-entities.js';
import type { Alert, Digest, Incident } from '../engine/findings.js';
import type { Feed } from '../feed/feed.js';
import { capitalised, counted, cut, lengthText, plural, withCommas } from '../feed/words.js';
import { incidentJson } from './tables.js';

export const ALERT_FORMAT = 1;

/** An alert in words, for any channel to lay out. Nothing in it is markup. */
export interface AlertText {
  /** One line of ASCII, under 100 characters, as SNS requires. */
  subject: string;
  headline: string;
  facts: { label: string; value: string }[];
}

const NAMED = 5;
const LONGEST_SUBJECT = 99;
const LONGEST_FACT = 1000;
/** Keeps a message far under the 256 KiB of SNS. */
const LISTED = { entities: 200, incidents: 10 };

/** Names come from users' files, and must not start lines of their own or steer a terminal. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');

export const clockText = (feed: Feed, time: number): string => feed.zone.format(time).slice(0, 16).replace('T', ' ');

function namesText(feed: Feed, entities: readonly string[]): string {
  const names = entities.slice(0, NAMED).map((entity) => feed.nameOf(entity));
  const more = entities.length - names.length;
  return names.join(', ') + (more > 0 ? ` and ${withCommas(more)} more` : '');
}

type Facts = [label: string, value: string | false | undefined][];

function incidentFacts(feed: Feed, incident: Incident, time: number, resolved: boolean): Facts {
  const { started, observed, expected, explanation, file, id, entities, ongoing = [], fields = [] } = incident;
  const since = `${clockText(feed, started)} ${feed.zone.name}`;
  const shared: Facts = [
    [resolved ? 'Lasted' : 'Since', resolved ? `${lengthText(time - started)} from ${since}` : since],
    [capitalised(plural(feed.settings.words.entity)), namesText(feed, entities)],
    [resolved ? 'Not recovered' : 'Still affected', namesText(feed, ongoing)],
    [fields.length > 1 ? 'Fields' : 'Field', fields.join(', ')],
  ];
  if (resolved) return [...shared, ['Cause', explanation], ['Incident', id]];
  const [date, clock] = clockText(feed, started).split(' ');
  const few = entities.length > 0 && entities.length <= NAMED;
  const whose = few ? `, entities: ${JSON.stringify(entities.map((entity) => feed.nameOf(entity)))}` : '';
  const event = `{ name: REASON, date: ${date}, from: "${clock}"${whose} }`;
  const advice = `run \`feedwatch expect\`, or add ${event} to \`events\` in the settings`;
  return [
    ...shared,
    ['Observed', observed && `${observed}${expected ? `; expected ${expected}` : ''}`],
    ['Likely cause', explanation],
    ['What to do', incident.advice],
    ['Look at', file],
    ['If expected', incident.kind !== 'monitor' && incident.kind !== 'test' && advice],
    ['Incident', id],
  ];
}

function digestFacts(feed: Feed, { byCheck, worst, quiet, stillOpen, notes = [], warmingUp }: Digest): Facts {
  const checks = Object.entries(byCheck).map(([check, count]) => `${withCommas(count)} ${check}`);
  const each = (label: string, incidents: Incident[]): Facts => [
    ...incidents.slice(0, LISTED.incidents).map(({ summary, started, ongoing, resolved }): Facts[number] => {
      const left = ongoing?.length && resolved === undefined ? `; now only ${namesText(feed, ongoing)}` : '';
      return [label, `${summary} (since ${clockText(feed, started)}${left})`];
    }),
    [label, incidents.length > LISTED.incidents && `and ${incidents.length - LISTED.incidents} more`],
  ];
  return [
    ...each('Still open', stillOpen),
    ...notes.map((note): Facts[number] => ['Unusual', note]),
    ['Kinds', checks.join(', ')],
    ['Worst', worst.map(({ entity, glitches }) => `${feed.nameOf(entity)} (${glitches})`).join(', ')],
    ...each('Not alerted', quiet),
    ['Warming up', warmingUp > 0 && counted(warmingUp, feed.settings.words.entity)],
  ];
}

function headlineOf(feed: Feed, alert: Alert): string {
  if (alert.phase === 'digest') {
    const { date, glitches, records } = alert.digest;
    return `Digest for ${date}: ${counted(glitches, 'glitch')} in ${counted(records, feed.settings.words.record)}`;
  }
  const { summary, severity, resolution, ongoing } = alert.incident;
  const normal = ongoing?.length ? `New normal for ${formatEntities(feed, ongoing)} only` : 'New normal';
  if (alert.phase === 'resolved' && resolution === 'retired')
    return `Stopped reporting, and never recovered: ${summary}`;
  if (alert.phase === 'resolved' && resolution === 'corrected') return `Corrected by later files: ${summary}`;
  if (alert.phase === 'resolved') return `${resolution === 'new normal' ? normal : 'Recovered'}: ${summary}`;
  if (alert.phase === 'escalated' && alert.update) return `Update: ${summary}`;
  return `${alert.phase === 'escalated' ? `Now ${severity}` : capitalised(severity)}: ${summary}`;
}

export function alertText(feed: Feed, alert: Alert): AlertText {
  const headline = cut(oneLine(headlineOf(feed, alert)), LONGEST_FACT);
  const facts =
    alert.phase === 'digest'
      ? digestFacts(feed, alert.digest)
      : incidentFacts(feed, alert.incident, alert.time, alert.phase === 'resolved');
  return {
    subject: cut(`[${feed.settings.name}] ${headline}`.replace(/[^ -~]/g, '?'), LONGEST_SUBJECT),
    headline,
    facts: facts.flatMap(([label, value]) => (value ? { label, value: cut(oneLine(value), LONGEST_FACT) } : [])),
  };
}

/** The body of an email, or what a terminal shows. */
export const plainText = ({ headline, facts }: AlertText): string =>
  [headline, '', ...facts.map(({ label, value }) => `${label}: ${value}`)].join('\n');

/** What subscribers other than email get. Every message of one incident has the same `key`. */
export function alertJson(feed: Feed, alert: Alert) {
  const brief = (incident: Incident, most: number) => ({
    ...incidentJson(feed, {
      ...incident,
      entities: incident.entities.slice(0, most),
      ongoing: incident.ongoing?.slice(0, most),
    }),
    entityCount: incident.entities.length,
  });
  const briefs = (incidents: Incident[]) => incidents.slice(0, LISTED.incidents).map((one) => brief(one, NAMED));
  const { id, phase, severity } = alert;
  return {
    format: ALERT_FORMAT,
    feed: feed.settings.name,
    id,
    key: phase === 'digest' ? id : alert.incident.id,
    phase,
    severity,
    time: feed.zone.format(alert.time),
    ...alertText(feed, alert),
    incident: phase === 'digest' ? undefined : brief(alert.incident, LISTED.entities),
    digest:
      phase === 'digest'
        ? { ...alert.digest, quiet: briefs(alert.digest.quiet), stillOpen: briefs(alert.digest.stillOpen) }
        : undefined,
  };
}

export type AlertJson = ReturnType<typeof alertJson>;
