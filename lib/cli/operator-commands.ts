import { type Command, Option } from 'commander';

/** Adds the commands that act on a running feed: a deployed one, or a state folder. */
export function addOperatorCommands(root: Command): void {
  const deployed = (name: string, description: string) =>
    root
      .command(name)
      .description(description)
      .option('--feed <name>', 'the deployed feed; the default is the one that ./feedwatch.yaml names');
  const command = (name: string, description: string) =>
    deployed(name, description).addOption(
      new Option('--state <dir>', 'the state of `check --state` or `watch`, in place of a deployed feed').conflicts(
        'feed',
      ),
    );

  command('status', 'show how far a feed is checked, its open incidents and its worst entities')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('./status.js')).status(options));

  for (const [name, kind, description] of [
    ['mute', 'muted', "stop a feed's alerts for a while; its findings are still recorded"],
    ['expect', 'expected', "explain a feed's violations for a while, so that they are not glitches"],
  ] as const) {
    command(name, description)
      .argument('<reason>', 'why; it is shown with the findings')
      .option('--for <duration>', 'how long, such as 90m, 2h or 3d')
      .addOption(new Option('--until <time>', "when it ends, in the feed's zone").conflicts('for'))
      .option(
        '--from <time>',
        'when it starts, such as 14:00 or "2024-07-03 13:00"; the default is the first period not yet checked',
      )
      .option('--entity <names>', 'only these ids or names, with commas between', list)
      .option('--check <names>', 'only these checks or kinds of incident, with commas between', list)
      .addOption(
        new Option('--end', 'end those with this reason now').conflicts(['for', 'until', 'from', 'entity', 'check']),
      )
      .action(async (reason, options) => (await import('./override.js')).override(kind, reason, options));
  }

  deployed('redrive', "try a deployed feed's dead letters again").action(async (options) =>
    (await import('./redrive.js')).redrive(options),
  );

  command('test-alert', "send a test alert and its all-clear to a feed's topic and destinations")
    .addOption(
      new Option('--severity <level>', 'its severity').choices(['info', 'warning', 'critical']).default('critical'),
    )
    .action(async (options) => (await import('./test-alert.js')).testAlert(options));

  command('report', "write one report on a running feed's sessions, today so far included")
    .option('--from <date>', 'the first session; the default is the same as --to')
    .option('--to <date>', 'the last session; the default is the latest')
    .option('--out <file>', 'where the report goes', 'feedwatch-report.html')
    .action(async (options) => (await import('./report.js')).report(options));
}

const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((name) => name.trim()),
];
