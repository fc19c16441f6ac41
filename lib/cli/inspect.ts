import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Violation } from '../engine/findings.js';
import { messageOf, UserError } from '../feed/errors.js';
import { Feed } from '../feed/feed.js';
import { date as dateSchema } from '../feed/settings/scalars.js';
import { settingsSchema } from '../feed/settings/schema.js';
import { dayOf } from '../feed/time.js';
import { counted, plural, withCommas } from '../feed/words.js';
import { lastInputs } from '../replay/inputs.js';
import { type Inspection, inspectFiles } from '../replay/inspect.js';
import { clockText, oneLine } from '../report/alerts.js';
import { rounded } from '../report/numbers.js';
import { buckets } from './buckets.js';
import { type FeedOptions, feedFrom } from './feed-options.js';

export interface InspectCommandOptions extends FeedOptions {
  date: string;
  out: string;
  reference?: string;
}

const LONGEST_NAME = 60;

/** The files and settings on the command line or, with no files named, those of the check whose results are in `out`. */
async function sourceOf(paths: string[], { date: _, out, ...given }: InspectCommandOptions) {
  if (paths.length > 0) return { feed: await feedFrom(given), paths, reference: given.reference, until: undefined };
  const [option] = Object.keys(given);
  if (option) throw new UserError(`--${option} needs the files to be named too. Without them, the last check's hold.`);
  const inputs = lastInputs(out);
  const settings = settingsSchema.safeParse(inputs.settings).data;
  if (!settings)
    throw new UserError(`The settings in ${join(out, 'summary.json')} are not valid. Run the check again.`);
  if (inputs.paths.includes('-'))
    throw new UserError('That check read standard input. Name files that hold the same rows.');
  if (inputs.hasState)
    console.log(
      `This replays ${inputs.paths.join(', ')} without the state. If that is not the whole history, name the files that are.`,
    );
  process.chdir(inputs.folder);
  const { table } = await feedFrom({ entities: settings.entities });
  return { ...inputs, feed: new Feed(settings, table) };
}

function violationLines(feed: Feed, violation: Violation): string[] {
  const { time, check, field, observed, expected, low, high, score, detail, explanation, file, line } = violation;
  const number = (value: number | undefined) => rounded(value, 6) ?? 'any';
  const baseline = [
    observed !== undefined && `observed ${observed}`,
    expected !== undefined && `expected ${number(expected)}`,
    (low ?? high) !== undefined && `range ${number(low)} to ${number(high)}`,
    score === undefined ? 'a hard rule' : `score ${rounded(score, 3)}`,
  ];
  const under = [
    baseline.filter(Boolean).join(', '),
    explanation && `explained: ${explanation}`,
    file && `${file}${line ? `:${line}` : ''}`,
  ];
  return [
    `  ${clockText(feed, time).slice(11)}  ${check}${field && ` in ${field}`}${detail ? `: ${detail}` : ''}`,
    ...under.flatMap((text) => (text ? `         ${text}` : [])),
  ];
}

function inspectionLines(
  feed: Feed,
  date: string,
  { entity, records, due, warmingUp, violations, incidents }: Inspection,
) {
  const explained = violations.filter(({ explanation }) => explanation).length;
  const received = `${withCommas(records)} ${plural(feed.settings.words.record)} (a full session has ${withCommas(due)})`;
  const found = `${counted(violations.length - explained, 'glitch')}, ${withCommas(explained)} explained`;
  return [
    `${feed.nameOf(entity)} on ${date}: ${received}, ${found}`,
    ...(warmingUp ? ['It was still warming up, so its learned checks were off.'] : []),
    ...violations.flatMap((violation) => violationLines(feed, violation)),

    ...incidents.map(({ summary, started }) => `Incident since ${clockText(feed, started)}: ${summary}`),
  ];
}

export async function inspect(entity: string, given: string[], options: InspectCommandOptions): Promise<void> {
  const { date } = options;
  if (!dateSchema.safeParse(date).success) throw new UserError('Give --date as a date such as 2024-07-04.');
  const out = resolve(options.out);
  const { feed, paths, reference, until } = await sourceOf(given, options);
  const inspection = await inspectFiles(feed, paths, { entity, day: dayOf(date), out, reference, until, buckets });
  const name = feed.nameOf(inspection.entity).replace(/[^\p{L}\p{N}.-]/gu, '_');
  const page = `inspect-${name.slice(0, LONGEST_NAME)}-${date}.html`;
  try {
    mkdirSync(out, { recursive: true });
    writeFileSync(join(out, page), inspection.html);
  } catch (error) {
    throw new UserError(`Cannot write to ${options.out}: ${messageOf(error)}`);
  }
  const lines = [...inspectionLines(feed, date, inspection), `The day is drawn in ${join(options.out, page)}`];
  console.log(lines.map(oneLine).join('\n'));
}
