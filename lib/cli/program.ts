import { Command, Option } from 'commander';
import { wholeNumber, withFeedOptions } from './options.js';

/** Every command loads its code only when it runs, so that the others start fast. */
export function program(): Command {
  const root = new Command('feedwatch').description('A data-quality monitor for temporal streams.').exitOverride();

  withFeedOptions(root.command('check'))
    .description('check files and write the findings and a report')
    .argument('<path...>', 'files, or folders to search')
    .option('--out <dir>', 'where the results go', 'feedwatch-results')
    .option('--reference <path>', 'daily values from an independent source')
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 at this severity').choices(['info', 'warning', 'critical']),
    )
    .option('--workers <count>', 'threads to use; the default is every core', wholeNumber(1, 256))
    .action(async (paths, options) => (await import('./check.js')).check(paths, options));

  return root;
}
