import { isAtLeast, type Severity } from '../engine/findings.js';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import type { StateCheckResult } from '../local/check-state.js';
import { type CheckOptions, checkFiles } from '../replay/check.js';
import type { CheckResult } from '../replay/results.js';
import { buckets } from './buckets.js';
import { checkText } from './check-text.js';
import { type FeedOptions, feedFrom } from './feed-options.js';
import { progressBar } from './progress.js';

export interface CheckCommandOptions extends FeedOptions {
  out: string;
  reference?: string;
  until?: string;
  failOn?: Severity;
  workers?: number;
  state?: string;
}

/** Any glitch reaches `info`. The higher severities take an incident that alerts. */
const reaches = ({ summary, failing }: StateCheckResult, floor: Severity): boolean =>
  (floor === 'info' && summary.glitches > 0) || failing.some((one) => one.alerted && isAtLeast(one.severity, floor));

function whyNothing({ summary }: CheckResult): string {
  if (summary.refused.length > 0) return `${summary.refused[0].file}: ${summary.refused[0].reason}`;
  if (summary.outOfSession > 0) return 'the rows are out of session. Check `calendar` and `timezone`.';
  return summary.rejected > 0 ? 'no row could be read. glitches.csv says why.' : 'the files hold no rows.';
}

async function run(paths: string[], options: CheckCommandOptions & CheckOptions): Promise<[Feed, StateCheckResult]> {
  if (options.state === undefined) {
    const feed = await feedFrom(options);
    const result = await checkFiles(feed, paths, options);
    return [feed, { ...result, failing: result.incidents }];
  }
  const [{ withState }, { checkWithState }] = await Promise.all([
    import('./state.js'),
    import('../local/check-state.js'),
  ]);
  return withState(options.state, options, async (feed, folder) => [
    feed,
    await checkWithState(feed, folder, paths, options),
  ]);
}

export async function check(paths: string[], options: CheckCommandOptions): Promise<void> {
  const bar = progressBar('Checking');
  const [feed, result] = await run(paths, { ...options, buckets, onProgress: bar.update }).finally(bar.clear);
  if (result.isRepeat)
    console.log('Nothing is new since the last run. These are its results, under the settings that it had.');
  console.log(checkText(feed, result, options.out));
  if (!result.hasHistory && result.summary.accepted === 0)
    throw new UserError(`Nothing was checked: ${whyNothing(result)}`);
  if (options.failOn && reaches(result, options.failOn)) process.exitCode = 1;
}
