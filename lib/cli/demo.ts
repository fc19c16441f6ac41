import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { counted } from '../feed/words.js';
import { checkFiles } from '../replay/check.js';
import { alertText, clockText, plainText } from '../report/alerts.js';
import { isFeedWide } from '../simulate/faults.js';
import { writeSimulation } from '../simulate/write.js';
import { checkText } from './check-text.js';
import { feedFrom } from './feed-options.js';

const FOLDER = 'demo';

/** Simulates a feed with faults, checks it, and prints the alerts that people would have been sent. */
export async function demo(): Promise<void> {
  mkdirSync(FOLDER, { recursive: true });
  const folder = mkdtempSync(join(FOLDER, 'run-'));
  const { paths, rows, faults } = await writeSimulation({ out: folder });
  const feedWide = faults.filter(({ kind }) => isFeedWide(kind)).length;
  console.log(
    `Simulated ${counted(rows, 'minute bar')} with ${counted(feedWide, 'feed-wide fault')} and ` +
      `${faults.length - feedWide} in single stocks. They are listed in ${paths.labels}.\n`,
  );
  const feed = await feedFrom({ config: paths.config });
  const out = join(folder, 'results');
  const result = await checkFiles(feed, [paths.bars], { out, reference: paths.reference });
  const gravest = result.alerts.find(({ severity }) => severity === 'critical') ?? result.alerts.at(0);
  if (gravest) {
    const message = plainText(alertText(feed, gravest)).replace(/^(?=.)/gm, '  ');
    console.log(`One alert in full, as sent for ${clockText(feed, gravest.time)}:\n\n${message}\n`);
  }
  console.log(checkText(feed, result, out));
}
