import { watchFiles } from '../local/watch.js';
import { type AlertJson, oneLine, plainText } from '../report/alerts.js';
import { buckets } from './buckets.js';
import type { FeedOptions } from './feed-options.js';
import { withState } from './state.js';

export interface WatchCommandOptions extends FeedOptions {
  state: string;
  out?: string;
  reference?: string;
  workers?: number;
}

/** Aborts on the first Ctrl-C or SIGTERM. A second one ends the process at once, which loses nothing either. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort());
  return stop.signal;
}

export const printMessage = (message: AlertJson): void =>
  console.log(`\n${message.time}  ${plainText(message).replace(/\n(?=.)/g, '\n  ')}`);

export const watch = (paths: string[], options: WatchCommandOptions): Promise<void> =>
  withState(options.state, options, (feed, folder) =>
    watchFiles(feed, folder, paths, {
      ...options,
      buckets,
      signal: stopSignal(),
      onMessage: printMessage,
      onNews: (text) => console.log(oneLine(text)),
    }),
  );
