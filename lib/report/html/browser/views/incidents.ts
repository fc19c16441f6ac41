import { SEVERITIES } from '../../../../engine/findings.js';
import { counted, lengthText } from '../../../../feed/words.js';
import type { PageIncident } from '../../page-data.js';
import { sparkline } from '../charts/incident.js';
import { type Child, el, link, route } from '../dom.js';
import { countText, timeText } from '../format.js';
import { badge, card, heading, note } from '../parts.js';
import type { Report } from '../report.js';
import { table } from '../table.js';

const NAMED = 4;

export function stateText({ started, detected, resolved, resolution }: PageIncident): string {
  if (resolved === undefined) return 'Still open';
  if (resolved === detected) return 'One-off';
  const ends = {
    recovered: 'Lasted',
    'new normal': 'New normal after',
    retired: 'Retired after',
    corrected: 'Corrected after',
  };
  return `${ends[resolution ?? 'recovered']} ${lengthText(resolved - started)}`;
}

function namesText(report: Report, { entities, entityCount }: PageIncident): string {
  const names = entities.slice(0, NAMED).map((id) => report.nameOf(id));
  return names.join(', ') + (entityCount > NAMED ? ` and ${countText(entityCount - NAMED)} more` : '');
}

export function incidentList(report: Report, incidents: readonly PageIncident[]) {
  const row = (incident: PageIncident) =>
    el(
      'a',
      { href: route('incident', incident.id) },
      badge(incident.severity),
      el(
        'span',
        { class: 'what' },
        el('strong', {}, incident.summary),
        el('span', {}, [namesText(report, incident), incident.explanation].filter(Boolean).join(' · ')),
      ),
      sparkline(report, incident),
      el(
        'span',
        { class: 'when' },
        el('span', {}, timeText(incident.started)),
        el('span', { class: incident.resolved === undefined && 'open' }, stateText(incident)),
      ),
    );
  return el(
    'ul',
    { class: 'incidents' },
    incidents.map((incident) => el('li', {}, row(incident))),
  );
}

export function incidentTable(report: Report, label: string, incidents: readonly PageIncident[], page?: number) {
  const search = (one: PageIncident) =>
    [
      timeText(one.started),
      one.severity,
      one.kind,
      one.summary,
      one.explanation,
      ...one.entities.map((id) => report.nameOf(id)),
    ].join(' ');
  return table(
    label,
    incidents,
    [
      { title: 'Started', cell: ({ started }) => timeText(started), by: ({ started }) => started },
      {
        title: 'What happened',
        cell: ({ id, summary }) => link(summary, 'incident', id),
        by: ({ kind }) => kind,
        wraps: true,
      },
      {
        title: 'Severity',
        cell: ({ severity }) => badge(severity),
        by: ({ severity }) => -SEVERITIES.indexOf(severity),
      },
      { title: 'State', cell: stateText },
      {
        title: report.words.Entities,
        cell: ({ entityCount }) => countText(entityCount),
        by: ({ entityCount }) => entityCount,
        numeric: true,
      },
    ],
    { page, search: page === undefined ? search : undefined },
  );
}

export function incidents(report: Report): Child {
  const { incidents, totals } = report.data;
  const [alerted, quiet] = [true, false].map((wanted) => incidents.filter((one) => one.alerted === wanted));
  return [
    heading(
      'Incidents',
      note(`${counted(totals.incidents, 'incident')}, of which ${countText(totals.alerted)} alerted.`),
    ),
    alerted.length > 0 &&
      card(
        'Alerted',
        { about: 'A person was told of these, or would have been.' },
        incidentTable(report, 'alerted incidents', alerted),
      ),
    quiet.length > 0 &&
      card(
        'Not alerted',
        { about: 'Slight, expected, muted, or part of another incident.' },
        incidentTable(report, 'other incidents', quiet),
      ),
  ];
}
