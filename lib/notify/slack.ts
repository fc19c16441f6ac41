import { SECOND } from '../feed/time.js';
import type { AlertJson } from '../report/alerts.js';
import type { Service } from './service.js';

/** Slack's limits: 3,000 characters in a text object, and 50 blocks. */
const LONGEST_TEXT = 3000;
const MOST_FACTS = 48;

const ICONS = new Map([
  ['resolved', ':white_check_mark:'],
  ['digest', ':clipboard:'],
  ['critical', ':red_circle:'],
  ['warning', ':warning:'],
]);

function escaped(text: string): string {
  const whole = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  // The cut must not leave half an escape or half a character.
  return whole.length <= LONGEST_TEXT ? whole : `${whole.slice(0, LONGEST_TEXT - 1).replace(/&\w*$|\p{Cs}$/u, '')}…`;
}

/** Names and keys come from users' files, so they are plain text: no markup, mention, link or emoji. */
const plain = (text: string) => ({ type: 'plain_text', text: escaped(text), emoji: false });

/** An alert in Block Kit. */
function blocksOf({ feed, phase, severity, headline, facts }: AlertJson) {
  const icon = ICONS.get(phase) ?? ICONS.get(severity) ?? ':information_source:';
  return {
    // What a notification shows.
    text: escaped(`[${feed}] ${headline}`),
    mrkdwn: false,
    blocks: [
      { type: 'context', elements: [{ type: 'plain_text', text: icon, emoji: true }, plain(feed)] },
      { type: 'section', text: plain(headline) },
      ...facts
        .slice(0, MOST_FACTS)
        .map(({ label, value }) => ({ type: 'context', elements: [plain(`${label}: ${value}`)] })),
    ],
  };
}

/** A Slack incoming webhook, which takes about one message a second. */
export const slack: Service = { pace: SECOND, request: (message) => ({ body: blocksOf(message) }) };
