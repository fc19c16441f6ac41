import { StateFolder } from '../adapters/local/state-folder.js';
import type { Feed } from '../feed/feed.js';
import { type FeedOptions, feedFrom } from './feed-options.js';

/** Runs a command that moves a state on. Without `--config`, the state's own settings hold under the other options. */
export async function withState<T>(
  path: string,
  options: FeedOptions,
  command: (feed: Feed, folder: StateFolder) => Promise<T>,
): Promise<T> {
  const folder = StateFolder.claim(path);
  try {
    return await command(await feedFrom(options, options.config ? undefined : await folder.readSetup()), folder);
  } finally {
    folder.release();
  }
}
