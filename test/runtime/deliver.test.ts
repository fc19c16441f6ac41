import { expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { MINUTE } from '../../lib/feed/time.js';
import { NotSent } from '../../lib/notify/post.js';
import { deliver } from '../../lib/runtime/deliver.js';
import { destinationOutboxes, outboxItems } from '../../lib/runtime/outbox.js';
import { testAlerts } from '../../lib/runtime/own-alerts.js';
import { putStowed } from '../../lib/runtime/store/blobs.js';
import { MemoryStack } from './support/memory-stack.js';

const SECRETS = { type: 'slack', url: { env: 'URL' } };

const alertOf = (id, phase, cause = 'missing') => {
  const [alert] = testAlerts('us', 'warning', 0);
  return { ...alert, id: `${id}:${phase}`, phase, incident: { ...alert.incident, id, kind: 'any', cause } };
};

/** A runtime whose destinations fail as `failureOf` says, and note what they take. */
function setUp(destinations, failureOf = () => undefined) {
  const stack = new MemoryStack(new Feed(resolveSettings({ destinations })));
  const [taken, slept] = [[], []];
  const runtime = stack.lambda((ports) => {
    const send = async ({ name }, { id }) => {
      const failure = await failureOf(name, id);
      if (failure) throw failure;
      taken.push(`${name} ${id}`);
    };
    return { ...ports, notifier: { ...ports.notifier, send } };
  });
  runtime.clock.sleep = async (milliseconds) => void slept.push(milliseconds);
  const raise = (...alerts) =>
    putStowed(runtime, outboxItems(runtime, destinationOutboxes(runtime), stack.time++, alerts));
  return { stack, runtime, taken, slept, raise };
}

it('sends each message once, in order, at the pace of the service', async () => {
  const { runtime, taken, slept, raise } = setUp({ a: SECRETS });
  await raise(alertOf('x', 'opened'), alertOf('y', 'opened'));
  await raise(alertOf('x', 'resolved'));
  await deliver(runtime);
  await deliver(runtime);
  expect([taken, slept]).toEqual([
    ['a x:opened', 'a y:opened', 'a x:resolved'],
    [1000, 1000],
  ]);
});

it('holds up no destination for a dead one, which gets the rest once it is back', async () => {
  let isDead = true;
  const { stack, runtime, taken, raise } = setUp(
    { dead: SECRETS, sound: SECRETS },
    (name, id) => name === 'dead' && id === 'x:resolved' && isDead && new NotSent('it answered 503'),
  );
  await raise(alertOf('x', 'opened'), alertOf('x', 'resolved'), alertOf('y', 'opened'));
  await deliver(runtime);
  expect(taken.filter((one) => one.startsWith('sound'))).toHaveLength(3);
  expect((await stack.status()).destinations[0]).toEqual({ name: 'dead', waiting: 2, failure: 'it answered 503' });
  expect(stack.measured).toEqual([{ undelivered: 2 }]);
  isDead = false;
  await deliver(runtime);
  expect(taken.filter((one) => one.startsWith('dead'))).toEqual(['dead x:opened', 'dead x:resolved', 'dead y:opened']);
  expect((await stack.status()).destinations[0]).toEqual({ name: 'dead', waiting: 0 });
});

it('goes on past a message that is rejected, but not with its own incident', async () => {
  const { runtime, taken, raise } = setUp(
    { a: SECRETS },
    (_, id) => id === 'x:opened' && new NotSent('it answered 400', true),
  );
  await raise(alertOf('x', 'opened'), alertOf('x', 'resolved'), alertOf('y', 'opened'));
  expect(await deliver(runtime)).toMatchObject([{ waiting: 2 }]);
  expect(taken).toEqual(['a y:opened']);
});

it('leaves a service alone for as long as it has asked', async () => {
  const failures = [new NotSent('it answered 429', false, 600_000)];
  const { stack, runtime, taken, raise } = setUp({ a: SECRETS }, () => failures.shift());
  await raise(alertOf('x', 'opened'));
  for (const minutes of [0, 9, 2]) {
    expect(taken).toEqual([]);
    stack.time += minutes * MINUTE;
    await deliver(runtime);
  }
  expect(taken).toEqual(['a x:opened']);
});

it('tells a destination how an incident ends although its cause has left the route', async () => {
  const { runtime, taken, raise } = setUp({ a: { ...SECRETS, routes: [{ causes: ['missing'] }] } });
  await raise(alertOf('x', 'opened'), alertOf('y', 'opened', 'scale'));
  await deliver(runtime);
  await raise(alertOf('x', 'resolved', 'clock'), alertOf('y', 'resolved', 'scale'));
  await deliver(runtime);
  expect(taken).toEqual(['a x:opened', 'a x:resolved']);
});
