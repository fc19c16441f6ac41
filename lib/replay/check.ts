import type { Session } from '../feed/calendar.js';
import type { Feed } from '../feed/feed.js';
import { type Buckets, withSources } from '../read/sources.js';
import { SeriesPicker } from '../report/html/series-picker.js';
import { instantOf, type Until } from './extent.js';
import { inputIncident } from './input-findings.js';
import { inputsOf, openInputs } from './inputs.js';
import { Intake } from './intake.js';
import { OutFolder } from './out-folder.js';
import { Replay } from './replay.js';
import { type CheckResult, ResultWriter } from './results.js';

export interface CheckOptions {
  out: string;
  reference?: string;
  /** The time up to which data is due. */
  until?: Until;
  workers?: number;
  /** Told the share of the work that is done. */
  onProgress?: (share: number) => void;
  /** Gives access to `s3://` paths. */
  buckets?: () => Promise<Buckets>;
}

/** Reading takes about this share of the time. */
export const READING_SHARE = 0.55;

/** The share of a check that is done once a session has been taken. */
export const progressAt = ({ first, last }: Intake, { starts }: Session): number =>
  READING_SHARE + (1 - READING_SHARE) * Math.min(1, Math.max(0, (starts[0] - first) / (last - first + 1) || 0));

/** Checks files and folders, and writes the results. */
export async function checkFiles(feed: Feed, paths: string[], options: CheckOptions): Promise<CheckResult> {
  const { workers, onProgress = () => {} } = options;
  const until = options.until === undefined ? undefined : instantOf(feed, options.until);
  const out = new OutFolder(options.out);
  const { reference, intake } = await withSources(options.buckets, async (sources) => {
    const { files, reference } = await openInputs(feed, sources, paths, options.reference, out);
    const reading = { workers, onProgress: (share: number) => onProgress(READING_SHARE * share) };
    return { reference, intake: await Intake.of(feed, await sources.fetch(files), reading) };
  });
  try {
    const picker = new SeriesPicker(intake.days.length);
    const replay = new Replay(intake, { reference, until, draw: (_, periods) => picker.pick(periods) });
    const writer = new ResultWriter(intake, out);
    for await (const session of replay.sessions()) {
      writer.add(session, session);
      onProgress(progressAt(intake, session.session));
    }
    const totals = { ...replay, ranking: replay.processor.ranking(), unread: inputIncident(intake, writer.end) };
    const result = writer.finish(totals, { ...inputsOf(feed, paths, options.reference), until });
    out.commit();
    return result;
  } finally {
    out.discard();
    await intake.close();
  }
}
