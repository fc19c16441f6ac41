// `feedwatch check --state`: one run, which takes effect whole or not at all.

import { checkSecrets, type StateFolder } from '../adapters/local/state-folder.js';
import { type Incident, latestOf } from '../engine/findings.js';
import { Processor } from '../engine/processor.js';
import type { Feed } from '../feed/feed.js';
import { allowanceOf } from '../feed/schedule.js';
import { MINUTE } from '../feed/time.js';
import { withSources } from '../read/sources.js';
import { type CheckOptions, progressAt, READING_SHARE } from '../replay/check.js';
import { instantOf, type Until } from '../replay/extent.js';
import { alertsOfInput } from '../replay/input-findings.js';
import { inputsOf, openInputs } from '../replay/inputs.js';
import { Intake } from '../replay/intake.js';
import { OutFolder } from '../replay/out-folder.js';
import { type CheckResult, ResultWriter } from '../replay/results.js';
import { deliver } from '../runtime/deliver.js';
import { catchUp, horizonOf } from '../runtime/history/catch-up.js';
import { readPosition } from '../runtime/history/stored-replay.js';
import { OUTBOX, outboxesOfFeed, outboxItems, publishHeldAlerts } from '../runtime/outbox.js';
import type { Runtime } from '../runtime/ports.js';
import { putStowed, stow, valuesOf } from '../runtime/store/blobs.js';
import { type Name, readDocuments, readValue, updateDocument } from '../runtime/store/documents.js';
import { hashOf } from '../runtime/store/format.js';
import { SEAL } from '../runtime/store/state.js';
import { FileIndex } from './file-index.js';
import { astrayOf, unreadOf, warningsOf } from './remarks.js';
import { atomically, checkFits, isInside, LOCAL_SHARDS, rowsSoFar, takeOver } from './setup.js';

export interface StateCheckResult extends CheckResult {
  /** The incidents that `--fail-on` goes by. */
  failing: Incident[];
  /** Set if nothing was new, and these are the results of the run before. */
  isRepeat?: boolean;
  /** Set if earlier runs have checked rows, so that a run without any is no mistake. */
  hasHistory?: boolean;
}

/** What a repeat of the latest run gives again. `command` stands for its paths and `--until`. */
interface LastRun {
  command: string;
  result: StateCheckResult;
}

export const LAST_RUN: Name<LastRun> = { pk: 'last-run', lasting: true };
const LAST_RESULTS = 'last-run/results';

/** How long the run spends on each destination. */
const DELIVERY_BUDGET = 2 * MINUTE;

/** A row may come as soon as its period has begun, as a day's does. */
function endOfPeriodAt({ calendar }: Feed, time: number): number {
  const place = calendar.locate(time);
  return place ? place.session.starts[place.period + 1] : time;
}

/** Rows may still be on their way until their period would be sealed. */
function dueOf(feed: Feed, until: Until | undefined): number | undefined {
  return until === undefined ? undefined : instantOf(feed, until, Date.now() - allowanceOf(feed));
}

async function run(
  runtime: Runtime,
  folder: StateFolder,
  paths: string[],
  options: CheckOptions,
  out: OutFolder,
  writesResults: boolean,
) {
  const { feed, store } = runtime;
  const { workers, onProgress = () => {} } = options;
  const until = dueOf(feed, options.until);
  const [{ value: state }, { value: lastRun }] = await readDocuments(runtime, [SEAL, LAST_RUN]);
  const index = await FileIndex.read(runtime, folder.path);
  const { intake, listed, files, reference } = await withSources(options.buckets, async (sources) => {
    const enters = (path: string) => !isInside(folder.path, path);
    const inputs = await openInputs(feed, sources, paths, options.reference, out, {
      enters,
      mayBeEmpty: Boolean(state),
    });
    const files = await sources.fetch(index.changed(inputs.files));
    const reading = { workers, onProgress: (share: number) => onProgress(READING_SHARE * share) };
    const resumed = { horizon: horizonOf(feed, state), past: await rowsSoFar(runtime, state) };
    return { ...inputs, listed: inputs.files, files, intake: await Intake.of(feed, files, { ...reading, ...resumed }) };
  });
  try {
    const writer = new ResultWriter(intake, out);
    const caughtUp = await catchUp(runtime, intake, {
      until,
      stopAt: endOfPeriodAt(feed, runtime.clock.now()),
      reference,
      writesResults,
      shards: LOCAL_SHARDS,
      onSession(whole, added) {
        writer.add(whole, added);
        onProgress(progressAt(intake, whole.session));
      },
    });
    const { document, hourly } = await readPosition(runtime);
    const sealed = document.value;
    // Until there is a state, the same files are read again.
    if (sealed) for (const [i, file] of files.entries()) index.note(file, intake.cursors.get(i));
    await index.save(true);

    const command = hashOf(JSON.stringify([paths, options.until]));
    const isMended = lastRun?.result.summary.refused.some(({ file }) => !listed.some(({ path }) => path === file));
    const isRetry = intake.notes.files === 0 && lastRun?.command === command && !isMended;
    if (isRetry && !caughtUp.hasMoved) {
      const items = await store.query(LAST_RESULTS);
      out.discard();
      for (const [i, bytes] of (await valuesOf(runtime, items)).entries()) out.append(items[i].sk, bytes ?? '');
      return { ...lastRun.result, isRepeat: true };
    }

    const processor = new Processor(feed, { minutes: sealed?.monitor, hours: hourly.monitor });
    const end = sealed ? Math.min(sealed.sealedTo, Math.max(writer.end, sealed.sealedTo - feed.period)) : writer.end;
    const unread = unreadOf(intake, caughtUp, end);
    const astray = sealed ? astrayOf(intake, caughtUp, end) : [];
    const untold = [...caughtUp.withheld, ...astray];
    // A retry under `--until now` has a few more periods to seal, and must fail as the first try did.
    const carried = isRetry ? lastRun.result.failing : [];
    const withheld = untold.map((incident) => ({ ...incident, alerted: false }));
    const totals = {
      ...caughtUp,
      until: Infinity,
      ranking: processor.ranking(),
      unread,
      warnings: warningsOf(intake, caughtUp, astray),
    };
    const standing = latestOf([
      ...withheld,
      ...carried.filter(({ resolved }) => resolved !== undefined),
      ...processor.openIncidents,
    ]);
    const result = writer.finish(
      { ...totals, standing },
      { ...inputsOf(feed, paths, options.reference), until, hasState: true },
    );
    const opened = new Set(result.alerts.flatMap((alert) => (alert.phase === 'opened' ? alert.incident.id : [])));
    const fails = ({ id, resolved, resolution }: Incident) =>
      resolved === undefined || opened.has(id) || (caughtUp.continued.has(id) && resolution !== 'corrected');
    const failing = latestOf([...carried, ...result.incidents.filter(fails), ...untold]).filter(
      ({ alerted }) => alerted,
    );

    const { rows, outOfSession, rejected } = result.summary;
    const checked = {
      ...result,
      failing,
      hasHistory:
        Boolean(state) && (rows === 0 || rows > outOfSession + rejected || caughtUp.hasMoved || failing.length > 0),
    };
    if (sealed) {
      const alerts = outboxItems(runtime, outboxesOfFeed(runtime), sealed.sealedTo, alertsOfInput(unread));
      const copies = out.contents().map(([sk, bytes]) => stow(runtime, { pk: LAST_RESULTS, sk }, bytes));
      await putStowed(runtime, [...alerts, ...copies]);
      await updateDocument(runtime, LAST_RUN, () => ({ command, result: checked }));
    }
    return checked;
  } finally {
    await intake.close();
  }
}

/** Checks the files that are new or have changed, carries on from the state and saves it, and sends the alerts. */
export async function checkWithState(
  feed: Feed,
  folder: StateFolder,
  paths: string[],
  options: CheckOptions,
): Promise<StateCheckResult> {
  const setup = await folder.readSetup();
  // Settings that no row has fitted yet may still be changed.
  const runtime = folder.runtimeFor(feed, { results: folder.resultsOf(setup) });
  if (await readValue(runtime, SEAL)) checkFits(folder, setup, feed);
  await checkSecrets(runtime);
  const out = new OutFolder(options.out);
  try {
    const result = await atomically(runtime, async (staged) => {
      await takeOver(staged, { settings: feed.settings, table: feed.table, results: setup?.results });
      const result = await run(staged, folder, paths, options, out, setup?.results !== undefined);
      // The results come first: a run that is killed between the two is simply done again.
      out.commit();
      return result;
    });
    for (const outbox of Object.values(OUTBOX)) await publishHeldAlerts(runtime, outbox);
    await deliver(runtime, DELIVERY_BUDGET);
    return result;
  } finally {
    out.discard();
  }
}
