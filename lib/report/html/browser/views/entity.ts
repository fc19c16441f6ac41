import { dateOf, dayOf } from '../../../../feed/time.js';
import { counted } from '../../../../feed/words.js';
import type { PageEntity } from '../../page-data.js';
import type { Sketch } from '../../sketch.js';
import { dayCharts, isDrawable } from '../charts/day.js';
import { dailyChart } from '../charts/entities.js';
import { referenceChart } from '../charts/reference.js';
import { type Child, el, go } from '../dom.js';
import { flagTable } from '../flag-table.js';
import { countText, dayAt, percentText } from '../format.js';
import { card, choice, columns, facts, heading, inspectCommand, note } from '../parts.js';
import type { Report } from '../report.js';
import { standing } from './entities.js';
import { incidentTable } from './incidents.js';

function sketchText({ data }: Report, { glitches, trGlitches, panels, flags }: Sketch): string {
  const tr =
    data.detector === 'tr'
      ? ''
      : ` TR, the fixed-percentage rule, would raise ${countText(trGlitches)} over all fields and derived series.`;
  const unlearned = panels.some(({ band }) => band) ? '' : ' Nothing was expected of its values yet.';
  const listed = flags.filter(({ explanation }) => !explanation).length;
  const sample = listed < glitches ? `, of which the ${listed} gravest are listed` : '';
  return `${counted(glitches, 'glitch')}${sample}.${tr}${unlearned}`;
}

function dayCard(report: Report, { id, name, flags }: PageEntity, date?: string) {
  const { sketches, range } = report.data;
  const own = sketches.filter((sketch) => sketch.entity === id && isDrawable(report, sketch));
  const asked = date === undefined ? Number.NaN : dayOf(date);
  const worst =
    [...own].sort((a, b) => b.glitches - a.glitches)[0]?.day ?? (flags[0] ? dayAt(flags[0].time) : range?.[1]);
  const day = Number.isInteger(asked) ? asked : worst;
  if (day === undefined) return undefined;
  const sketch = own.find((one) => one.day === day);
  const dates = [...new Set([day, ...own.map((one) => one.day)])].sort((a, b) => a - b).map(dateOf);
  const tools =
    dates.length > 1 &&
    choice(
      'Session',
      dates.map((one) => [one, one]),
      dateOf(day),
      (one) => go('entity', id, one),
    );
  const title = `The session of ${dateOf(day)}`;
  if (!sketch) {
    const about =
      'The report has room to draw only some sessions. This command draws this one, with the baseline behind each flag.';
    return card(title, { about, tools }, inspectCommand(report, name, day));
  }
  const listed = sketch.flags.length > 0 && flagTable("the session's flags", sketch.flags, true);
  return card(title, { about: sketchText(report, sketch), tools }, dayCharts(report, sketch), listed);
}

export function entity(report: Report, id: string, date?: string): Child {
  const { data, words } = report;
  const found = report.entity(id);
  if (!found) return undefined;
  const { name, attributes, records, glitches, distortion, checks, flags, compared, differing } = found;
  const incidents = data.incidents.filter(({ entities }) => entities.includes(id));
  const [received, glitched] = [dailyChart(report, found, 'records'), dailyChart(report, found, 'glitches')];
  const reference = referenceChart(report, found);
  const traits = [...(id === name ? [] : [['Id', id]]), ...attributes].map((pair) => pair.join(': '));
  return [
    heading(name, standing(found), note(traits.join(' · '))),
    el(
      'section',
      { class: 'card' },
      facts('facts', [
        [words.Records, countText(records)],
        ['Glitches', countText(glitches)],
        ['SD(S)', percentText(distortion)],
        ['Rank, worst first', `${countText(data.entities.indexOf(found) + 1)} of ${countText(data.totals.entities)}`],
        [
          `Daily ${data.reference?.field} against the reference`,
          compared > 0 && `Differs on ${countText(differing)} of ${counted(compared, 'day')}`,
        ],
        ['By check', checks.map(([check, count]) => `${countText(count)} ${check}`).join(', ')],
      ]),
    ),
    dayCard(report, found, date),
    received
      ? card('Session by session', {}, columns(received, glitched))
      : note('The report had no room for its daily counts. The page that feedwatch inspect writes has them.'),
    incidents.length > 0 && card('Incidents', {}, incidentTable(report, `incidents of ${name}`, incidents, 6)),
    reference && card('Against the reference', {}, reference),
    flags.length > 0 &&
      card(
        'Gravest flags',
        { about: 'A sample, from every check. glitches.csv and explained.csv have them all.' },
        flagTable('the gravest flags', flags),
      ),
  ];
}
