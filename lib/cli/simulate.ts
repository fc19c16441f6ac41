import { UserError } from '../feed/errors.js';
import type { SettingsInput } from '../feed/settings/schema.js';
import { withCommas } from '../feed/words.js';
import { isFeedWide } from '../simulate/faults.js';
import type { Written } from '../simulate/output.js';
import { type WriteOptions, writeSimulation } from '../simulate/write.js';
import { type FeedOptions, feedFrom } from './feed-options.js';

export interface SimulateCommandOptions extends WriteOptions, FeedOptions {
  from?: string;
}

async function write(options: SimulateCommandOptions): Promise<Written> {
  const { from, config, entities, calendar, timezone, detector } = options;
  if (from !== undefined)
    return (await import('../simulate/from.js')).plantInCopy(await feedFrom(options), from, options);
  if (config ?? entities) throw new UserError('--config and --entities describe the files that --from names.');
  return writeSimulation({ ...options, settings: { calendar, timezone, detector } as SettingsInput });
}

export async function simulate(options: SimulateCommandOptions): Promise<void> {
  const { paths, files, rows, faults, refused = [] } = await write(options);
  const feedWide = faults.filter(({ kind }) => isFeedWide(kind)).length;
  const reference = options.from === undefined ? ` --reference ${paths.reference}` : '';
  console.log(
    [
      `Wrote ${withCommas(rows)} bars in ${withCommas(files)} files to ${paths.bars}.`,
      `Planted ${feedWide} feed-wide faults and ${faults.length - feedWide} in single stocks: see ${paths.labels}.`,
      ...refused.map(({ file, reason }) => `WARNING: the copy lacks some or all of ${file}: ${reason}`),
      `To check them: feedwatch check ${paths.bars} --config ${paths.config}${reference}`,
    ].join('\n'),
  );
}
