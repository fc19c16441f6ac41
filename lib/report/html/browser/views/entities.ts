import { counted } from '../../../../feed/words.js';
import type { PageEntity } from '../../page-data.js';
import { rankingChart } from '../charts/entities.js';
import type { Child } from '../dom.js';
import { countText, percentText } from '../format.js';
import { badge, card, entityLink, heading, note } from '../parts.js';
import type { Report } from '../report.js';
import { type Column, table } from '../table.js';

type Named = Pick<PageEntity, 'id' | 'name' | 'attributes'>;

const ATTRIBUTES_SHOWN = 3;

export const searchText = ({ id, name, attributes }: Named): string =>
  [id, name, ...attributes.map(([, value]) => value)].join(' ');

/** The id, where names differ from it, and the first columns of the entity table. */
export function attributeColumns<Row extends Named>(rows: readonly Row[]): Column<Row>[] {
  const titles = rows.find(({ attributes }) => attributes.length > 0)?.attributes.slice(0, ATTRIBUTES_SHOWN) ?? [];
  const texts = titles.map(([title], i) => ({ title, cell: (row: Row) => row.attributes[i]?.[1] ?? '' }));
  const ids = rows.some(({ id, name }) => id !== name) ? [{ title: 'Id', cell: ({ id }: Row) => id }] : [];
  return [...ids, ...texts].map((column) => ({ ...column, by: column.cell }));
}

export const standing = ({ suspect, warmingUp }: PageEntity): Child =>
  suspect ? badge('warning', 'Suspect') : warmingUp && badge('unknown', 'Warming up');

export function entities(report: Report): Child {
  const { data, words } = report;
  const { totals } = data;
  const ranking = rankingChart(report);
  const about = `SD(S) is glitches per ${words.record}. ${data.elbow ? `A suspect lies above the curve's elbow, by more than chance allows.` : 'A suspect lies above the limit in the settings.'}`;
  return [
    heading(
      words.Entities,
      note(`${counted(totals.entities, words.entity)}, of which ${countText(totals.suspects)} suspect.`),
    ),
    ranking && card('Ranked by distortion', { about }, ranking),
    data.entities.length > 0 &&
      card(
        `Every ${words.entity}`,
        {},
        table(
          words.entities,
          data.entities,
          [
            { title: words.Entity, cell: ({ id }) => entityLink(report, id), by: ({ name }) => name },
            { title: 'Standing', cell: standing, by: ({ suspect, warmingUp }) => (suspect ? 0 : warmingUp ? 1 : 2) },
            {
              title: 'SD(S)',
              cell: ({ distortion }) => percentText(distortion),
              by: ({ distortion }) => distortion ?? -1,
              numeric: true,
            },
            {
              title: 'Glitches',
              cell: ({ glitches }) => countText(glitches),
              by: ({ glitches }) => glitches,
              numeric: true,
            },
            {
              title: words.Records,
              cell: ({ records }) => countText(records),
              by: ({ records }) => records,
              numeric: true,
            },
            { title: 'Mostly', cell: ({ checks }) => checks[0]?.[0], by: ({ checks }) => checks[0]?.[0] ?? '' },
            ...attributeColumns(data.entities),
          ],
          { search: searchText },
        ),
      ),
  ];
}
