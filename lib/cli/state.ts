import { StateFolder } from '../adapters/local/state-folder.js';
import { Feed } from '../feed/feed.js';
import { type FeedOptions, feedFrom } from './feed-options.js';

/** Runs a command that moves a state on. Without any option that describes the feed, the state's own settings hold. */
export async function withState<T>(
  path: string,
  options: FeedOptions,
  command: (feed: Feed, folder: StateFolder) => Promise<T>,
): Promise<T> {
  const { config, detector, calendar, timezone, entities } = options;
  const given =
    (config ?? detector ?? calendar ?? timezone ?? entities) === undefined ? undefined : await feedFrom(options);
  const folder = StateFolder.claim(path);
  try {
    const setup = given ? undefined : await folder.readSetup();
    return await command(given ?? (setup ? new Feed(setup.settings, setup.table) : await feedFrom({})), folder);
  } finally {
    folder.release();
  }
}
