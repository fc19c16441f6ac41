import type { Feed } from '../../feed/feed.js';
import { counted } from '../../feed/words.js';

/** `HAL`, `HAL and XOM`, or `12 stocks`. */
export function formatEntities(feed: Feed, entities: readonly string[]): string {
  const named = entities.length > 0 && entities.length <= 2;
  return named
    ? entities.map((id) => feed.nameOf(id)).join(' and ')
    : counted(entities.length, feed.settings.words.entity);
}
