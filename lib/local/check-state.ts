// `feedwatch check --state`: one run, which takes effect whole or not at all.

import { checkSecrets, type StateFolder } from '../adapters/local/state-folder.js';
import { type Incident, latestOf } from '../engine/findings.js';
import { Processor } from '../engine/processor.js';
import type { Feed } from '../feed/feed.js';
import { allowanceOf } from '../feed/schedule.js';
import { MINUTE } from '../feed/time.js';
import { counted, plural } from '../feed/words.js';
import { withSources } from '../read/sources.js';
import { type CheckOptions, progressAt, READING_SHARE } from '../replay/check.js';
import { instantOf, type Until } from '../replay/extent.js';
import { alertsOfInput, inputIncident } from '../replay/input-findings.js';
import { inputsOf, openInputs } from '../replay/inputs.js';
import { Intake } from '../replay/intake.js';
import { OutFolder } from '../replay/out-folder.js';
import { type CheckResult, ResultWriter } from '../replay/results.js';
import { clockText } from '../report/alerts.js';
import { deliver } from '../runtime/deliver.js';
import { type CaughtUp, catchUp, horizonOf } from '../runtime/history/catch-up.js';
import { readPosition } from '../runtime/history/stored-replay.js';
import { destinationOutboxes, OUTBOX, outboxItems, publishHeldAlerts } from '../runtime/outbox.js';
import type { Runtime } from '../runtime/ports.js';
import { putStowed, stow, valuesOf } from '../runtime/store/blobs.js';
import { type Name, readDocuments, readValue, updateDocument } from '../runtime/store/documents.js';
import { hashOf } from '../runtime/store/format.js';
import { SEAL } from '../runtime/store/state.js';
import { FileIndex } from './file-index.js';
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

const LAST_RUN: Name<LastRun> = { pk: 'last-run', lasting: true };
const LAST_RESULTS = 'last-run/results';

/** How long the run spends on each destination. */
const DELIVERY_BUDGET = 2 * MINUTE;

/** Rows may still be on their way until their period would be sealed. */
function dueOf(feed: Feed, until: Until | undefined): number | undefined {
  return until === undefined ? undefined : instantOf(feed, until, Date.now() - allowanceOf(feed));
}

function warningsOf({ feed, last }: Intake, { withheld, tooOld }: CaughtUp): string[] {
  const records = plural(feed.settings.words.record);
  const early = Number.isFinite(last) ? `The ${records} end at ${clockText(feed, last)}` : `The ${records} end`;
  return [
    withheld.length > 0 &&
      `${early}, before the close. The session stays open for the next run, and no one is alerted yet; see --until.`,
    tooOld.rows > 0 && `${counted(tooOld.rows, 'row')} could not be checked: ${tooOldReason(feed, tooOld.before)}.`,
  ].flatMap((warning) => warning || []);
}

const tooOldReason = (feed: Feed, before: number): string =>
  `the state no longer holds the sessions before ${feed.zone.format(before).slice(0, 10)}. Check them without --state`;

/** The files that could not be checked are an incident of this run alone. */
function unreadOf(intake: Intake, { tooOld }: CaughtUp, end: number): Incident | undefined {
  const old = tooOld.files.map((file) => ({ file, reason: tooOldReason(intake.feed, tooOld.before) }));
  const incident = inputIncident(intake, end, old);
  return incident && { ...incident, id: `${incident.id}-${hashOf(incident.explanation, String(end))}` };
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
  const { intake, files, reference } = await withSources(options.buckets, async (sources) => {
    const enters = (path: string) => !isInside(folder.path, path);
    const inputs = await openInputs(feed, sources, paths, options.reference, out, {
      enters,
      mayBeEmpty: Boolean(state),
    });
    const files = await sources.fetch(index.changed(inputs.files));
    const reading = { workers, onProgress: (share: number) => onProgress(READING_SHARE * share) };
    const resumed = { horizon: horizonOf(feed, state), past: await rowsSoFar(runtime, state) };
    return { ...inputs, files, intake: await Intake.of(feed, files, { ...reading, ...resumed }) };
  });
  try {
    const writer = new ResultWriter(intake, out);
    const caughtUp = await catchUp(runtime, intake, {
      ...{ until, reference, writesResults, shards: LOCAL_SHARDS },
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
    const isRetry = intake.notes.files === 0 && lastRun?.command === command;
    if (isRetry && !caughtUp.hasMoved) {
      const items = await store.query(LAST_RESULTS);
      out.discard();
      for (const [i, bytes] of (await valuesOf(runtime, items)).entries()) out.append(items[i].sk, bytes ?? '');
      return { ...lastRun.result, isRepeat: true };
    }

    const processor = new Processor(feed, { minutes: sealed?.monitor, hours: hourly.monitor });
    const unread = unreadOf(intake, caughtUp, Math.max(writer.end, (sealed?.sealedTo ?? -Infinity) - feed.period));
    // A retry under `--until now` has a few more periods to seal, and must fail as the first try did.
    const carried = isRetry ? lastRun.result.failing : [];
    const withheld = caughtUp.withheld.map((incident) => ({ ...incident, alerted: false }));
    const totals = {
      ...caughtUp,
      until: Infinity,
      ranking: processor.ranking(),
      unread,
      warnings: warningsOf(intake, caughtUp),
    };
    const standing = latestOf([
      ...withheld,
      ...carried.filter(({ resolved }) => resolved !== undefined),
      ...processor.openIncidents,
    ]);
    const result = writer.finish({ ...totals, standing }, { ...inputsOf(feed, paths, options.reference), until });
    const opened = new Set(result.alerts.flatMap((alert) => (alert.phase === 'opened' ? alert.incident.id : [])));
    const fails = ({ id, resolved, resolution }: Incident) =>
      resolved === undefined || opened.has(id) || (caughtUp.continued.has(id) && resolution !== 'corrected');
    const failing = latestOf([...carried, ...result.incidents.filter(fails), ...caughtUp.withheld]).filter(
      ({ alerted }) => alerted,
    );

    const { rows, outOfSession, rejected } = result.summary;
    const checked = {
      ...result,
      failing,
      hasHistory: Boolean(state) && (rows === 0 || rows > outOfSession + rejected || caughtUp.hasMoved),
    };
    if (sealed) {
      const outboxes = feed.settings.deploy.shadow ? [] : destinationOutboxes(runtime);
      const alerts = outboxItems(runtime, outboxes, sealed.sealedTo, alertsOfInput(unread));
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
