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
  queue = queue.then(async () => {
    const reply = await answer(method, args);
    // Large encoded rows are handed over without a copy. Small buffers share their memory with others.
    const { rows = [] } = ('value' in reply && method === 'score' ? reply.value : {}) as { rows?: Uint8Array[] };
    parentPort?.postMessage(
      reply,
      rows.flatMap(({ buffer, length }) =>
        length === buffer.byteLength && length > 2 ** 16 ? (buffer as ArrayBuffer) : [],
      ),
    );
  });
});
