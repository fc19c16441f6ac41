import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../feed/time.js';

/** Slack takes about one message a second from a webhook. */
const PACE = SECOND;
const REQUEST_TIMEOUT = 5 * SECOND;

/** A Slack incoming webhook. Its URL is a secret, so no error holds it. */
export class Webhook {
  private readonly url: URL;

  constructor(secret: string) {
    const url = URL.canParse(secret) ? new URL(secret) : undefined;
    if (!url || url.username || url.password || (url.protocol !== 'https:' && url.hostname !== '127.0.0.1')) {
      throw new Error("The secret's whole value must be the webhook's https URL, as plain text and not as JSON.");
    }
    this.url = url;
  }

  /** Posts a message, waiting as Slack asks for as long as that ends before `deadline`. */
  async post(message: object, deadline: number): Promise<void> {
    for (let delay = 0; Date.now() + delay + REQUEST_TIMEOUT + PACE < deadline; ) {
      await sleep(delay);
      const response = await fetch(this.url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(message),
        // A page that a wrong URL redirects to would answer 200.
        redirect: 'manual',
        signal: AbortSignal.timeout(REQUEST_TIMEOUT),
      });
      const answer = await response.text();
      if (response.status === 429) {
        delay = Math.max(PACE, (Number(response.headers.get('retry-after')) || 0) * SECOND);
        continue;
      }
      await sleep(PACE);
      if (response.ok) return;
      // Slack's own errors are single words, such as channel_is_archived.
      throw new Error(`Slack answered ${response.status} ${/^\w{1,60}$/.test(answer) ? answer : ''}`.trim());
    }
    throw new Error('There is no time left to wait for Slack.');
  }
}
