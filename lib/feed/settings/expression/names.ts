import type { Settings } from '../schema.js';
import { notAmong } from '../suggest.js';
import { readExpression } from './read.js';
import { AMBIENT, apply, ExpressionError, leavesOf, type Term, type ValueType } from './term.js';

/** The most values that an expression reads, once its series are written out. */
const MOST_LEAVES = 1000;

/** The feed's fields and derived series, as expressions and rules name them. */
export class Names {
  private readonly expanding: string[] = [];

  constructor(private readonly settings: Pick<Settings, 'fields' | 'series'>) {}

  /** A CEL expression that must give a value of one type. */
  read(source: string, type: ValueType): Term {
    const term = readExpression(source, type, this);
    if (leavesOf(term).length <= MOST_LEAVES) return term;
    throw new ExpressionError(`it reads more than ${MOST_LEAVES} values: split it`);
  }

  has(name: string): boolean {
    return this.all.includes(name);
  }

  /** A field, a series, or something that every record has. */
  term(name: string): Term {
    const { fields, series } = this.settings;
    if (Object.hasOwn(fields, name)) return this.field(name);
    if (Object.hasOwn(series, name)) return this.series(name);
    const op = AMBIENT.find((ambient) => ambient === name);
    if (op) return { type: op === 'entity' ? 'text' : 'number', op };
    throw new ExpressionError(notAmong(name, this.all));
  }

  number(name: string): Term {
    return numeric(name, this.term(name));
  }

  field(name: string): Extract<Term, { name: string }> {
    const { fields } = this.settings;
    if (!Object.hasOwn(fields, name)) throw new ExpressionError(notAmong(name, Object.keys(fields)));
    return { type: fields[name].type === 'category' ? 'text' : 'number', op: 'field', name };
  }

  private get all(): string[] {
    return [...Object.keys(this.settings.fields), ...Object.keys(this.settings.series), ...AMBIENT];
  }

  private series(name: string): Term {
    const series = this.settings.series[name];
    if ('lag' in series) return { type: 'number', op: 'lag' };
    const field = (source: string) => numeric(source, this.field(source));
    if ('change' in series) return { ...field(series.change), op: 'change', name: series.change };
    if ('difference' in series) return apply('number', '-', ...series.difference.map(field));
    if (this.expanding.includes(name)) {
      throw new ExpressionError(`a series cannot be defined by itself: ${[...this.expanding, name].join(' uses ')}`);
    }
    this.expanding.push(name);
    try {
      return this.read(series.expression, 'number');
    } finally {
      this.expanding.pop();
    }
  }
}

function numeric(name: string, term: Term): Term {
  if (term.type !== 'number') throw new ExpressionError(`${name} holds text, so name a numeric field`);
  return term;
}
