import { Command, Option } from 'commander';
import { addOperatorCommands } from './operator-commands.js';
import { wholeNumber, withFeedOptions } from './options.js';

/** Every command loads its code only when it runs, so that the others start fast. */
export function program(): Command {
  const root = new Command('feedwatch').description('A data-quality monitor for temporal streams.').exitOverride();
  root.hook('preAction', async () => (await import('./compiler.js')).tuneCompiler());

  withFeedOptions(root.command('check'))
    .description('check files and write the findings and a report')
    .argument('<path...>', 'files, folders, s3:// prefixes, or - for standard input')
    .option('--state <dir>', 'carry on from the state in this folder, read only what is new, and send alerts')
    .option('--out <dir>', 'where the results go', 'feedwatch-results')
    .option('--reference <path>', 'daily values from an independent source')
    .option('--until <when>', 'data is due up to this date, time, or now; the default is the last close')
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 at this severity').choices(['info', 'warning', 'critical']),
    )
    .option('--workers <count>', 'threads to use; the default is every core', wholeNumber(1, 256))
    .action(async (paths, options) => (await import('./check.js')).check(paths, options));

  withFeedOptions(root.command('watch'))
    .description('watch for files on the real clock, and send alerts')
    .argument('<path...>', 'files, folders or s3:// prefixes')
    .requiredOption('--state <dir>', 'where it keeps what it has learned')
    .option('--out <dir>', "where the results go; the default is results/ in the state's folder")
    .option('--reference <path>', 'daily values from an independent source')
    .option('--workers <count>', 'threads to learn from history with; the default is every core', wholeNumber(1, 256))
    .action(async (paths, options) => (await import('./watch.js')).watch(paths, options));

  withFeedOptions(root.command('inspect'))
    .description("show one entity's day, with the baseline behind each flag")
    .argument('<entity>', 'its name or id')
    .argument('[path...]', 'files or folders; the default is those of the check in --out, with its settings')
    .requiredOption('--date <date>', 'the session, such as 2024-03-18')
    .option('--out <dir>', "where the check's results are, and where the page goes", 'feedwatch-results')
    .option('--reference <path>', 'daily values from an independent source')
    .action(async (entity, paths, options) => (await import('./inspect.js')).inspect(entity, paths, options));

  root
    .command('init')
    .description('learn settings from sample files, and write them with their evidence')
    .argument('<path...>', 'files, folders, s3:// prefixes, or - for standard input')
    .option('--out <file>', 'where the settings go; - prints them', 'feedwatch.yaml')
    .option('--force', 'replace the file if it exists')
    .option('--timezone <zone>', "the feed's IANA time zone, where the sample does not show it")
    .option('--input <keys>', 'keys of `input` that the sample leaves open, such as "dateOrder: day-first"')
    .action(async (paths, options) => (await import('./init.js')).init(paths, options));

  withFeedOptions(root.command('repair'))
    .description('write a cleaned copy of files, and a log of every change')
    .argument('<path...>', 'files, or folders to search')
    .requiredOption('--out <dir>', 'where the copy and the log go')
    .option('--correct', 'also rescale wrong units, pull in bad ticks, and keep the last of restated rows')
    .option('--policy <check=policy>', 'such as gap=fill; may be repeated', (one, all: string[] = []) => [...all, one])
    .option('--limit <percent>', 'warn if the cleaning causes more distortion; the default is 1', Number)
    .option('--workers <count>', 'threads to use; the default is every core', wholeNumber(1, 256))
    .action(async (paths, options) => (await import('./repair.js')).repair(paths, options));

  withFeedOptions(root.command('simulate'))
    .description('write minute bars with labelled faults, invented or in a copy of real ones')
    .option('--out <dir>', 'where the bars and labels go', 'feedwatch-simulation')
    .option('--seed <number>', 'the default is 1', wholeNumber(0, 2 ** 31))
    .option('--stocks <count>', 'the default is 60', wholeNumber(1, 10_000))
    .option('--sessions <count>', 'the default is 15', wholeNumber(1, 2500))
    .option('--start <date>', 'the first session; the default is 2024-03-04')
    .option('--warm-up <sessions>', 'sessions without a fault at the start; the default is 10', wholeNumber(0, 2500))
    .option('--stock-faults <count>', 'faults in single stocks', wholeNumber(0, 100_000))
    .option('--feed-faults <count>', 'feed-wide faults, one a session at most', wholeNumber(0, 2500))
    .addOption(new Option('--layout <name>', 'what each file holds').choices(['stock', 'day', 'minute']))
    .option('--subtle', 'make the faults short and small')
    .option('--gzip', 'compress the files')
    .addOption(new Option('--from <path>', 'real bars to copy').conflicts(['stocks', 'sessions', 'start', 'layout']))
    .action(async (options) => (await import('./simulate.js')).simulate(options));

  root
    .command('demo')
    .description('simulate a feed with faults in ./demo, check it, and print the alerts')
    .option('--live', 'write a feed into a folder as `feedwatch watch` watches it, with one fault')
    .action(async ({ live }) =>
      live ? (await import('./demo-live.js')).demoLive() : (await import('./demo.js')).demo(),
    );

  addOperatorCommands(root);

  root
    .command('backfill')
    .description('learn from history and load a deployed feed, alerting no one')
    .argument('<path...>', 'files, folders or s3:// prefixes')
    .option('--feed <name>', 'the default is the name in ./feedwatch.yaml')
    .option('--workers <count>', 'threads to read with; the default is every core', wholeNumber(1, 256))
    .action(async (paths, options) => (await import('./backfill.js')).backfill(paths, options));

  return root;
}
