import type { Feed } from '../../feed/feed.js';
import { median } from '../../feed/lists.js';
import { factorText } from '../adaptive/ratios.js';
import { formatEntities } from '../diagnose/format-entities.js';
import type { EntityDay } from '../entity/day.js';
import type { Incident } from '../findings.js';

/** A session's amount is worth a line if it is off by this log ratio in this share of the entities. */
const NOTED = { size: Math.log(1.5), share: 0.5 };

/** The digest's lines on amounts that were off across the feed, by no more than a busy or quiet day can be. */
export function amountNotes(feed: Feed, days: readonly EntityDay[], incidents: readonly Incident[]): string[] {
  const warm = days.filter(({ warmingUp }) => !warmingUp);
  const untold = feed.fields.filter(({ name }) => !incidents.some(({ fields }) => fields?.includes(name)));
  return untold.flatMap(({ name }) => {
    const measured = warm.flatMap(({ entity, amounts }) =>
      amounts?.[name] === undefined ? [] : { entity, size: amounts[name] },
    );
    return [-1, 1].flatMap((sign) => {
      const off = measured.filter(({ size }) => sign * size >= NOTED.size);
      if (off.length === 0 || off.length < NOTED.share * measured.length) return [];
      const entities = formatEntities(
        feed,
        off.map(({ entity }) => entity),
        measured.length,
      );
      return `${factorText(Math.exp(median(off.map(({ size }) => size))))} the usual ${name} in ${entities}`;
    });
  });
}
