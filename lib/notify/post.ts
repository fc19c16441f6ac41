import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../feed/errors.js';
import type { SecretSettings } from '../feed/settings/destinations.js';
import { SECOND } from '../feed/time.js';
import type { AlertJson } from '../report/alerts.js';
import type { Destination } from './destinations.js';

export type ReadSecret = (secret: SecretSettings) => Promise<string>;

/** Why a message was not sent. URLs and keys are secrets, so it holds neither, nor any free text of the answer. */
export class NotSent extends Error {
  override name = 'NotSent';

  constructor(
    message: string,
    /** Whether the fault may lie in this one message, so that others can still be sent. */
    readonly isRejected = false,
    /** The milliseconds that the service has asked to be left alone for. */
    readonly retryAfter = 0,
  ) {
    super(message);
  }
}

const REQUEST_TIMEOUT = 5 * SECOND;
const RETRY_DELAYS = [SECOND / 2, SECOND, 2 * SECOND];
const LONGEST_RETRY_AFTER = 900 * SECOND;
const REJECTIONS = [400, 413, 422];
const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

/** A destination's URL and key. It throws if either is missing or malformed. */
export async function addressOf({ name, service, url, key }: Destination, read: ReadSecret) {
  const secretOf = (secret: SecretSettings) =>
    read(secret).then(
      (value) => value.trim(),
      (error) => Promise.reject(new UserError(`The destination "${name}": ${messageOf(error)}`)),
    );
  const text = url ? await secretOf(url) : (service.url ?? '');
  const parsed = URL.canParse(text) ? new URL(text) : undefined;
  const isSafe = parsed?.protocol === 'https:' || (parsed?.protocol === 'http:' && LOOPBACK.includes(parsed.hostname));
  if (!parsed || !isSafe || parsed.username || parsed.password) {
    throw new UserError(
      `The URL of the destination "${name}" must be an https URL with no password in it, as plain text and not as JSON.`,
    );
  }
  const value = key ? await secretOf(key) : '';
  const mistake = key && (value === '' ? 'it is empty' : service.mistakeIn?.(value));
  if (mistake) throw new UserError(`The key of the destination "${name}" is not valid: ${mistake}.`);
  return { url: parsed, key: value };
}

/** Returns why it failed, and whether that may pass. */
async function attempt(url: URL, text: string, headers: object): Promise<[NotSent, mayPass: boolean] | undefined> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
      body: text,
      // A page that a wrong URL redirects to would answer 200.
      redirect: 'manual',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT),
    });
    const { ok, status } = response;
    const answer = await response.text().catch(() => '');
    if (ok) return undefined;
    // Slack's own errors are words such as channel_is_archived.
    const word = /^[a-z]+(_[a-z]+){1,5}$/.test(answer) ? ` ${answer}` : '';
    const retryAfter = Math.min(LONGEST_RETRY_AFTER, (Number(response.headers.get('retry-after')) || 0) * SECOND);
    const failure = new NotSent(`it answered ${status}${word}`, REJECTIONS.includes(status), retryAfter);
    return [failure, status === 429 || status >= 500];
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    const timedOut = name === 'TimeoutError';
    // After a timeout it may have the message, so the next pass is soon enough for a repeat.
    return [
      new NotSent(timedOut ? 'it did not answer in time' : `it cannot be reached (${cause?.code ?? name})`),
      !timedOut,
    ];
  }
}

/** Posts one message. A passing failure is tried again for a few seconds, but for no longer than `budget`. */
export async function post(
  destination: Destination,
  read: ReadSecret,
  message: AlertJson,
  budget: number,
): Promise<void> {
  const { service } = destination;
  const deadline = performance.now() + budget;
  // Read for each message, so that a new secret needs no deploy or restart.
  const { url, key } = await addressOf(destination, read);
  for (let retries = 0; ; retries++) {
    const { body, headersFor } = service.request(message, { key, now: Date.now() });
    const text = JSON.stringify(body);
    const [failure, mayPass] = (await attempt(url, text, headersFor?.(text) ?? {})) ?? [];
    if (!failure) return;
    const delay = Math.max(RETRY_DELAYS[retries] ?? Infinity, failure.retryAfter);
    if (!mayPass || performance.now() + delay > deadline) throw failure;
    await sleep(delay);
  }
}
