import { InjectedFault } from './faults.js';

const CHANCES = { crash: 0.04, throttle: 0.01, cancel: 0.05, delay: 0.3 };
const LONGEST_DELAY = 400;

/** As `faultyLambda`, on the memory adapters. A call waits for a seeded number of microtasks, which lets others overtake it. */
export function faultyProcess(stack, random, met) {
  const process = { dead: false };
  const happens = (fault) => {
    if (random() >= CHANCES[fault]) return false;
    met[fault] = (met[fault] ?? 0) + 1;
    return true;
  };
  const step = async (mayCrash) => {
    for (let wait = happens('delay') ? LONGEST_DELAY * random() ** 2 : 0; wait > 0; wait--) await null;
    process.dead ||= mayCrash && happens('crash');
    if (process.dead) throw new InjectedFault('crashed');
  };
  const call =
    (isWrite, work) =>
    async (...args) => {
      await step(isWrite);
      if (happens('throttle')) throw new InjectedFault('throttled');
      const answer = await work(...args);
      await step(isWrite);
      return answer;
    };
  /** A batch is no transaction: others may act, and the process may die, between its two parts. */
  const inParts = (isWrite, work) => async (all) => {
    if (all.length === 0) return [];
    const cut = Math.floor(random() * all.length);
    const first = cut > 0 ? await call(isWrite, work)(all.slice(0, cut)) : [];
    return [first ?? [], (await call(isWrite, work)(all.slice(cut))) ?? []].flat();
  };

  process.cloud = stack.lambda(({ store, results, notifier, scheduler }) => {
    const [put, remove] = [inParts(true, (items) => store.put(items)), inParts(true, (keys) => store.delete(keys))];
    return {
      store: {
        traits: store.traits,
        get: inParts(false, (keys) => store.get(keys)),
        query: call(false, (...args) => store.query(...args)),
        put,
        delete: remove,
        async transact({ guard, items, chunks, deleted }) {
          if (items.length > 100) throw new Error('DynamoDB takes 100 items in a transaction.');
          await put(chunks);
          const applied =
            !happens('cancel') && (await call(true, () => store.transact({ guard, items, chunks: [], deleted: [] }))());
          if (applied) await remove(deleted);
          return applied;
        },
      },
      results: { ...results, put: call(true, results.put) },
      notifier: { ...notifier, publish: call(true, notifier.publish), send: call(true, notifier.send) },
      scheduler: { startHourly: call(true, scheduler.startHourly), backlog: call(false, scheduler.backlog) },
    };
  });
  return process;
}
