import { dateOf, HOUR } from '../../../../feed/time.js';
import { counted } from '../../../../feed/words.js';
import { BASELINE_SESSIONS, boxesChart } from '../charts/boxes.js';
import { arrivalKind, stretchOf } from '../charts/incident.js';
import { periodsChart, STRETCHES, type Stretch } from '../charts/periods.js';
import { type Child, go, link } from '../dom.js';
import { dayAt, spanText, timeText } from '../format.js';
import { card, choice, heading, note } from '../parts.js';
import type { Report } from '../report.js';
import { table } from '../table.js';

type Marked = Stretch & { what: string; incident?: string };

/** One entity's silence does not show in the feed's count, unless the feed is this small. */
const SMALL_FEED = 20;

function lateRuns(report: Report): Marked[] {
  const runs: (Marked & { count: number })[] = [];
  for (const session of report.data.sessions) {
    for (const [p, count] of session.series.late?.entries() ?? []) {
      if (!count) continue;
      const from = report.timeOf(session, p);
      if (runs.at(-1)?.to !== from) runs.push({ kind: 'late', from, to: from, count: 0, what: '' });
      const run = runs[runs.length - 1];
      run.to = from + report.data.period;
      run.count += count;
      run.what = `${counted(run.count, report.words.record)} came late`;
    }
  }
  return runs;
}

/** The stretches in which records were missing, came late, or came at another rate or time than usual. */
function markedStretches(report: Report): Marked[] {
  const { incidents, hours, totals, period } = report.data;
  const ofIncidents = incidents.flatMap((incident): Marked[] => {
    const kind = arrivalKind(incident);
    const slight = incident.kind === 'silent' && incident.entityCount * SMALL_FEED < totals.entities;
    return kind && !slight ? [{ ...stretchOf(incident, kind), what: incident.summary, incident: incident.id }] : [];
  });
  const ofHours = hours
    .filter(({ rate }) => rate[4])
    .map(({ time, rate: [observed, expected] }): Marked => {
      const what = `${Number(observed) < Number(expected) ? 'Fewer' : 'More'} ${report.words.entities} than usual reported`;
      return { kind: 'shifted', from: time, to: time + Math.max(HOUR, period), what };
    });
  const unclaimed = ({ from, to }: Marked) => !ofIncidents.some((one) => one.from < to && one.to > from);
  return [...ofIncidents, ...ofHours.filter(unclaimed), ...lateRuns(report)].sort((a, b) => a.from - b.from);
}

export const arrivalsChart = (report: Report) =>
  periodsChart(report, 'arrivals', {
    range: [0, report.data.sessions.length],
    stretches: markedStretches(report),
    pick: ({ from }) => go('arrivals', dateOf(dayAt(from))),
  });

export function arrivals(report: Report, date?: string): Child {
  const { data, words } = report;
  const title = heading('Arrivals', note(`How many ${words.entities} reported in each ${words.period}.`));
  if (data.sessions.length === 0) return [title, note('No session was scored.')];
  const stretches = markedStretches(report);
  const dates = data.sessions.map(({ day }) => dateOf(day));
  const worst = data.incidents.find((incident) => incident.alerted && arrivalKind(incident));
  const wanted = dates.indexOf(date ?? (worst ? dateOf(dayAt(worst.started)) : ''));
  const place = wanted < 0 ? dates.length - 1 : wanted;
  const { day, series } = data.sessions[place];
  const own = stretches.filter(({ from, to }) => dayAt(from) <= day && dayAt(to - 1) >= day);
  const before = Math.min(place, BASELINE_SESSIONS);
  const baseline =
    before > 0
      ? `The boxes are of the ${counted(before, 'session')} before, without their feed-wide faults.`
      : 'The report holds no earlier session to draw boxes from.';
  const whole = dates.length > 1 && card('Every session', {}, arrivalsChart(report));
  const oneDay = card(
    `The session of ${dates[place]}`,
    {
      about: baseline,
      tools: choice(
        'Session',
        dates.map((one) => [one, one]),
        dates[place],
        (one) => go('arrivals', one),
      ),
    },
    series.arrivals.length > 1 &&
      periodsChart(report, 'arrivals', { range: [place, place + 1], stretches: own, height: 220 }),
    series.arrivals.some((count) => count !== null) && boxesChart(report, place),
  );
  return [
    title,
    whole,
    oneDay,
    stretches.length > 0 &&
      card(
        'Marked stretches',
        {},
        table(
          'marked stretches',
          stretches,
          [
            {
              title: 'When',
              cell: ({ from, to }) =>
                link(
                  to === Number.MAX_SAFE_INTEGER ? `From ${timeText(from)}` : spanText(from, to),
                  'arrivals',
                  dateOf(dayAt(from)),
                ),
              by: ({ from }) => from,
            },
            { title: 'Kind', cell: ({ kind }) => STRETCHES[kind].text, by: ({ kind }) => kind },
            {
              title: 'What happened',
              cell: ({ what, incident }) => (incident ? link(what, 'incident', incident) : what),
              wraps: true,
            },
          ],
          { page: 10 },
        ),
      ),
  ];
}
