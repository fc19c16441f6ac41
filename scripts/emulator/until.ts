import { setTimeout } from 'node:timers/promises';

const PATIENCE = 100_000;

/** Polls until `look` gives something truthy. */
export async function until<T>(what: string, look: () => Promise<T | false | undefined>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await setTimeout(100)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
