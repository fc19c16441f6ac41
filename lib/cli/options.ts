import { type Command, InvalidArgumentError, Option } from 'commander';

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };

/** Adds the options that `feedFrom` takes. */
export const withFeedOptions = (command: Command): Command =>
  command
    .option('--config <file>', 'settings, in YAML; without them the feed is minute bars on the nyse calendar')
    .addOption(new Option('--detector <name>', 'the default is adaptive').choices(['adaptive', 'fit', 'tr']))
    .addOption(new Option('--calendar <name>', 'when the feed is open').choices(['nyse', 'weekdays', 'always']))
    .option('--timezone <zone>', "the feed's IANA time zone, such as Asia/Kolkata")
    .option('--entities <table>', 'a CSV file of ids, names and attributes');
