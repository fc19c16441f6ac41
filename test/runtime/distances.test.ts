import { expect, it } from 'vitest';
import { MemoryStack } from './support/memory-stack.js';
import { checkLocally, goLive, play, Scenario, sorted } from './support/scenario.js';

it.each(['mahalanobis', 'kl', 'emd'])('gives SD(t) by %s, and its sources, as a local check does', async (measure) => {
  const scenario = new Scenario({ settings: { distortion: { measure } } });
  const stack = new MemoryStack(scenario.feed);
  await goLive(stack, scenario);
  const files = [...scenario.history];
  for (const session of scenario.live) {
    // In two parts, so that an hour's summary spans a seal.
    files.push(...(await play(stack, scenario, session, 0, 17)), ...(await play(stack, scenario, session, 17)));
  }
  const hours = await stack.results('hours');
  expect(sorted(hours)).toEqual(sorted((await checkLocally(scenario.feed, files)).hours));
  const live = hours.filter(({ hour }) => hour >= scenario.live[0].date);
  expect(live.map(({ distortion, fields, entities }) => distortion > 0 && fields !== '' && entities !== '')).toEqual([
    true,
    true,
    true,
    true,
  ]);
});
