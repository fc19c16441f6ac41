export type ValueType = 'number' | 'text' | 'condition';

/** What a record has besides its fields. */
export const AMBIENT = ['entity', 'hour', 'minute', 'weekday'] as const;

export type TextFunction = 'size' | 'contains' | 'startsWith' | 'endsWith' | 'matches' | 'matchesWhole';
export type Operator =
  | ('+' | '-' | '*' | '/' | '%' | 'min' | 'max' | 'abs' | 'floor' | 'ceil' | 'round' | 'sqrt' | 'log')
  | ('==' | '<' | '<=' | '&&' | '||' | '!' | '?:' | 'has');

/** An expression whose names are resolved and whose types agree. Derived series are written out in it. */
export type Term = { type: ValueType } & (
  | { op: 'constant'; value: number | string }
  | { op: 'field' | 'previous' | 'change'; name: string }
  | { op: 'lag' | (typeof AMBIENT)[number] }
  | { op: 'in'; args: [Term]; members: (number | string)[] }
  | { op: 'text'; args: [Term]; call: TextFunction; argument: string }
  | { op: 'apply'; args: Term[]; operator: Operator }
);

/** What is wrong with an expression, and how to fix it. */
export class ExpressionError extends Error {
  override name = 'ExpressionError';
}

export const constant = (value: number | string): Term => ({
  type: typeof value === 'string' ? 'text' : 'number',
  op: 'constant',
  value,
});

export const apply = (type: ValueType, operator: Operator, ...args: Term[]): Term => ({
  type,
  op: 'apply',
  operator,
  args,
});

export const leavesOf = (term: Term): Term[] => ('args' in term ? term.args.flatMap(leavesOf) : [term]);

/** Whether it reads the entity's previous record. */
export const looksBack = (term: Term): boolean =>
  leavesOf(term).some(({ op }) => op === 'previous' || op === 'change' || op === 'lag');

/** The paper's Table 1: one column or several, one row or several. The time and the entity are columns too. */
export function constraintType(terms: Term[], severalRows = false): 1 | 2 | 3 | 4 {
  const leaves = terms.flatMap(leavesOf).filter(({ op }) => op !== 'constant');
  const columns = new Set(leaves.map((leaf) => ('name' in leaf ? leaf.name : leaf.op === 'entity' ? '#id' : '#time')));
  if (severalRows || terms.some(looksBack)) return columns.size > 1 ? 4 : 3;
  return columns.size > 1 ? 2 : 1;
}
