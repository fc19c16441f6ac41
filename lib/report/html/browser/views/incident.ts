import { dateOf } from '../../../../feed/time.js';
import { counted } from '../../../../feed/words.js';
import type { PageIncident } from '../../page-data.js';
import { dayCharts } from '../charts/day.js';
import { incidentChart, isAboutValues, sketchOf, stretchOf } from '../charts/incident.js';
import { type Child, el, link } from '../dom.js';
import { countText, dayAt, timeText } from '../format.js';
import { badge, card, entityLink, facts, fileText, heading, note } from '../parts.js';
import type { Report } from '../report.js';
import { table } from '../table.js';
import { attributeColumns, searchText } from './entities.js';
import { sourcesText } from './hours.js';
import { stateText } from './incidents.js';

function involved(report: Report, { entities, entityCount, files = [], started }: PageIncident) {
  const { words } = report;
  if (entities.length === 0) return undefined;
  const rows = entities.map((id, i) => ({
    id,
    name: report.nameOf(id),
    attributes: report.entity(id)?.attributes ?? [],
    file: files[i],
  }));
  const about =
    entities.length < entityCount
      ? `The worst ${countText(entities.length)}. incidents.jsonl names them all.`
      : 'The worst first.';
  return card(
    `${counted(entityCount, words.entity)} involved`,
    { about: entityCount > 1 && about },
    table(
      `the ${words.entities} involved`,
      rows,
      [
        { title: words.Entity, cell: ({ id }) => entityLink(report, id, dayAt(started)), by: ({ name }) => name },
        ...attributeColumns(rows),
        files.some(Boolean) && { title: 'File', cell: ({ file }) => fileText(file), wraps: true },
      ],
      { page: 12, search: rows.length > 12 ? searchText : undefined },
    ),
  );
}

export function incident(report: Report, id: string): Child {
  const found = report.data.incidents.find((one) => one.id === id);
  if (!found) return undefined;
  const { summary, severity, alerted, explanation, started, detected, resolved, observed, expected, file } = found;
  const sources = found.kind === 'distortion' ? report.hourAt(started)?.sources : undefined;
  // Two entities that have drifted apart are best seen one above the other.
  const subjects = found.entityCount === 2 ? found.entities.map((one) => ({ ...found, entities: [one] })) : [found];
  const sketches = subjects.flatMap((subject) => sketchOf(report, subject) ?? []);
  const plot = (report.data.totals.entities > 1 || sketches.length === 0) && incidentChart(report, found);
  const feedCard =
    plot && card('Across the feed', { tools: link('The whole day', 'arrivals', dateOf(dayAt(started))) }, plot);
  const dayCards = sketches.map((sketch) =>
    card(
      `${report.nameOf(sketch.entity)} on ${dateOf(sketch.day)}`,
      { tools: link(`More on ${report.nameOf(sketch.entity)}`, 'entity', sketch.entity, dateOf(sketch.day)) },
      dayCharts(report, sketch, [stretchOf(found)]),
    ),
  );
  const [lead, other] = sketches.length > 0 && isAboutValues(found) ? [dayCards, feedCard] : [feedCard, dayCards];
  return [
    heading(summary, badge(severity), note(`${stateText(found)} · ${alerted ? 'Alerted' : 'Not alerted'}`)),
    el(
      'section',
      { class: 'card' },
      el('p', { class: 'lead' }, explanation),
      facts('facts', [
        ['Started', timeText(started)],
        ['Detected', timeText(detected)],
        ['Resolved', resolved !== undefined && timeText(resolved)],
        ['Cause', found.cause],
        ['Fields', found.fields?.join(', ')],
        ['Observed', observed],
        ['Expected', expected],
        ['Came from', sources && sourcesText(report, sources)],
        ['What to do', found.advice],
        ['Look at', fileText(file)],
      ]),
    ),
    lead,
    involved(report, found),
    other,
    note('Incident ', el('code', {}, id)),
  ];
}
