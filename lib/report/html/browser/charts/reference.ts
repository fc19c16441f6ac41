import { dot, line, rectY, text } from '@observablehq/plot';
import { dateOf } from '../../../../feed/time.js';
import { counted } from '../../../../feed/words.js';
import type { PageEntity } from '../../page-data.js';
import { compactText, countText, numberText, percentText } from '../format.js';
import type { Report } from '../report.js';
import { CROSS, chart, DASHED, hover, INK, wholeTicks } from './chart.js';

const MOST_BINS = 50;

/** How many entities differ from the reference on how many days: the left of the paper's Figure 5. */
export function agreementChart({ words }: Report, compared: PageEntity[]) {
  const days = Math.max(...compared.map((entity) => entity.compared));
  const step = Math.ceil(days / MOST_BINS);
  const bins = Array.from({ length: Math.ceil(days / step) + 1 }, (_, i) => ({ to: i * step, count: 0 }));
  for (const { differing } of compared) bins[Math.ceil(differing / step)].count++;
  const filled = bins.filter(({ count }) => count > 0);
  const daysText = (to: number) => (to === 0 || step === 1 ? counted(to, 'day') : `${to - step + 1} to ${to} days`);
  return chart({
    label: `${words.Entities}, by the number of days on which they differ from the reference`,
    height: 300,
    draw: (width) => ({
      x: {
        label: 'Days that differ',
        domain: [-step, days + step],
        tickFormat: wholeTicks((to) => (to < 0 ? '' : countText(to))),
      },
      y: {
        label: words.Entities,
        domain: [0, 1.12 * Math.max(...filled.map(({ count }) => count))],
        tickFormat: wholeTicks(countText),
      },
      marks: [
        rectY(filled, {
          x1: ({ to }) => to - 0.42 * step,
          x2: ({ to }) => to + 0.42 * step,
          y: 'count',
          fill: ({ to }) => (to === 0 ? INK.observed : INK.bad),
        }),
        width / bins.length > 9
          ? text(filled, { x: 'to', y: 'count', text: 'count', dy: -8, fill: 'var(--text)' })
          : null,
        hover(
          filled,
          ({ to }) => to,
          ({ count }) => count,
          ({ to, count }) => `${daysText(to)}\n${counted(count, words.entity)}`,
        ),
      ],
    }),
  });
}

/** One entity's daily values against the reference's: the right of the paper's Figure 5. */
export function referenceChart({ data }: Report, { name, reference }: PageEntity) {
  if (!reference || !data.reference) return undefined;
  const { field, tolerance } = data.reference;
  const days = data.sessions.flatMap(({ day }, i) => {
    const [ours, theirs] = [reference.ours[i], reference.theirs[i]];
    return ours === null || !theirs ? [] : { day, ours, theirs, differs: Math.abs(ours / theirs - 1) > tolerance };
  });
  if (days.length === 0) return undefined;
  const values = days.flatMap(({ ours, theirs }) => [ours, theirs]);
  const pad = (Math.max(...values) - Math.min(...values)) / 20 || 1;
  const domain = [Math.min(...values) - pad, Math.max(...values) + pad];
  const tickFormat = domain[1] < 1e4 ? numberText : compactText;
  const at = { x: 'theirs', y: 'ours' };
  return chart({
    label: `The daily ${field} of ${name} against the reference`,
    height: 300,
    keys: [
      ['●', INK.observed, 'Agrees'],
      ['✕', INK.bad, `Differs by over ${percentText(tolerance)}`],
      ['┅', INK.expected, 'Equal'],
    ],
    draw: () => ({
      x: { label: `Daily ${field} in the reference`, domain, tickFormat },
      y: { label: `Daily ${field} in the feed`, domain, tickFormat },
      marks: [
        line(
          domain.map((end) => [end, end]),
          DASHED,
        ),
        dot(days, { filter: ({ differs }) => !differs, ...at, fill: INK.observed, fillOpacity: 0.75 }),
        dot(days, { filter: 'differs', ...at, ...CROSS }),
        hover(
          days,
          ({ theirs }) => theirs,
          ({ ours }) => ours,
          ({ day, ours, theirs }) => `${dateOf(day)}\nfeed ${numberText(ours)}\nreference ${numberText(theirs)}`,
          'xy',
        ),
      ],
    }),
  });
}
