// `feedwatch watch`: the live runtime on the real clock, in one process.

import { join, relative, resolve, sep } from 'node:path';
import { checkSecrets, type Setup, type StateFolder } from '../adapters/local/state-folder.js';
import { NewerFormatError } from '../engine/entity/snapshot.js';
import { messageOf, UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import { allowanceOf, nextPeriod } from '../feed/schedule.js';
import { MINUTE, SECOND } from '../feed/time.js';
import { counted } from '../feed/words.js';
import type { Destination } from '../notify/destinations.js';
import type { ListedFile } from '../read/list-files.js';
import { FileSources, isUrl } from '../read/sources.js';
import type { CheckOptions } from '../replay/check.js';
import { Intake } from '../replay/intake.js';
import { loadReference } from '../replay/reference.js';
import { type AlertJson, clockText } from '../report/alerts.js';
import { deliverTo } from '../runtime/deliver.js';
import { catchUp } from '../runtime/history/catch-up.js';
import { skipTo } from '../runtime/history/skip.js';
import { lateReferenceDay } from '../runtime/hourly/reference.js';
import { runHourly } from '../runtime/hourly/run.js';
import type { Clock, Runtime, Telemetry } from '../runtime/ports.js';
import { firstState, seal } from '../runtime/seal/seal.js';
import { nextSessionOf } from '../runtime/seal/transaction.js';
import { readValue, updateDocument } from '../runtime/store/documents.js';
import { INBOX, orderOf } from '../runtime/store/inbox.js';
import { alone } from '../runtime/store/items.js';
import { PROGRESS, SEAL } from '../runtime/store/state.js';
import { LAST_RUN } from './check-state.js';
import { FileIndex } from './file-index.js';
import { PendingFiles, QUIET } from './pending-files.js';
import { Scanner } from './scanner.js';
import { atomically, checkFits, isInside, LOCAL_SHARDS, takeOver } from './setup.js';

export interface WatchOptions extends Pick<CheckOptions, 'reference' | 'workers' | 'buckets'> {
  /** Where results go. The default is where they went before, or `results` in the state's folder. */
  out?: string;
  signal: AbortSignal;
  onMessage(message: AlertJson): void;
  /** Told what it is doing, in a sentence. */
  onNews(text: string): void;
  /** Told once it has caught up with the files that were there. */
  onReady?(): void;
  clock?: Clock;
}

const POLL = SECOND;
/** After a failure, sealing and sending are tried again after this long. */
const RETRY = { seal: 10 * SECOND, send: 15 * SECOND };

/** A state that is further behind than this is of old history. */
const OLD_AFTER_DAYS = 7;

class Watch {
  readonly runtime: Runtime;
  private readonly sources: FileSources;
  private readonly scanner: Scanner;
  private pending?: PendingFiles;
  private failure = '';

  constructor(
    feed: Feed,
    private readonly folder: StateFolder,
    private readonly paths: string[],
    private readonly setup: Setup & { results: string },
    private readonly options: WatchOptions,
  ) {
    const { reference, onMessage, clock } = options;
    const own = [folder.path, resolve(folder.path, setup.results), feed.settings.entities].flatMap((path) =>
      path ? `${resolve(path)}${sep}` : [],
    );
    const isOwn = (path: string) => !isUrl(path) && own.some((prefix) => `${resolve(path)}${sep}`.startsWith(prefix));
    this.sources = new FileSources(options.buckets);
    this.scanner = new Scanner(this.sources, reference ? [...paths, reference] : paths, isOwn);
    // A period that is short of records waits only for files that the system has not told of.
    this.runtime = folder.runtimeFor(feed, {
      results: folder.resultsOf(setup),
      onMessage,
      clock,
      backlog: () => this.scan(true),
    });
  }

  async run(): Promise<void> {
    const { runtime, options } = this;
    await checkSecrets(runtime);
    const stopped = new AbortController();
    const signal = AbortSignal.any([options.signal, stopped.signal]);
    let senders: Promise<void>[] = [];
    try {
      const pending = await this.start();
      senders = runtime.notifier.destinations.map((destination) => this.keepSending(destination, signal));
      options.onNews(
        `Watching ${this.paths.join(', ')}. Results go to ${join(this.folder.path, this.setup.results)}. Stop with Ctrl-C.`,
      );
      options.onReady?.();
      const { clock } = runtime;
      for (let nextTick = 0; !signal.aborted; await clock.sleep(Math.max(0, Math.min(POLL, nextTick - clock.now())))) {
        const isTick = clock.now() >= nextTick;
        if (isTick) nextTick = clock.now() + RETRY.seal;
        // A folder that has gone is a silent feed, so sealing goes on.
        await this.scan();
        try {
          await this.drain(pending, isTick);
          if (isTick) nextTick = await this.tick();
        } catch (error) {
          this.warn(error);
        }
      }
    } finally {
      stopped.abort();
      await Promise.all(senders);
      this.scanner.close();
    }
  }

  /** Learns from the files that are there already if the state is new, and takes in those that came while no one watched. */
  private async start(): Promise<PendingFiles> {
    const { runtime, folder, options } = this;
    const { feed } = runtime;
    const { files } = await this.scanner.scan(true);
    const isNew = !(await readValue(runtime, SEAL));
    await atomically(runtime, async (staged) => {
      await takeOver(staged, this.setup);
      // The next check is no repeat of the last, whatever it finds.
      await staged.store.delete([alone(LAST_RUN.pk)]);
      if (isNew) await this.learnFrom(staged, files);
      if (await readValue(staged, SEAL)) return;
      await updateDocument(staged, SEAL, () => ({ ...firstState(staged, staged.clock.now()), shards: LOCAL_SHARDS }));
    });
    const pending = new PendingFiles(runtime, this.sources, await FileIndex.read(runtime, folder.path), (path) =>
      this.isReference(path),
    );
    this.pending = pending;
    pending.add(files, true);
    await this.drain(pending, true);

    const state = await readValue(runtime, SEAL);
    const now = runtime.clock.now();
    const [waiting] = await runtime.store.query(INBOX.records, { limit: 1 });
    const resumesAt = waiting ? orderOf(waiting)[0] : now;
    // Old history is for learning. The time since then was never watched, and is no outage.
    if (state && feed.zone.dayOf(resumesAt) > nextSessionOf(feed, state).day + OLD_AFTER_DAYS) {
      // A digest of an old day is no news.
      const quiet = { ...runtime, notifier: { ...runtime.notifier, destinations: [], publish: async () => {} } };
      await runHourly(quiet);
      await skipTo(quiet, resumesAt);
      options.onNews(
        `Nothing has come since ${clockText(feed, state.sealedTo)}. The time until ${clockText(feed, resumesAt)} is left unchecked.`,
      );
    }
    return pending;
  }

  private async learnFrom(staged: Runtime, listed: readonly ListedFile[]): Promise<void> {
    const { feed, clock } = staged;
    const { options, sources } = this;
    const stopAt = clock.now() - allowanceOf(feed);
    const files = await sources.fetch(listed.filter(({ path }) => !this.isReference(path)));
    if (files.length === 0) return;
    options.onNews(`Learning from ${counted(files.length, 'file')}...`);
    const references = await sources.fetch(listed.filter(({ path }) => this.isReference(path)));
    const reference = references.length > 0 ? await loadReference(references, feed) : undefined;
    // A file that has just changed may be half-written.
    const given = files.map((file) => ({
      ...file,
      mayGrow: !file.copy && clock.now() - file.changed < QUIET.toRefuse,
    }));
    const intake = await Intake.of(feed, given, { workers: options.workers, horizon: -Infinity }).finally(() =>
      sources.close(),
    );
    try {
      await catchUp(staged, intake, { until: -Infinity, stopAt, reference, writesResults: true, shards: LOCAL_SHARDS });
      for (const { file, reason } of intake.notes.refused)
        staged.telemetry.warn('A file could not be used', { key: file, reason });
      const index = await FileIndex.read(staged, this.folder.path);
      for (const [i, file] of given.entries()) index.note(file, intake.cursors.get(i), !file.mayGrow);
      await index.save(true);
    } finally {
      await intake.close();
    }
  }

  private isReference(path: string): boolean {
    const { reference } = this.options;
    return (
      reference !== undefined &&
      (isUrl(reference) ? path.startsWith(reference) : !isUrl(path) && isInside(reference, path))
    );
  }

  private async scan(everything = false): Promise<number> {
    const takes = (file: ListedFile) => this.pending?.index.isChanged(file) ?? true;
    const { files, isWhole } = await this.scanner.scan(everything, takes).catch((error) => {
      this.warn(error);
      return { files: [], isWhole: false };
    });
    return this.pending?.add(files, isWhole) ?? 0;
  }

  private async drain(pending: PendingFiles, beforeSeal: boolean): Promise<void> {
    while (await pending.ingest(beforeSeal));
  }

  /** Seals what is due, and returns when to tick next. */
  private async tick(): Promise<number> {
    const { runtime } = this;
    const { feed, clock } = runtime;
    const { sealedTo, waitingFor } = await seal(runtime);
    // On a stack, an hourly rule picks up a reference that comes after its session's close.
    const closed = (await readValue(runtime, PROGRESS))?.baseline?.through ?? -1;
    if ((await lateReferenceDay(runtime, closed)) !== undefined) await runHourly(runtime);
    this.failure = '';
    const { session, period } = nextPeriod(feed, sealedTo);
    return waitingFor
      ? clock.now()
      : Math.min(session.starts[period + 1] + allowanceOf(feed), clock.now() + MINUTE + POLL);
  }

  private async keepSending(destination: Destination, signal: AbortSignal): Promise<void> {
    const { clock, telemetry } = this.runtime;
    let failure: string | undefined;
    // A failure is told once for as long as it lasts.
    const warn: Telemetry['warn'] = (message, details) =>
      details?.reason !== failure && telemetry.warn(message, details);
    const runtime = { ...this.runtime, telemetry: { ...telemetry, warn } };
    for (let retryAt = 0; !signal.aborted; await clock.sleep(POLL)) {
      if (clock.now() < retryAt) continue;
      const state = await deliverTo(runtime, destination).catch((error) => this.warn(error));
      failure = state?.failure;
      if (!state || state.failure) retryAt = clock.now() + RETRY.send;
    }
  }

  /** Says what has failed, once for as long as it lasts. A state that is too new ends the watch. */
  private warn(error: unknown): undefined {
    if (error instanceof NewerFormatError) throw error;
    if (messageOf(error) !== this.failure) this.runtime.telemetry.warn(messageOf(error));
    this.failure = messageOf(error);
  }
}

/** Watches files and folders until `signal` stops it. */
export async function watchFiles(
  feed: Feed,
  folder: StateFolder,
  paths: string[],
  options: WatchOptions,
): Promise<void> {
  if (paths.includes('-'))
    throw new UserError('`feedwatch watch` cannot read standard input. Use `feedwatch check - --state DIR`.');
  const before = await folder.readSetup();
  if (await readValue(folder.runtimeFor(feed), SEAL)) checkFits(folder, before, feed);
  const results = options.out === undefined ? (before?.results ?? 'results') : relative(folder.path, options.out);
  await new Watch(feed, folder, paths, { settings: feed.settings, table: feed.table, results }, options).run();
}
