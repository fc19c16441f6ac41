import { Worker } from 'node:worker_threads';
import { UserError } from '../feed/errors.js';
import { Lane, type LaneSetup } from './lane.js';

export type Method = keyof Lane;
export type Reply = { value: unknown } | { failure: string; byUser: boolean };

/** A lane, on this thread or another. Calls are answered in order. */
export interface LaneHandle {
  call<M extends Method>(method: M, ...args: Parameters<Lane[M]>): Promise<Awaited<ReturnType<Lane[M]>>>;
  close(): Promise<unknown>;
}

export const invoke = (lane: Lane, method: Method, args: unknown[]): unknown => Reflect.apply(lane[method], lane, args);

export function laneHere(setup: LaneSetup): LaneHandle {
  const lane = new Lane(setup);
  return {
    async call(method, ...args) {
      // Lets the caller hand the other threads their work first.
      await Promise.resolve();
      return (await invoke(lane, method, args)) as never;
    },
    close: async () => {},
  };
}

export function laneOnThread(setup: LaneSetup): LaneHandle {
  const worker = new Worker(new URL('./worker.js', import.meta.url), { workerData: setup });
  const waiting: { resolve: (value: never) => void; reject: (error: Error) => void }[] = [];
  let crash: Error | undefined;
  worker.on('message', (reply: Reply) => {
    const caller = waiting.shift();
    if ('value' in reply) caller?.resolve(reply.value as never);
    else caller?.reject(reply.byUser ? new UserError(reply.failure) : new Error(reply.failure));
  });
  worker.on('error', (error) => {
    crash = error;
    for (const { reject } of waiting.splice(0)) reject(error);
  });
  return {
    call: (method, ...args) =>
      new Promise((resolve, reject) => {
        if (crash) return reject(crash);
        waiting.push({ resolve, reject });
        worker.postMessage({ method, args });
      }),
    close: () => worker.terminate(),
  };
}
