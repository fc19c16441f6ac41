import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../feed/errors.js';
import { slices } from '../feed/lists.js';
import { date } from '../feed/settings/scalars.js';
import { dateOf, dayOf } from '../feed/time.js';
import { counted } from '../feed/words.js';
import { ReportBuilder } from '../report/html/builder.js';
import type { Runtime } from '../runtime/ports.js';
import { listResults } from '../runtime/results/files.js';
import { readReportData } from '../runtime/results/read.js';
import { readStatus } from '../runtime/status.js';
import { onRunningFeed, type RunningFeedOptions } from './running-feed.js';

export interface ReportOptions extends RunningFeedOptions {
  from?: string;
  to?: string;
  out: string;
}

/** Days that are read together, so that memory does not grow with the range. */
const DAYS_AT_ONCE = 30;

/** The dates that have stored results, and that of the latest sealed period, in order. */
async function datesWithResults(runtime: Runtime, sealed: string[]): Promise<string[]> {
  const keys = await listResults(runtime, 'reportData', '0000', '9999');
  return [...new Set([...keys.flatMap((key) => /date=([\d-]+)/.exec(key)?.[1] ?? []), ...sealed])].sort();
}

export async function report(options: ReportOptions): Promise<void> {
  for (const name of ['from', 'to'] as const) {
    if (!date.optional().safeParse(options[name]).success)
      throw new UserError(`--${name}: write a date such as 2024-07-04.`);
  }
  await onRunningFeed(options, async (runtime) => {
    const { feed } = runtime;
    const { sealedTo, openIncidents, held } = await readStatus(runtime);
    // Before the first seal, the watermark is the start of a session and not the end of a period.
    const sealedIn = sealedTo === undefined ? undefined : feed.calendar.locate(sealedTo - 1)?.session.date;
    const known = await datesWithResults(runtime, [...held.map(dateOf), ...(sealedIn ? [sealedIn] : [])]);
    const { to = known.at(-1) ?? '', from = to } = options;
    const dates = known.filter((one) => one >= from && one <= to);

    const builder = new ReportBuilder(feed);
    const days: number[] = [];
    for (const some of slices(dates, DAYS_AT_ONCE)) {
      for (const digest of await readReportData(runtime, some[0], some[some.length - 1])) {
        builder.add(digest);
        days.push(digest.day);
      }
    }
    if (days.length === 0) {
      const range = known.length > 0 ? `from ${from} to ${to}. It has some from ${known[0]} to ${known.at(-1)}` : 'yet';
      throw new UserError(`The feed has no results ${range}.`);
    }
    const incidents = openIncidents.filter(({ started }) => feed.zone.dayOf(started) <= dayOf(to));
    write(options.out, builder.html({ incidents }));
    console.log(
      `Wrote ${options.out}: ${counted(days.length, 'session')}, ${dateOf(days[0])} to ${dateOf(days[days.length - 1])}.`,
    );
  });
}

function write(path: string, html: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, html);
  } catch (error) {
    throw new UserError(`Cannot write the report: ${messageOf(error)}`);
  }
}
