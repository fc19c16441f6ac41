import { sum } from '../../../../feed/lists.js';
import { counted } from '../../../../feed/words.js';
import { type Child, el, link } from '../dom.js';
import { compactText, countText, percentText } from '../format.js';
import { badge, card, columns, entityLink, facts, note } from '../parts.js';
import type { Report } from '../report.js';
import { table } from '../table.js';
import { arrivalsChart } from './arrivals.js';
import { incidentList } from './incidents.js';

const SHOWN = { incidents: 8, rows: 6 };
const LEVELS = { critical: 'Critical', warning: 'Warning', info: 'Notice', ok: 'All clear', unknown: 'Unknown' };

function verdict({ data, words }: Report) {
  const { verdict, totals, checks, summary } = data;
  const statement = el(
    'div',
    {},
    badge(verdict.level, LEVELS[verdict.level]),
    el('h1', { tabindex: '-1' }, verdict.headline),
    el('p', {}, verdict.detail),
  );
  const tiles = facts('tiles', [
    [words.Records, compactText(totals.records)],
    [words.Entities, countText(totals.entities)],
    ['Sessions', countText(totals.sessions)],
    ['Glitches', compactText(summary?.glitches ?? sum(checks.map(({ glitches }) => glitches)))],
  ]);
  return el('section', { class: `card verdict ${verdict.level}` }, statement, tiles);
}

function worstEntities(report: Report) {
  const { data, words } = report;
  const worst = data.entities.filter(({ glitches }) => glitches > 0).slice(0, SHOWN.rows);
  if (worst.length === 0) return undefined;
  return card(
    `Most glitched ${words.entities}`,
    { tools: link(`All ${words.entities}`, 'entities') },
    table(`the most glitched ${words.entities}`, worst, [
      {
        title: words.Entity,
        cell: ({ id, suspect }) => [entityLink(report, id), ' ', suspect && badge('warning', 'Suspect')],
      },
      { title: 'Mostly', cell: ({ checks }) => checks[0]?.[0] },
      { title: 'Glitches', cell: ({ glitches }) => countText(glitches), numeric: true },
      { title: 'SD(S)', cell: ({ distortion }) => percentText(distortion), numeric: true },
    ]),
  );
}

function checks({ data }: Report) {
  if (data.checks.length === 0) return undefined;
  return card(
    'Glitches by check',
    {},
    table(
      'glitches by check',
      data.checks,
      [
        { title: 'Check', cell: ({ check }) => check },
        { title: 'Type', cell: ({ type }) => String(type), numeric: true },
        { title: 'Glitches', cell: ({ glitches }) => countText(glitches), numeric: true },
        { title: 'Explained', cell: ({ explained }) => countText(explained), numeric: true },
      ],
      { page: SHOWN.rows },
    ),
  );
}

export function overview(report: Report): Child {
  const { incidents, totals, summary, omissions } = report.data;
  const alerts = incidents.filter(({ alerted }) => alerted).slice(0, SHOWN.incidents);
  const quiet = totals.incidents - totals.alerted;
  const unread = (summary?.rejected ?? 0) + (summary?.outOfSession ?? 0);
  const remarks = [
    summary?.warnings.length && counted(summary.warnings.length, 'warning'),
    unread && `${counted(unread, 'row')} unreadable or out of session`,
  ].filter(Boolean);
  const lesser = quiet > 0 && `${counted(quiet, 'lesser incident')} alerted no one.`;
  return [
    verdict(report),
    remarks.length > 0 &&
      el(
        'p',
        { class: 'card notice' },
        badge('warning', 'Input'),
        ` ${remarks.join(', ')}. `,
        link('See how the files were read', 'input'),
      ),
    totals.incidents > 0 &&
      card(
        'Incidents',
        { tools: link(`All ${countText(totals.incidents)}`, 'incidents') },
        alerts.length > 0 ? incidentList(report, alerts) : note(lesser),
      ),
    report.data.sessions.length > 0 &&
      card('Arrivals', { tools: link('Day by day', 'arrivals') }, arrivalsChart(report)),
    columns(worstEntities(report), checks(report)),
    omissions.length > 0 && note(omissions.join(' ')),
  ];
}
