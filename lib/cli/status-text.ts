import { warmUpOf } from '../engine/adaptive/tuning.js';
import type { Incident, Window } from '../engine/findings.js';
import type { Feed } from '../feed/feed.js';
import { dateOf, MINUTE } from '../feed/time.js';
import { counted, lengthText, plural, withCommas } from '../feed/words.js';
import { clockText, oneLine } from '../report/alerts.js';
import { isUnfinished } from '../runtime/overrides.js';
import type { Status } from '../runtime/status.js';

export interface FullStatus extends Status {
  /** Only a stack has them. */
  deadLetters?: { name: string; count: number }[];
}

const WORST = 5;
/** A tick comes once a minute, so a period can be due for that long with nothing wrong. */
const ORDINARY_LAG = 2 * MINUTE;

export function windowText(feed: Feed, { reason, from, to, entities, checks }: Window): string {
  const names =
    entities?.map((entity) => feed.nameOf(entity)).join(', ') ?? `all ${plural(feed.settings.words.entity)}`;
  return `${reason} (${names}; ${checks?.join(', ') ?? 'all checks'}; ${clockText(feed, from)} to ${clockText(feed, to)})`;
}

function watermarkText(feed: Feed, { sealedTo, lag, now = 0 }: Status): string {
  if (sealedTo === undefined) return 'nothing yet: the clock has not ticked';
  if (sealedTo > now) return `nothing yet: watching starts at ${clockText(feed, sealedTo)} ${feed.zone.name}`;
  return `${clockText(feed, sealedTo)} ${feed.zone.name}, ${lag > ORDINARY_LAG ? `BEHIND by ${lengthText(lag)}` : 'up to date'}`;
}

function learningText(feed: Feed, { entities, learnedThrough, backfillWaiting }: Status): string {
  const warming = entities.filter(({ warmingUp }) => warmingUp).length;
  const learned =
    learnedThrough === undefined
      ? `nothing yet; warm-up takes ${counted(warmUpOf(feed), 'session')}, or history to learn from`
      : `through ${dateOf(learnedThrough)}; ${withCommas(warming)} of ${counted(entities.length, feed.settings.words.entity)} warming up`;
  return backfillWaiting === undefined
    ? learned
    : `${learned}; a backfill through ${dateOf(backfillWaiting)} is waiting`;
}

export function statusText(feed: Feed, status: FullStatus): string {
  const { name, words, deploy } = feed.settings;
  const { totals, overrides, now = 0 } = status;
  const { files, rows, ...fates } = totals;
  const incident = ({ severity, summary, started, alerted, kind, explanation }: Incident) =>
    `${severity}: ${summary} (${kind}, since ${clockText(feed, started)})${alerted ? '' : `. Not alerted. ${explanation}`}`;
  const windows = (all: Window[]) =>
    all.filter((window) => isUnfinished(window, now, status.sealedTo)).map((window) => windowText(feed, window));
  const worst = status.entities.filter(({ glitches }) => glitches > 0).slice(0, WORST);
  const sections: [string, string[] | undefined][] = [
    ['Feed', [deploy.shadow ? `${name}, in shadow mode: alerts are recorded and not sent` : name]],
    ['Sealed to', [watermarkText(feed, status)]],
    ['Learned', [learningText(feed, status)]],
    [
      'Received',
      [
        `${counted(rows, 'row')} in ${counted(files, 'file')}: ${Object.entries(fates)
          .map(([fate, n]) => `${withCommas(n)} ${fate}`)
          .join(', ')}`,
      ],
    ],
    [
      'Dead letters',
      status.deadLetters?.flatMap(({ name, count }) =>
        count ? `${name}: ${withCommas(count)}; see \`feedwatch redrive\`` : [],
      ),
    ],
    [
      'Destinations',
      status.destinations.map(({ name, waiting, failure }) =>
        failure ? `${name}: FAILING, since ${failure}; waiting: ${counted(waiting, 'message')}` : name,
      ),
    ],
    ['Open incidents', status.openIncidents.map(incident)],
    ['Muted', windows(overrides.muted)],
    ['Expected', windows(overrides.expected)],
    [
      `Worst ${plural(words.entity)}`,
      worst.map(
        (row) =>
          `${row.name}: ${counted(row.glitches, 'glitch')} in ${counted(row.records, words.record)}${row.suspect ? ', suspect' : ''}`,
      ),
    ],
  ];
  const width = Math.max(...sections.map(([label]) => label.length)) + 2;
  return sections
    .filter((section): section is [string, string[]] => section[1] !== undefined)
    .flatMap(([label, lines]) =>
      (lines.length > 0 ? lines : ['none']).map((line, i) => (i === 0 ? label : '').padEnd(width) + oneLine(line)),
    )
    .join('\n');
}
