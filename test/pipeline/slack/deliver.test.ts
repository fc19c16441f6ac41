import { describe, expect, it, vi } from 'vitest';
import { Feed } from '../../../lib/feed/feed.js';
import { resolveSettings } from '../../../lib/feed/settings/resolve.js';
import { testAlerts } from '../../../lib/pipeline/operate/own-alerts.js';
import { slackMessage } from '../../../lib/pipeline/slack/blocks.js';
import { deliver } from '../../../lib/pipeline/slack/deliver.js';
import { alertJson } from '../../../lib/report/alerts.js';
import { slackServer } from './server.js';

const feed = new Feed(resolveSettings({ name: 'us' }));
const [opened, resolved] = testAlerts('us', 'critical', Date.UTC(2024, 2, 4, 15)).map((alert) =>
  alertJson(feed, alert),
);
const logged = vi.spyOn(console, 'error').mockImplementation(() => {});

const record = (alert, sent = 0) => ({
  messageId: `m${sent}`,
  body: JSON.stringify(alert),
  attributes: { SentTimestamp: String(sent) },
});

async function run(Records, answers = [], secretOf = (url) => `${url}\n`) {
  const slack = await slackServer(answers);
  const secrets = { send: async () => ({ SecretString: secretOf(slack.url) }) };
  const delivery = { secrets, secretName: 'slack', deadline: Date.now() + 35_000 };
  const { batchItemFailures } = await deliver(delivery, { Records }).finally(slack.close);
  return { posts: slack.posts, failed: batchItemFailures.map(({ itemIdentifier }) => itemIdentifier) };
}

describe.concurrent('delivery', () => {
  it('posts in the order of sending, a second apart', async () => {
    const { posts, failed } = await run([record(resolved, 2), record(opened, 1)]);
    expect(failed).toEqual([]);
    expect(posts.map(({ message }) => message.text.split(':')[0])).toEqual(['[us] Critical', '[us] Recovered']);
    expect(posts[1].at - posts[0].at).toBeGreaterThan(990);
  });

  it('waits as long as a 429 asks, and posts again', async () => {
    const { posts, failed } = await run([record(opened)], [[429, 'rate_limited', { 'retry-after': '2' }]]);
    expect(failed).toEqual([]);
    expect(posts[1].message).toEqual(posts[0].message);
    expect(posts[1].at - posts[0].at).toBeGreaterThan(1990);
  });

  it('hands a message back when the wait would outlast the Lambda', async () => {
    const { posts, failed } = await run([record(opened)], [[429, 'rate_limited', { 'retry-after': '600' }]]);
    expect([posts.length, failed]).toEqual([1, ['m0']]);
  });

  it('hands back only what failed, and logs why without the URL', async () => {
    const records = [record(opened, 1), record({ ...opened, format: 99 }, 2), record(resolved, 3)];
    const { posts, failed } = await run(records, [[410, 'channel_is_archived']]);
    expect([posts.length, failed]).toEqual([2, ['m1', 'm2']]);
    expect(logged.mock.calls.join()).toContain('410 channel_is_archived');
    expect(logged.mock.calls.join()).not.toContain('hush');
  });

  it('does not take a redirect for success', async () => {
    const { posts, failed } = await run([record(opened)], [[302, '', { location: '/help' }]]);
    expect([posts.length, failed]).toEqual([1, ['m0']]);
  });

  it('says what is wrong with a secret saved as JSON, and keeps it secret', async () => {
    const error = await run([record(opened)], [], (url) => JSON.stringify({ url })).catch((thrown) => thrown);
    expect(error.message).toContain('not as JSON');
    expect(error.message).not.toContain('hush');
  });
});

describe('a message', () => {
  const textsOf = ({ blocks }) => blocks.flatMap((block) => block.elements ?? block.text);

  it("keeps a file's text as text", () => {
    const name = '<!channel> *A&B* <http://127.0.0.1|x>';
    const message = slackMessage({ ...opened, headline: name, facts: [{ label: 'Stocks', value: name }] });
    expect(JSON.stringify(message)).not.toMatch(/[<>]/);
    expect(message.blocks[1].text.text).toBe('&lt;!channel&gt; *A&amp;B* &lt;http://127.0.0.1|x&gt;');
    expect(new Set(textsOf(message).map(({ type }) => type))).toEqual(new Set(['plain_text']));
  });

  it("stays within Slack's limits after escaping", () => {
    const facts = Array(80).fill({ label: 'Look at', value: '&'.repeat(1000) });
    const message = slackMessage({ ...opened, facts });
    expect(message.blocks).toHaveLength(50);
    expect(Math.max(...textsOf(message).map(({ text }) => text.length))).toBeLessThanOrEqual(3000);
    expect(textsOf(message).at(-1).text).toMatch(/&amp;…$/);
  });
});
