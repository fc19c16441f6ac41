import type { Feed } from '../../feed/feed.js';
import { counted, withCommas } from '../../feed/words.js';

/** `HAL`, `HAL and XOM`, `12 stocks`, or with the size of the feed `12 of 60 stocks`. */
export function formatEntities(feed: Feed, entities: readonly string[], live = 0): string {
  const { entity } = feed.settings.words;
  if (entities.length === 0) return 'the feed';
  if (entities.length <= 2) return entities.map((id) => feed.nameOf(id)).join(' and ');
  if (live === entities.length) return `all ${counted(live, entity)}`;
  return live > entities.length
    ? `${withCommas(entities.length)} of ${counted(live, entity)}`
    : counted(entities.length, entity);
}
