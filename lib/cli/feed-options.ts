import { readFileSync } from 'node:fs';
import { messageOf, UserError } from '../feed/errors.js';
import { Feed } from '../feed/feed.js';
import { resolveSettings } from '../feed/settings/resolve.js';
import { readEntityTable } from '../read/entity-table.js';

/** The options of every command that reads a feed. Each overrides the settings file. */
export interface FeedOptions {
  config?: string;
  detector?: string;
  calendar?: string;
  timezone?: string;
  entities?: string;
}

function readTable(path: string) {
  try {
    return readEntityTable(path, readFileSync(path));
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`Cannot read the entity table: ${messageOf(error)}`);
  }
}

/** `stored` takes the place of a settings file. */
export async function feedFrom(
  { config, detector, calendar, timezone, entities }: FeedOptions,
  stored?: Pick<Feed, 'settings' | 'table'>,
): Promise<Feed> {
  const overrides = { detector, calendar, timezone, entities };
  if (stored && Object.values(overrides).every((value) => value === undefined))
    return new Feed(stored.settings, stored.table);
  const settings = config
    ? (await import('../feed/settings/load.js')).loadSettings(config, overrides)
    : resolveSettings(stored?.settings, overrides);
  if (stored && !entities) return new Feed(settings, stored.table);
  return new Feed(settings, settings.entities ? readTable(settings.entities) : []);
}
