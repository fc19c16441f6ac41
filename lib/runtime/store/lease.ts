import type { Runtime } from '../ports.js';
import { type Name, updateDocument } from './documents.js';

export type Lease = { holder: string; until: number } | null;

/** Another process is at work. Try again later. */
export class Busy extends Error {
  override name = 'Busy';
}

/** Runs work that reaches outside the store's transactions, in one process at a time. A dead holder's lease lapses after `term`. */
export async function exclusively<T>(
  runtime: Runtime,
  name: Name<Lease>,
  term: number,
  work: () => Promise<T>,
): Promise<T> {
  const { clock } = runtime;
  const holder = clock.newId();
  await updateDocument(runtime, name, (lease) => {
    if (lease && lease.until > clock.now()) throw new Busy(`Another process holds "${name.pk}".`);
    return { holder, until: clock.now() + term };
  });
  try {
    return await work();
  } finally {
    await updateDocument(runtime, name, (lease = null) => (lease?.holder === holder ? null : lease));
  }
}
