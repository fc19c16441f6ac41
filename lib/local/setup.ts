import { resolve, sep } from 'node:path';
import { SETUP, type Setup, type StateFolder } from '../adapters/local/state-folder.js';
import { StagedStore } from '../adapters/memory/staged-store.js';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import type { IntakeOptions } from '../replay/intake.js';
import { leaseOfDestination } from '../runtime/deliver.js';
import type { Runtime } from '../runtime/ports.js';
import { readDocuments, updateDocument } from '../runtime/store/documents.js';
import { alone } from '../runtime/store/items.js';
import { indexOf, RESULTS_LEASE, type SealState } from '../runtime/store/state.js';

/** Few enough that a small feed's state is a few files, and enough that learning holds only a part of a large one. */
export const LOCAL_SHARDS = 4;

/** Refuses settings under which what the state has learned would mean nothing. */
export function checkFits(folder: StateFolder, setup: Setup | undefined, { settings }: Feed): void {
  if (!setup) return;
  const refuse = (what: string) =>
    new UserError(
      `The state in ${folder.path} is of a feed with ${what}. Give the same settings, or start a new state.`,
    );
  for (const key of ['name', 'period', 'timezone'] as const)
    if (setup.settings[key] !== settings[key]) throw refuse(`the ${key} ${setup.settings[key]}, not ${settings[key]}`);
  const fields = Object.keys(setup.settings.fields);
  if (!fields.some((name) => name in settings.fields)) throw refuse(`the fields ${fields.join(', ')}`);
}

/** Stores the setup, and ends the leases of a run that was killed. Only the holder of the run's lock may call it. */
export async function takeOver(runtime: Runtime, setup: Setup): Promise<void> {
  const leases = [RESULTS_LEASE, ...runtime.notifier.destinations.map(({ name }) => leaseOfDestination(name))];
  await runtime.store.delete(leases.map(({ pk }) => alone(pk)));
  await updateDocument(runtime, SETUP, () => setup);
}

/** Makes all that `work` writes take effect at once, or none of it. */
export async function atomically<T>(runtime: Runtime, work: (staged: Runtime) => Promise<T>): Promise<T> {
  const key = alone(SETUP.pk);
  const [before] = await runtime.store.get([key]);
  const store = new StagedStore(runtime.store);
  const result = await work({ ...runtime, store });
  if (!(await store.flush({ ...key, revision: before?.revision })))
    throw new UserError('Another process has changed the state.');
  return result;
}

/** Whether a path is a folder or lies in it. */
export const isInside = (folder: string, path: string): boolean =>
  `${resolve(path)}${sep}`.startsWith(`${resolve(folder)}${sep}`);

/** The rows of the sessions that are held, and of all before, against which a few far-off rows are strays. */
export async function rowsSoFar(runtime: Runtime, state: SealState | undefined): Promise<IntakeOptions['past']> {
  if (!state?.held) return undefined;
  const indexes = await readDocuments(runtime, state.held.map(indexOf));
  return {
    total: state.totals.accepted,
    byDay: new Map(state.held.map((day, i) => [day, indexes[i].value?.counts.accepted ?? 0])),
  };
}
