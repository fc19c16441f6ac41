import { dateOf } from '../../../feed/time.js';
import { capitalised } from '../../../feed/words.js';
import { type Child, el, link } from './dom.js';
import { shellWord } from './format.js';
import type { Report } from './report.js';

const SIGNS = { critical: '◆', warning: '▲', info: '●', ok: '✓', unknown: '○' } as const;
export type Level = keyof typeof SIGNS;

/** Each level has a shape and a word as well as a colour. */
export const badge = (level: Level, text = capitalised(level)) =>
  el('span', { class: `badge ${level}` }, el('span', { 'aria-hidden': 'true' }, SIGNS[level]), text);

export const note = (...children: Child[]) => el('p', { class: 'note' }, children);

export const heading = (title: string, ...more: Child[]) =>
  el('div', { class: 'heading' }, el('h1', { tabindex: '-1' }, title), more);

export function card(title: string, { about, tools }: { about?: Child; tools?: Child }, ...children: Child[]) {
  const head = el('div', {}, el('h2', {}, title), about && note(about));
  const header = el('header', {}, head, tools && el('div', { class: 'tools' }, tools));
  return el('section', { class: 'card' }, header, children);
}

export const columns = (...children: Child[]) => el('div', { class: 'columns' }, children);

/** Labelled values. Those without a value are left out. */
export const facts = (kind: 'tiles' | 'facts', pairs: [label: string, value: Child][]) =>
  el(
    'dl',
    { class: kind },
    pairs.map(([label, value]) => value && el('div', {}, el('dt', {}, label), el('dd', {}, value))),
  );

export function choice(
  label: string,
  options: [value: string, text: string][],
  chosen: string,
  pick: (value: string) => void,
) {
  const select = el(
    'select',
    { id: `choice-${label.replace(/\W/g, '')}`, change: () => pick(select.value) },
    options.map(([value, text]) => el('option', { value, selected: value === chosen }, text)),
  );
  return el('label', {}, label, select);
}

export const entityLink = (report: Report, id: string, day?: number): Child =>
  report.entity(id) ? link(report.nameOf(id), 'entity', id, ...(day === undefined ? [] : [dateOf(day)])) : id;

export const listed = (items: Child[]): Child[] => items.map((item, i) => [i > 0 && ', ', item]);

export const fileText = (file?: string, line?: number): Child =>
  file && el('code', { class: 'file' }, line ? `${file}:${line}` : file);

/** The command that draws an entity's day. A local report lies beside the record of which files were checked. */
export function inspectCommand({ data }: Report, name: string, day: number) {
  const folder = decodeURIComponent(location.pathname.replace(/%(?![\da-f]{2})/gi, '%25')).replace(
    /^\/(?=[A-Z]:)|\/[^/]*$/g,
    '',
  );
  const local = data.summary !== undefined && location.protocol === 'file:';
  const options = `--date ${dateOf(day)}${local ? ` --out ${shellWord(folder)}` : ''}`;
  const operands = `${shellWord(name)}${local ? '' : ' PATH'}`;
  const command = name.startsWith('-') ? `${options} -- ${operands}` : `${operands} ${options}`;
  return el('pre', {}, el('code', {}, `feedwatch inspect ${command}`));
}
