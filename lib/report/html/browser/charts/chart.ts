import { frame, gridY, type Markish, type PlotOptions, plot, pointer, pointerX, tip } from '@observablehq/plot';
import { el } from '../dom.js';

export const INK = {
  observed: 'var(--observed)',
  expected: 'var(--muted)',
  band: 'var(--band)',
  bad: 'var(--critical)',
  warning: 'var(--warning)',
  other: 'var(--other)',
} as const;

/** A legend's entry. Signs differ in shape, so that none depends on its colour. */
export type Key = [
  sign: '━' | '┅' | '█' | '●' | '○' | '✕' | '▲' | '△' | '◆' | '◇' | '■' | '┃',
  ink: string,
  text: string,
];

export interface ChartOptions<Datum> {
  /** What it shows, for those who cannot see it. */
  label: string;
  height?: number;
  keys?: (Key | false)[];
  draw: (width: number) => PlotOptions;
  /** What a click on the datum under the pointer does. The same must be possible without the chart. */
  pick?: (datum: Datum) => void;
}

export const MARGIN = { marginTop: 28, marginRight: 16, marginBottom: 40, marginLeft: 48 };
export const DASHED = { stroke: INK.expected, strokeDasharray: '4 3', strokeWidth: 1.2 };
export const CROSS = { symbol: 'times', stroke: INK.bad, strokeWidth: 2, r: 4 } as const;

/** A tooltip for the nearest datum: along the x axis alone, unless `by` says otherwise. */
export function hover<T>(
  data: T[],
  x: (d: T) => number,
  y: (d: T) => number | null,
  title: (d: T) => string,
  by: 'x' | 'xy' = 'x',
): Markish {
  return tip(data, (by === 'x' ? pointerX : pointer)({ x, y, title, fontSize: 12, lineHeight: 1.3, lineWidth: 24 }));
}

/** Counts have no ticks between whole numbers. */
export const wholeTicks = (text: (value: number) => string) => (value: number) =>
  Number.isInteger(value) ? text(value) : '';

/** A box that is drawn once it has a width, and again whenever that changes. */
export function fitted(height: number, draw: (width: number) => Element): HTMLElement {
  const box = el('div', { class: 'plot' });
  box.style.height = `${height}px`;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (!box.isConnected) observer.disconnect();
    else if (contentRect.width > 0) box.replaceChildren(draw(Math.floor(contentRect.width)));
  });
  observer.observe(box);
  return box;
}

export function chart<Datum>({ label, height = 260, keys = [], draw, pick }: ChartOptions<Datum>): HTMLElement {
  const box = fitted(height, (width) => {
    const { x, y, marks = [], ...rest } = draw(width);
    const axis = { labelArrow: 'none', tickSize: 0, tickPadding: 8 } as const;
    const ticks = y?.ticks ?? Math.round(height / 55);
    const drawn = plot({
      width,
      height,
      ...MARGIN,
      style: { fontSize: '12px', fontFamily: 'inherit' },
      ...rest,
      x: { ...axis, labelAnchor: 'center', labelOffset: 38, ticks: Math.round(width / 90), ...x },
      y: { ...axis, ...y, ticks },
      marks: [
        gridY({ ticks, stroke: 'var(--line)', strokeOpacity: 1 }),
        frame({ anchor: 'bottom', stroke: 'var(--axis)' }),
        ...marks,
      ],
    });
    // A finger has no hover, so its tap is left to show the tooltip.
    drawn.addEventListener('click', (event) => {
      if (drawn.value && (event as PointerEvent).pointerType !== 'touch') pick?.(drawn.value);
    });
    return drawn;
  });
  box.role = 'img';
  box.ariaLabel = label;
  box.classList.toggle('picks', pick !== undefined);
  const legend = keys.map((key) => {
    if (!key) return undefined;
    const sign = el('span', { 'aria-hidden': 'true' }, key[0]);
    sign.style.color = key[1];
    return el('span', {}, sign, key[2]);
  });
  return el('figure', {}, box, keys.length > 0 && el('figcaption', {}, legend));
}
