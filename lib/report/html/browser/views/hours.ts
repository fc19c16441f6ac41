import { DAY, dateOf } from '../../../../feed/time.js';
import type { PageHour } from '../../page-data.js';
import { againstChart, hoursChart, type MeasureName, readingOf, unitOf } from '../charts/hours.js';
import { type Child, el, go, link } from '../dom.js';
import { clockText, countText, dayAt, percentText, rangeText, roughText, timeText } from '../format.js';
import { card, choice, entityLink, heading, listed, note } from '../parts.js';
import type { Report } from '../report.js';
import { table } from '../table.js';

const TITLES = { rate: 'Arrival rate', distortion: 'Distortion, SD(t)' };
const MEASURES = ['rate', 'distortion'] as const;

/** The fields and entities that an hour's distance came from. */
export function sourcesText(report: Report, { fields, entities }: NonNullable<PageHour['sources']>): Child {
  return [
    el('div', {}, listed(fields.map(([name, share]) => `${name} ${percentText(share)}`))),
    el('div', {}, listed(entities.map(([id, share]) => [entityLink(report, id), ` ${percentText(share)}`]))),
  ];
}

function unusualHours(report: Report, hours: PageHour[]) {
  const rows = hours.flatMap((hour) =>
    MEASURES.filter((name) => hour[name][4]).map((name) => ({ name, hour, ...readingOf(report, hour, name) })),
  );
  if (rows.length === 0) return undefined;
  return card(
    'Unusual hours',
    {},
    table(
      'unusual hours',
      rows,
      [
        {
          title: 'Hour',
          cell: ({ time }) => link(timeText(time), 'arrivals', dateOf(dayAt(time))),
          by: ({ time }) => time,
        },
        { title: 'Measure', cell: ({ name }) => unitOf(report, name).label, by: ({ name }) => name },
        {
          title: 'Observed',
          cell: ({ observed }) => roughText(observed),
          by: ({ observed }) => observed ?? 0,
          numeric: true,
        },
        { title: 'Expected range', cell: ({ low, high }) => rangeText(low, high, roughText), numeric: true },
        {
          title: 'Glitches of Type 1 / 2 / 3 / 4',
          cell: ({ hour }) => hour.glitches.map(countText).join(' / '),
          numeric: true,
        },
        rows.some(({ hour }) => hour.sources) && {
          title: 'Came from',
          cell: ({ name, hour: { sources } }) => name === 'distortion' && sources && sourcesText(report, sources),
          wraps: true,
        },
      ],
      { page: 12 },
    ),
  );
}

export function hours(report: Report, clock = ''): Child {
  const { data } = report;
  const clocks = [...new Set(data.hours.map(({ time }) => clockText(time % DAY)))].sort();
  const shown = clocks.includes(clock) ? data.hours.filter(({ time }) => clockText(time) === clock) : data.hours;
  const options = clocks.map((one): [string, string] => [one, one]);
  const filter =
    clocks.length > 1 && choice('Hour of day', [['', 'All'], ...options], clock, (one) => go('hours', one));
  const measure = (name: MeasureName) =>
    card(
      TITLES[name],
      {},
      el(
        'div',
        { class: 'columns lopsided' },
        hoursChart(report, shown, name, [0, data.sessions.length]),
        againstChart(report, shown, name),
      ),
    );
  return [
    heading('Hours', note('Each hour against what the same hour was like before.'), filter),
    shown.length > 0 ? [MEASURES.map(measure), unusualHours(report, shown)] : note('No hour has ended yet.'),
  ];
}
