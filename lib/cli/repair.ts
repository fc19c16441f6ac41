import { UserError } from '../feed/errors.js';
import { Feed } from '../feed/feed.js';
import { resolveSettings } from '../feed/settings/resolve.js';
import { withCommas } from '../feed/words.js';
import { type RepairPaths, type RepairSummary, repairFiles } from '../repair/repair.js';
import { type FeedOptions, feedFrom } from './feed-options.js';
import { progressBar } from './progress.js';

export interface RepairCommandOptions extends FeedOptions {
  out: string;
  correct?: boolean;
  /** Each is `check=policy`. */
  policy?: string[];
  limit?: number;
  workers?: number;
}

const percent = (value: number): string => `${value.toFixed(3)}%`;

function withOptions({ settings, table }: Feed, { policy = [], limit }: RepairCommandOptions): Feed {
  const policies = policy.map((text) => {
    const [, check, chosen] = /^(.+)=(\w+)$/.exec(text) ?? [];
    if (!check) throw new UserError(`Write --policy as CHECK=POLICY, such as gap=fill, not "${text}".`);
    return [check, chosen];
  });
  const given = { policies: Object.fromEntries(policies), limitPercent: limit };
  const { repair } = resolveSettings({ repair: settings.repair }, { repair: given });
  return new Feed({ ...settings, repair }, table);
}

function repairText({ settings, fields }: Feed, summary: RepairSummary, paths: RepairPaths): string {
  const { rowsIn, rowsOut, removed, added, altered, flagged } = summary;
  const [field, caused] = Object.entries(summary.distortionCaused).sort((a, b) => b[1] - a[1])[0] ?? ['', 0];
  const { limitPercent } = settings.repair;
  return [
    `${withCommas(rowsIn)} rows in, ${withCommas(rowsOut)} out: ${withCommas(removed)} removed, ${withCommas(added)} added, ` +
      `${withCommas(altered)} altered, ${withCommas(flagged)} flagged.`,
    '',
    ...summary.log.map(
      (tally) => `${withCommas(tally.count).padStart(11)}  ${tally.policy.padEnd(11)}  ${tally.check}`,
    ),
    '',
    `Distortion (glitches as a share of rows): ${percent(summary.distortionBefore)} before, ` +
      `${percent(summary.distortionAfter)} after.`,
    `Distortion caused by the cleaning: ${percent(caused)}${caused > 0 ? `, in ${field} at worst` : ''}.`,
    ...(summary.overLimit
      ? [`WARNING: that is over the limit of ${limitPercent}%. Read the log before you use the copy.`]
      : []),
    ...summary.unusedPolicies.map((check) => `The policy for "${check}" met no glitch of that name.`),
    ...summary.refused.map(({ file, reason }) => `WARNING: the copy lacks some or all of ${file}: ${reason}`),
    '',
    `Cleaned copy: ${paths.data} (the entity, the time, ${fields.map(({ name }) => name).join(', ')}; no other column)`,
    `Log of changes: ${paths.log}`,
  ].join('\n');
}

export async function repair(inputs: string[], options: RepairCommandOptions): Promise<void> {
  const feed = withOptions(await feedFrom(options), options);
  const bar = progressBar('Repairing');
  const { summary, paths } = await repairFiles(feed, inputs, { ...options, onProgress: bar.update }).finally(bar.clear);
  console.log(repairText(feed, summary, paths));
}
