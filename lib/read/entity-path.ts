import { memo } from './memo.js';
import { normalise } from './names.js';
import { escapeRegExp } from './text.js';

const EXTENSIONS = /(\.(csv|tsv|psv|txt|dat|log|json|jsonl|ndjson|parquet|pq|snappy|zstd|gz|gzip|zip))+$/i;

const YEAR = '(?:19[7-9]|2[01]\\d)\\d';
const MONTH = '(?:0[1-9]|1[0-2])';
const DAY = '(?:0[1-9]|[12]\\d|3[01])';
const CLOCK = '(?:[T_ -]?[0-2]\\d[-:_.]?[0-5]\\d(?:[-:_.]?[0-5]\\d)?Z?)?';
const FULL_DATE = `(${YEAR})[-_./]?(${MONTH})[-_./]?(${DAY})`;

const token = (pattern: string): RegExp => new RegExp(`(?<=^|[-_. ])(?:${pattern})(?=$|[-_. ])`, 'g');

/** Dates, the numbers of a job's parts, and the mark of a second download. */
const DATES = token(`${FULL_DATE}${CLOCK}|${YEAR}[-_]${MONTH}|1\\d{12}|part-\\d.*|\\(\\d\\)`);

/** What the names of bar files say beside the stock. Capitals are left alone, since DATA and DAY are tickers. */
const BAR_WORDS = token(
  '[Dd]ata|[Bb]ars|[Pp]rices|[Tt]rades?|[Mm]inute|[Dd]aily|[Ii]ntraday|[Hh]istory|[Hh]istorical|klines|ohlcv?|OHLCV?|' +
    `\\d+ ?(?:m|[Mm]in|mins|minute|h|hour|d|day)|DAT_(?:ASCII|MT)|(?<=_)M1(?:_\\d{4,6})?|(?<=[A-Z][-_])${YEAR}(?:${MONTH})?`,
);
const SOURCE_WORDS = /^(?:nasdaq|yahoo)[-_ ]+(?=.)/i;

const segmentsOf = (path: string): string[] => path.split(/[\\/]/).filter((part) => !/^\.{0,2}$/.test(part));

export const stemOf = (name: string): string => name.replace(EXTENSIONS, '');

function nameIn(segment: string, bars: boolean): string {
  const stem = stemOf(segment);
  const undated = stem.replace(DATES, '');
  const rest = bars ? undated.replace(BAR_WORDS, '').replace(SOURCE_WORDS, '') : undated;
  return rest === stem ? stem : rest.replace(/^[-_. ]+|(?<![-_. ])[-_. ]+$/g, '');
}

/**
 * The entity that a path names: in a `symbol=AAPL` folder, or else in the file's name less its dates,
 * or else, where nothing is left of that, in the nearest folder that is not a date.
 */
export function entityInPath(path: string, keys: readonly string[], bars: boolean): string {
  const segments = segmentsOf(path);
  for (const segment of path.includes('=') ? segments : []) {
    const [key, value] = segment.split('=');
    if (value && keys.includes(normalise(key))) return stemOf(value);
  }
  const file = segments.pop() ?? '';
  const isDatePart = (folder: string) => new RegExp(`^(\\d\\d|${YEAR}|.*=.*)$`).test(folder);
  const own = nameIn(file, bars);
  if (own) return own;
  const folder = segments.findLast((folder) => !isDatePart(folder) && nameIn(folder, bars));
  return folder ? nameIn(folder, bars) : stemOf(file);
}

const matcherOf = memo((pattern: string) => {
  const source = pattern
    .split('{entity}')
    .map((part) => part.split(/\*+/).map(escapeRegExp).join('[^/]*'))
    .join('([^/]+?)');
  return new RegExp(`(?:^|/)${source}(?:\\.gz)?$`, 'i');
});

/** The entity by a pattern for the end of a path, such as `{entity}/*.csv`. */
export const entityByPattern = (path: string, pattern: string): string | undefined =>
  matcherOf(pattern).exec(path.replaceAll('\\', '/'))?.[1];

export const folderOf = (path: string): string | undefined => segmentsOf(path).at(-2);

const PATH_DATE = new RegExp(`(?<!\\d)${FULL_DATE}(?!\\d)`, 'g');

/** The last date in a path, for files whose rows give only a time of day. */
export const dateInPath = (path: string): string | undefined =>
  [...path.matchAll(PATH_DATE)].at(-1)?.slice(1).join('-');
