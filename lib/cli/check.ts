import { isAtLeast, type Severity } from '../engine/findings.js';
import { UserError } from '../feed/errors.js';
import { type CheckResult, checkFiles } from '../replay/check.js';
import { checkText } from './check-text.js';
import { type FeedOptions, feedFrom } from './feed-options.js';
import { progressBar } from './progress.js';

export interface CheckCommandOptions extends FeedOptions {
  out: string;
  reference?: string;
  until?: string;
  failOn?: Severity;
  workers?: number;
}

/** Any glitch reaches `info`. The higher severities take an incident that alerts. */
const reaches = ({ summary, incidents }: CheckResult, floor: Severity): boolean =>
  (floor === 'info' && summary.glitches > 0) || incidents.some((one) => one.alerted && isAtLeast(one.severity, floor));

function whyNothing({ summary }: CheckResult): string {
  if (summary.refused.length > 0) return `${summary.refused[0].file}: ${summary.refused[0].reason}`;
  if (summary.outOfSession > 0) return 'the rows are out of session. Check `calendar` and `timezone`.';
  return summary.rejected > 0 ? 'no row could be read. glitches.csv says why.' : 'the files hold no rows.';
}

export async function check(paths: string[], options: CheckCommandOptions): Promise<void> {
  const feed = await feedFrom(options);
  const bar = progressBar('Checking');
  const result = await checkFiles(feed, paths, { ...options, onProgress: bar.update }).finally(bar.clear);
  console.log(checkText(feed, result, options.out));
  if (result.summary.accepted === 0) throw new UserError(`Nothing was checked: ${whyNothing(result)}`);
  if (options.failOn && reaches(result, options.failOn)) process.exitCode = 1;
}
