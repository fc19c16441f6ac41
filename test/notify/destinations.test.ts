import { Webhook } from 'standardwebhooks';
import { describe, expect, it } from 'vitest';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { destinationsOf, isRouted } from '../../lib/notify/destinations.js';
import { post } from '../../lib/notify/post.js';
import { alertJson } from '../../lib/report/alerts.js';
import { testAlerts } from '../../lib/runtime/own-alerts.js';
import { loopbackServer } from './server.js';

const table = [
  { id: '1', name: 'XOM', attributes: { sector: 'Energy' } },
  { id: '2', name: 'JPM', attributes: { sector: 'Banks' } },
];
const SECRETS = { url: { env: 'URL' }, key: { env: 'KEY' } };
const feedWith = (destination) =>
  new Feed(resolveSettings({ name: 'us', destinations: { one: { ...SECRETS, ...destination } } }), table);
const feed = feedWith({ type: 'slack' });
const [opened, resolved] = testAlerts('us', 'critical', Date.UTC(2024, 2, 4, 15)).map((alert) =>
  alertJson(feed, alert),
);

/** Posts messages to a loopback server, and returns what it got and the error that stopped it. */
async function posted(type, messages, { answers = [], key = 'k'.repeat(32), urlOf = (url) => `${url}\n` } = {}) {
  const server = await loopbackServer(answers);
  const [destination] = destinationsOf(feedWith({ type }));
  try {
    for (const message of messages)
      await post(destination, async ({ env }) => (env === 'URL' ? urlOf(server.url) : key), message, 5000);
    return { posts: server.posts };
  } catch (error) {
    return { posts: server.posts, error };
  } finally {
    server.close();
  }
}

const bodyOf = async (type, message) => (await posted(type, [message])).posts[0].message;
const NAME = '<!channel> *A&B* [x](http://127.0.0.1) {{DATE(2024-01-01T00:00:00Z)}}';
const named = { ...opened, headline: NAME, facts: [{ label: 'Stocks', value: NAME }] };
const huge = {
  ...opened,
  headline: 'é'.repeat(1000),
  facts: Array(80).fill({ label: 'Look at', value: '&'.repeat(1000) }),
};

describe.concurrent('posting', () => {
  it('tries again after a 429 and a 500', async () => {
    const { posts, error } = await posted('slack', [opened], {
      answers: [
        [429, 'rate_limited', { 'retry-after': '1' }],
        [500, ''],
      ],
    });
    expect([error, posts.map(({ body }) => body)]).toEqual([undefined, Array(3).fill(posts[0].body)]);
  });

  it('gives up at once when the wait that is asked for is too long, and passes it on', async () => {
    const { posts, error } = await posted('slack', [opened], { answers: [[429, '', { 'retry-after': '600' }]] });
    expect([posts.length, error.retryAfter]).toEqual([1, 600_000]);
  });

  it.each([
    [[410, 'channel_is_archived'], 'it answered 410 channel_is_archived'],
    [[404, 'Nothing at /services/hush'], 'it answered 404'],
    [[302, '', { location: '/help' }], 'it answered 302'],
  ])('does not take %j for success, and says why without the URL', async (answer, message) => {
    const { posts, error } = await posted('slack', [opened], { answers: [answer] });
    expect([posts.length, error.message]).toEqual([1, message]);
  });

  it.each([(url) => JSON.stringify({ url }), (url) => url.replace('//', '//me:hush@')])(
    'refuses a malformed URL, and keeps it secret',
    async (urlOf) => {
      const { posts, error } = await posted('slack', [opened], { urlOf });
      expect([posts, error.message.includes('not as JSON'), error.message.includes('hush')]).toEqual([[], true, false]);
    },
  );
});

describe('Slack', () => {
  const textsOf = ({ blocks }) => blocks.flatMap((block) => block.elements ?? block.text);

  it("keeps a file's text as text", async () => {
    const message = await bodyOf('slack', named);
    expect(JSON.stringify(message)).not.toMatch(/[<>]/);
    expect(message.blocks[1].text.text).toContain('&lt;!channel&gt; *A&amp;B*');
    expect(new Set(textsOf(message).map(({ type }) => type))).toEqual(new Set(['plain_text']));
  });

  it('gets at most 50 blocks of 3,000 characters', async () => {
    const message = await bodyOf('slack', huge);
    expect(message.blocks).toHaveLength(50);
    expect(Math.max(...textsOf(message).map(({ text }) => text.length))).toBeLessThanOrEqual(3000);
    expect(textsOf(message).at(-1).text).toMatch(/&amp;…$/);
  });
});

describe('Teams', () => {
  it('gets an Adaptive Card in which no text is read as Markdown or as a function', async () => {
    const { type, attachments } = await bodyOf('teams', named);
    expect([type, attachments[0].contentType]).toEqual(['message', 'application/vnd.microsoft.card.adaptive']);
    const runs = attachments[0].content.body.flatMap(({ inlines }) => inlines);
    expect(runs.map((run) => run.type)).toEqual(Array(3).fill('TextRun'));
    expect(runs[2].text).toBe(NAME.replace('{{', '{ {'));
  });

  it('gets under 28 KB, even at two bytes a character', async () => {
    const [{ body }] = (await posted('teams', [huge])).posts;
    expect(2 * Buffer.byteLength(body)).toBeLessThan(28_000);
    expect(body).toContain('éé');
  });
});

it("opens and resolves one PagerDuty alert by the incident's key", async () => {
  const { posts } = await posted('pagerduty', [{ ...huge, headline: 'x'.repeat(2000) }, resolved], {
    answers: [
      [202, '{}'],
      [202, '{}'],
    ],
  });
  const [trigger, resolve] = posts.map(({ message }) => message);
  const address = { routing_key: 'k'.repeat(32), dedup_key: opened.incident.id };
  expect(trigger).toMatchObject({
    ...address,
    event_action: 'trigger',
    payload: { source: 'us', severity: 'critical', timestamp: opened.time },
  });
  expect(trigger.payload.summary).toHaveLength(1024);
  expect(resolve).toEqual({ ...address, event_action: 'resolve' });
});

it.each([
  [`whsec_${Buffer.from('a key of some length').toString('base64')}`, undefined],
  ['a plain key', { format: 'raw' }],
])(
  'signs a webhook with %s so that the Standard Webhooks library accepts it, and no other body',
  async (key, options) => {
    const [{ body, headers }] = (await posted('webhook', [named], { key })).posts;
    expect(new Webhook(key, options).verify(body, headers)).toEqual(JSON.parse(JSON.stringify(named)));
    expect(() => new Webhook(key, options).verify(body.replace('us', 'eu'), headers)).toThrow('No matching signature');
  },
);

it('signs with no key that is malformed', async () => {
  const { posts, error } = await posted('webhook', [opened], { key: 'whsec_!!!' });
  expect([posts, error.message]).toEqual([[], expect.stringContaining('must be base64')]);
});

describe('routes', () => {
  const alert = (severity, cause, entities) => ({
    phase: 'opened',
    severity,
    incident: { kind: 'any', cause, entities },
  });
  const digest = { phase: 'digest', severity: 'info' };
  const routes = [{ minimumSeverity: 'critical' }, { causes: ['missing'], attributes: { sector: ['Energy'] } }];

  it.each([
    [alert('critical', 'scale', ['2']), true],
    [alert('warning', 'missing', ['2', '1']), true],
    [alert('warning', 'missing', []), true],
    [alert('warning', 'missing', ['2', 'unlisted']), false],
    [alert('warning', 'scale', ['1']), false],
    [digest, false],
  ])('take %j: %s', (one, expected) => {
    const routed = feedWith({ type: 'slack', routes });
    expect(isRouted(routed, destinationsOf(routed)[0], one)).toBe(expected);
  });

  it('take everything when there are none, but for digests at a pager', () => {
    const takesDigest = (type) => isRouted(feed, destinationsOf(feedWith({ type }))[0], digest);
    expect(['slack', 'pagerduty'].map(takesDigest)).toEqual([true, false]);
  });
});

it.each([
  [{ type: 'slak' }, 'did you mean slack?'],
  [{ type: 'webhook', key: null }, 'one.key: it is missing'],
  [{ type: 'slack', url: 'https://hooks.example.com/hush' }, 'not the secret itself'],
  [{ type: 'slack', url: { env: 'https://hooks.example.com/hush' } }, 'not the secret itself'],
  [{ type: 'slack', routes: [{ causes: ['mising'] }] }, 'did you mean missing?'],
  [{ type: 'slack', routes: [{ attributes: { industry: 'Energy' } }] }, 'has no column "industry"'],
  [{ type: 'slack', routes: [{ attributes: { sector: 'energy' } }] }, 'did you mean Energy?'],
])('names the mistake in %j, and repeats no secret', (destination, advice) => {
  expect(() => destinationsOf(feedWith(destination))).toThrow(advice);
  expect(() => destinationsOf(feedWith(destination))).not.toThrow('hush');
});
