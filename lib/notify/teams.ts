import type { Service } from './service.js';

/** Teams takes 28 KB, and may count two bytes for each character. */
const MOST_BYTES = 13_000;

const COLOURS = new Map([
  ['resolved', 'Good'],
  ['critical', 'Attention'],
  ['warning', 'Warning'],
]);

/** Names come from users' files. A `TextRun` is the one element in which Markdown is not read, though {{DATE()}} is. */
const run = (text: string, style: object = {}) => ({ type: 'TextRun', text: text.replaceAll('{{', '{ {'), ...style });

/** An Adaptive Card, for a Workflows webhook of Microsoft Teams. */
export const teams: Service = {
  pace: 250,
  request({ feed, phase, severity, headline, facts }) {
    const color = COLOURS.get(phase) ?? COLOURS.get(severity) ?? 'Default';
    let room = MOST_BYTES;
    const body = [
      [run(`[${feed}] ${headline}`, { weight: 'Bolder', size: 'Medium', color })],
      ...facts.map(({ label, value }) => [run(`${label}: `, { weight: 'Bolder' }), run(value)]),
    ]
      .map((inlines) => ({ type: 'RichTextBlock', spacing: 'Small', inlines }))
      .filter((block) => {
        room -= Buffer.byteLength(JSON.stringify(block));
        return room >= 0;
      });
    const content = {
      $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
      type: 'AdaptiveCard',
      version: '1.2',
      body,
    };
    const card = { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content };
    return { body: { type: 'message', attachments: [card] } };
  },
};
