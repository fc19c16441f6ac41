import { sum } from '../../../../feed/lists.js';
import { counted } from '../../../../feed/words.js';
import { isOfOnePeriod } from '../../flags.js';
import type { PageEntity } from '../../page-data.js';
import { agreementChart, referenceChart } from '../charts/reference.js';
import { type Child, go } from '../dom.js';
import { countText, percentText } from '../format.js';
import { card, choice, columns, entityLink, heading, note } from '../parts.js';
import type { Report } from '../report.js';
import { table } from '../table.js';
import { searchText } from './entities.js';

const glitchesOf = ({ checks }: PageEntity): number =>
  sum(checks.map(([check, count]) => (isOfOnePeriod({ check }) ? 0 : count)));

export function reference(report: Report, id?: string): Child {
  const { data, words } = report;
  const compared = data.entities
    .filter((entity) => entity.compared > 0)
    .sort((a, b) => b.differing - a.differing || glitchesOf(b) - glitchesOf(a));
  if (compared.length === 0 || !data.reference) {
    const how =
      'To cross-check each day against an independent source, give one with --reference, or with referencePrefix in a deployed stack.';
    return [heading('Reference'), card('Nothing was compared', { about: how })];
  }
  const { field, tolerance } = data.reference;
  const drawn = compared.filter((entity) => entity.reference);
  const chosen = drawn.find((entity) => entity.id === id) ?? drawn.at(0);
  const agreeing = compared.filter(({ differing }) => differing === 0).length;
  const options = drawn.map((entity): [string, string] => [entity.id, entity.name]);
  return [
    heading('Reference', note(`Each day's ${field} against an independent source, within ${percentText(tolerance)}.`)),
    columns(
      card(
        `Across ${words.entities}`,
        { about: `${countText(agreeing)} of ${counted(compared.length, words.entity)} agree on every day.` },
        agreementChart(report, compared),
      ),
      chosen &&
        card(
          chosen.name,
          {
            about: `Differs on ${countText(chosen.differing)} of ${counted(chosen.compared, 'day')}.`,
            tools: choice(words.Entity, options, chosen.id, (one) => go('reference', one)),
          },
          referenceChart(report, chosen),
        ),
    ),
    card(
      'Days that differ',
      { about: 'A steady ratio, such as an adjustment for a split, differs here every day but counts as one glitch.' },
      table(
        `${words.entities} compared`,
        compared,
        [
          { title: words.Entity, cell: (entity) => entityLink(report, entity.id), by: ({ name }) => name },
          {
            title: 'Days that differ',
            cell: ({ differing }) => countText(differing),
            by: ({ differing }) => differing,
            numeric: true,
          },
          {
            title: 'Glitches, in any field',
            cell: (entity) => countText(glitchesOf(entity)),
            by: glitchesOf,
            numeric: true,
          },
          {
            title: 'Days compared',
            cell: (entity) => countText(entity.compared),
            by: (entity) => entity.compared,
            numeric: true,
          },
        ],
        { page: 10, search: searchText },
      ),
    ),
  ];
}
