import { Worker as Thread } from 'node:worker_threads';
import { UserError } from '../feed/errors.js';
import { Worker, type WorkerSetup } from './worker.js';

export type Method = keyof Worker;
export type Reply = { value: unknown } | { failure: string; byUser: boolean };

/** A worker, on this thread or another. Calls are answered in order. */
export interface WorkerHandle {
  call<M extends Method>(method: M, ...args: Parameters<Worker[M]>): Promise<Awaited<ReturnType<Worker[M]>>>;
  close(): Promise<unknown>;
}

export const invoke = (worker: Worker, method: Method, args: unknown[]): unknown =>
  Reflect.apply(worker[method], worker, args);

export function workerHere(setup: WorkerSetup): WorkerHandle {
  const worker = new Worker(setup);
  return {
    async call(method, ...args) {
      // Lets the caller hand the other threads their work first.
      await Promise.resolve();
      return (await invoke(worker, method, args)) as never;
    },
    close: async () => {},
  };
}

export function workerOnThread(setup: WorkerSetup): WorkerHandle {
  const thread = new Thread(new URL('./worker.js', import.meta.url), { workerData: setup });
  const waiting: { resolve: (value: never) => void; reject: (error: Error) => void }[] = [];
  let crash: Error | undefined;
  thread.on('message', (reply: Reply) => {
    const caller = waiting.shift();
    if ('value' in reply) caller?.resolve(reply.value as never);
    else caller?.reject(reply.byUser ? new UserError(reply.failure) : new Error(reply.failure));
  });
  thread.on('error', (error) => {
    crash = error;
    for (const { reject } of waiting.splice(0)) reject(error);
  });
  return {
    call: (method, ...args) =>
      new Promise((resolve, reject) => {
        if (crash) return reject(crash);
        waiting.push({ resolve, reject });
        thread.postMessage({ method, args });
      }),
    close: () => thread.terminate(),
  };
}
