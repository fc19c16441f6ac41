import { historyFiles } from '../adapters/aws/history.js';
import { warmUpOf } from '../engine/adaptive/tuning.js';
import { counted } from '../feed/words.js';
import { withSources } from '../read/sources.js';
import { oneLine } from '../report/alerts.js';
import { backfill as runBackfill } from '../runtime/history/backfill.js';
import { buckets } from './buckets.js';
import { type DeployedOptions, onDeployment } from './deployed.js';
import { progressBar } from './progress.js';

const REFUSALS_SHOWN = 10;

export async function backfill(paths: string[], options: DeployedOptions & { workers?: number }): Promise<void> {
  await onDeployment(options, async ({ cloud }) => {
    const { words } = cloud.feed.settings;
    const warmUp = warmUpOf(cloud.feed);
    const bar = progressBar('Learning');
    const learning = { workers: options.workers, onProgress: bar.update };
    const result = await withSources(buckets, async (sources) =>
      runBackfill(cloud, await historyFiles(cloud, sources, paths), learning),
    ).finally(bar.clear);
    const { revised, refused, sessions, entities, atOnce } = result;
    const lines = [
      `Learned ${counted(entities, words.entity)} from ${counted(sessions, 'session')}.`,
      `Wrote the results for ${revised[0]} to ${revised.at(-1)} to s3://${cloud.resources.resultsBucket}.`,
      atOnce ? 'It takes effect with the next period.' : 'It takes effect when the present session has closed.',
      sessions < warmUp && `Learned checks start after ${counted(warmUp - sessions, 'more session')}.`,
      ...refused.slice(0, REFUSALS_SHOWN).map(({ file, reason }) => oneLine(`Could not use ${file}: ${reason}.`)),
      refused.length > REFUSALS_SHOWN && `Could not use ${counted(refused.length - REFUSALS_SHOWN, 'more file')}.`,
    ];
    console.log(lines.filter(Boolean).join('\n'));
  });
}
