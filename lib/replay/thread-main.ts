import { parentPort, workerData } from 'node:worker_threads';
import { UserError } from '../feed/errors.js';
import { invoke, type Method, type Reply } from './threads.js';
import { Worker } from './worker.js';

const worker = new Worker(workerData);

async function answer(method: Method, args: unknown[]): Promise<Reply> {
  try {
    return { value: await invoke(worker, method, args) };
  } catch (error) {
    if (error instanceof UserError) return { failure: error.message, byUser: true };
    return { failure: (error as Error).stack ?? String(error), byUser: false };
  }
}

let queue = Promise.resolve();
parentPort?.on('message', ({ method, args }: { method: Method; args: unknown[] }) => {
  queue = queue.then(async () => parentPort?.postMessage(await answer(method, args)));
});
