import { MOST_PERIODS } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { categoryCode } from '../../feed/hash.js';
import { compilePattern } from '../../feed/settings/expression/libraries.js';
import { Names } from '../../feed/settings/expression/names.js';
import type { Term, TextFunction } from '../../feed/settings/expression/term.js';
import { textOf } from '../categories/texts.js';
import type { EntityFrame } from '../entity/frame.js';
import { KERNELS } from './kernels.js';

type Fill = (out: Float64Array, frame: EntityFrame) => void;

const MOST_TEXTS_KEPT = 50_000;

/** A term's values for the frame's entity, by period. They mean nothing where the period has no row. */
export class Values {
  private readonly out = new Float64Array(MOST_PERIODS);
  private frame?: EntityFrame;
  private entity = '';

  constructor(private readonly fill: Fill) {}

  /** Worked out once for each entity, however many rules ask. */
  of(frame: EntityFrame): Float64Array {
    if (frame !== this.frame || frame.entity !== this.entity) {
      this.fill(this.out, frame);
      this.frame = frame;
      this.entity = frame.entity;
    }
    return this.out;
  }
}

const compiled = new WeakMap<Feed, Map<string, Values>>();

/** Compiles a term into loops over whole columns. Rules share the parts that they have in common. */
export function compile(feed: Feed, term: Term): Values {
  const known = compiled.get(feed) ?? new Map<string, Values>();
  compiled.set(feed, known);
  const key = JSON.stringify(term);
  const values = known.get(key) ?? new Values(fillFor(feed, term));
  known.set(key, values);
  return values;
}

/** A derived series' value in a period that holds a valid record, or NaN. */
export function seriesReader(feed: Feed, name: string): (frame: EntityFrame, period: number) => number {
  const values = compile(feed, new Names(feed.settings).term(name));
  return (frame, period) => values.of(frame)[period];
}

const codeOf = (value: number | string): number => (typeof value === 'string' ? categoryCode(value) : value);

function fillFor(feed: Feed, term: Term): Fill {
  switch (term.op) {
    case 'constant': {
      const value = codeOf(term.value);
      return (out, { from, to }) => out.fill(value, from, to);
    }
    case 'field': {
      const { index } = feed.field(term.name);
      return (out, { from, to, values, width }) => {
        for (let p = from; p < to; p++) out[p] = values[p * width + index];
      };
    }
    case 'previous': {
      const { index } = feed.field(term.name);
      return (out, { from, to, values, previous }) => {
        for (let p = from; p < to; p++) out[p] = previous[p] < 0 ? Number.NaN : values[previous[p] + index];
      };
    }
    case 'change': {
      const [now, before] = (['field', 'previous'] as const).map((op) => compile(feed, { ...term, op }));
      return (out, frame) => {
        const [a, b] = [now.of(frame), before.of(frame)];
        for (let p = frame.from; p < frame.to; p++) out[p] = frame.lag[p] > 0 ? a[p] - b[p] : Number.NaN;
      };
    }
    case 'lag':
      return (out, { from, to, lag }) => {
        for (let p = from; p < to; p++) out[p] = lag[p] || Number.NaN;
      };
    case 'hour':
      return (out, { from, to, session }) => {
        for (let p = from; p < to; p++) out[p] = Math.floor(session.minutes[p] / 60);
      };
    case 'minute':
      return (out, { from, to, session }) => {
        for (let p = from; p < to; p++) out[p] = session.minutes[p] % 60;
      };
    case 'weekday':
      return (out, { from, to, session }) => out.fill(session.weekday, from, to);
    case 'entity':
      return (out, { from, to, entity }) => out.fill(categoryCode(feed.nameOf(entity)), from, to);
    case 'in':
      return membership(feed, term);
    case 'text':
      return textFunction(feed, term);
    case 'apply': {
      const kernel = KERNELS[term.operator];
      const [a, b = a, c = a] = term.args.map((arg) => compile(feed, arg));
      return (out, frame) => kernel(out, frame.from, frame.to, a.of(frame), b.of(frame), c.of(frame));
    }
  }
}

function membership(feed: Feed, { args: [subject], members }: Extract<Term, { op: 'in' }>): Fill {
  const named = subject.op === 'entity' ? members.map((member) => feed.nameOf(feed.idOf(String(member)))) : members;
  const codes = Float64Array.from(named, codeOf).sort();
  const values = compile(feed, subject);
  return (out, frame) => {
    const cells = values.of(frame);
    for (let p = frame.from; p < frame.to; p++) {
      let [low, high] = [0, codes.length - 1];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (codes[middle] < cells[p]) low = middle + 1;
        else high = middle;
      }
      out[p] = codes[low] === cells[p] ? 1 : Number.isNaN(cells[p]) ? Number.NaN : 0;
    }
  };
}

function onText(call: TextFunction, argument: string): (text: string) => number | boolean {
  if (call === 'size') return (text) => [...text].length;
  if (call === 'contains') return (text) => text.includes(argument);
  if (call === 'startsWith' || call === 'endsWith') return (text) => text[call](argument);
  const pattern = compilePattern(argument);
  return call === 'matches' ? (text) => pattern.test(text) : (text) => pattern.testExact(text);
}

function textFunction(feed: Feed, { args: [subject], call, argument }: Extract<Term, { op: 'text' }>): Fill {
  const operate = onText(call, argument);
  const values = compile(feed, subject);
  const results = new Map<number, number>();
  const resultFor = (frame: EntityFrame, code: number) => {
    const text = subject.op === 'entity' ? feed.nameOf(frame.entity) : textOf(frame, code);
    if (text === undefined) return Number.NaN;
    if (results.size >= MOST_TEXTS_KEPT) results.clear();
    const result = Number(operate(text));
    results.set(code, result);
    return result;
  };
  return (out, frame) => {
    const codes = values.of(frame);
    let [code, result] = [Number.NaN, Number.NaN];
    for (let p = frame.from; p < frame.to; p++) {
      if (frame.row[p] >= 0 && codes[p] !== code) {
        code = codes[p];
        result = results.get(code) ?? resultFor(frame, code);
      }
      out[p] = result;
    }
  };
}
