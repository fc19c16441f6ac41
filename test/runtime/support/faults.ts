import { setTimeout as sleep } from 'node:timers/promises';
import { TransactionCanceledException } from '@aws-sdk/client-dynamodb';
import { expect } from 'vitest';

export class InjectedFault extends Error {}

const WRITES = /^(BatchWriteItem|TransactWriteItems|PutObject|Publish|StartExecution)Command$/;
const CHANCES = { crash: 0.05, throttle: 0.01, cancel: 0.05, unprocessed: 0.15, page: 0.3, delay: 0.1 };

/** Fails on what DynamoDB refuses, whether or not the emulator does. */
export function checkLimits(name, input) {
  const writes = name === 'BatchWriteItemCommand' ? Object.values(input.RequestItems)[0] : (input.TransactItems ?? []);
  expect(writes.length).toBeLessThanOrEqual(input.TransactItems ? 100 : 25);
  const items = writes.map((write) => write.PutRequest?.Item ?? write.Put?.Item ?? write.DeleteRequest.Key);
  expect(new Set(items.map(({ pk, sk }) => `${pk.S} ${sk.S}`)).size).toBe(items.length);
  const sizes = items.map(({ body }) => 500 + (body?.B.length ?? 0));
  expect(Math.max(0, ...sizes)).toBeLessThan(400 * 1024);
  if (input.TransactItems) expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(4 * 2 ** 20);
}

/** Does only a part of a batch, and hands the rest back as DynamoDB does. */
async function partly(command, send, random) {
  const [[table, all]] = Object.entries(command.input.RequestItems);
  const list = all.Keys ?? all;
  const cut = Math.floor(random() * list.length);
  const shaped = (part) => ({ [table]: all.Keys ? { ...all, Keys: part } : part });
  const answer = cut > 0 ? await send(new command.constructor({ RequestItems: shaped(list.slice(0, cut)) })) : {};
  return { ...answer, [all.Keys ? 'UnprocessedKeys' : 'UnprocessedItems']: shaped(list.slice(cut)) };
}

/** A Lambda that meets every passing fault, and may die before or after any write. `met` counts the faults. */
export function faultyLambda(stack, random, met) {
  const happens = (fault) => {
    if (random() >= CHANCES[fault]) return false;
    met[fault] = (met[fault] ?? 0) + 1;
    return true;
  };
  const lambda = { dead: false };
  const crashPoint = (write) => {
    lambda.dead ||= write && happens('crash');
    if (lambda.dead) throw new InjectedFault('crashed');
  };
  lambda.cloud = stack.lambda(async (command, send) => {
    const {
      input,
      constructor: { name },
    } = command;
    if (name.startsWith('BatchWrite') || name.startsWith('Transact')) checkLimits(name, input);
    if (happens('delay')) await sleep(random() * 15);
    crashPoint(WRITES.test(name));
    if (happens('throttle')) throw new InjectedFault('throttled');
    if (name.startsWith('Transact') && happens('cancel'))
      throw new TransactionCanceledException({ message: 'ThrottlingError' });
    if (name === 'QueryCommand' && happens('page')) input.Limit = Math.min(input.Limit ?? 2, 2);
    const answer = await (name.startsWith('Batch') && happens('unprocessed')
      ? partly(command, send, random)
      : send(command));
    crashPoint(WRITES.test(name));
    return answer;
  });
  return lambda;
}
