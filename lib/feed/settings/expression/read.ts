import type { ASTNode } from '@marcbachmann/cel-js';
import { messageOf } from '../../errors.js';
import { notAmong } from '../suggest.js';
import { cel, compilePattern } from './libraries.js';
import { apply, constant, ExpressionError, type Term, type TextFunction, type ValueType } from './term.js';

interface Scope {
  has(name: string): boolean;
  term(name: string): Term;
}

const OF_ONE_NUMBER = ['abs', 'floor', 'ceil', 'round', 'sqrt', 'log'] as const;
const TEXT_TESTS = ['contains', 'startsWith', 'endsWith', 'matches'] as const;
const FUNCTIONS = [...OF_ONE_NUMBER, 'min', 'max', 'has', 'previous', 'size', ...TEXT_TESTS];
const TYPE_WORDS = { number: 'a number', text: 'text', condition: 'a condition' };

/** What people bring from SQL, Python and spreadsheets. */
const HABITS: [RegExp, string][] = [
  [/[“”‘’]/, 'use straight quotes'],
  [/\bis\b/i, 'write has(FIELD) to ask whether a cell is filled in'],
  [/\b(and|or|not)\b/i, 'write &&, || and ! for and, or and not'],
  [/\bin\s*\(/i, 'write a list in square brackets'],
  [/<>/, 'write != for "is not equal to"'],
  [/===|!==|(?<![=!<>])=(?!=)/, 'compare with ==, !=, <= or >='],
  [/(?<![&|])[&|](?![&|])/, 'write && and ||'],
  [/(?<![\w)])\.\d/, 'write 0.5 for .5'],
];

function fail(message: string): never {
  throw new ExpressionError(message);
}

function parse(source: string): ASTNode {
  try {
    return cel().parse(source).ast;
  } catch (error) {
    if (!(error instanceof cel().ParseError)) throw error;
    const code = source.replace(/"[^"]*"|'[^']*'/g, '""');
    const habit = HABITS.find(([sign]) => sign.test(code))?.[1];
    const advice = error.code === 'invalid_escape_sequence' ? 'write a pattern as a raw string, r"\\d+"' : habit;
    const at = (error.range?.start ?? 0) + 1;
    return fail(`cannot read the expression at character ${at}: ${advice ?? error.summary}`);
  }
}

/** A function of a cell's text. A pattern is tried now, so that a bad one is a mistake in the settings. */
export function textTerm(call: TextFunction, subject: Term, argument = ''): Term {
  try {
    if (call.startsWith('matches')) compilePattern(argument);
  } catch (error) {
    fail(`${messageOf(error)}. Patterns are RE2, which has no look-around and no back-references`);
  }
  return { type: call === 'size' ? 'number' : 'condition', op: 'text', call, argument, args: [subject] };
}

/**
 * The library parses CEL, and this checks the part of it that makes sense on a record. The library's own checker and
 * evaluator are not used: they keep 1 and 1.0 apart, know no empty cells, and box every value.
 */
export function readExpression(source: string, type: ValueType, scope: Scope): Term {
  const quote = (node: ASTNode) => `\`${source.slice(node.start, node.end)}\``;

  function typed(node: ASTNode, wanted: ValueType): Term {
    const term = read(node);
    if (term.type === wanted) return term;
    let advice = wanted === 'condition' ? ': compare it with something' : '';
    if (term.type === 'condition' && wanted === 'number') advice = ': join comparisons with &&, as in a < b && b < c';
    if (term.op === 'constant' && wanted === 'text') advice = ': put it in quotes';
    if (term.op === 'constant' && term.type === 'text') advice = ': only a field of `type: category` holds text';
    if (term.op === 'field' && wanted === 'number') advice = ': a category is only compared with ==, != and in';
    if (term.op === 'field' && wanted === 'text') advice = ': give the field `type: category`';
    return fail(`${quote(node)} is ${TYPE_WORDS[term.type]} where ${TYPE_WORDS[wanted]} is needed${advice}`);
  }

  function literal(node: ASTNode, wanted: ValueType): number | string {
    const term = typed(node, wanted);
    return term.op === 'constant' ? term.value : fail(`${quote(node)} must be a fixed value`);
  }

  function equality([left, right]: ASTNode[]): Term {
    const [subject, other] = left.op === 'value' ? [right, left] : [left, right];
    const term = read(subject);
    const isEmpty = other.op === 'value' && (other.args === null || (other.args === '' && term.type === 'text'));
    if (isEmpty) return apply('condition', '!', apply('condition', 'has', term));
    if (term.type === 'text' && other.op === 'id' && !scope.has(other.args)) {
      fail(`${other.args} is no field: if it is a text, write "${other.args}"`);
    }
    const second = typed(other, term.type);
    return second.op === 'constant' && term.type === 'text'
      ? { type: 'condition', op: 'in', args: [term], members: [second.value] }
      : apply('condition', '==', term, second);
  }

  function call(node: ASTNode, name: string, args: ASTNode[]): Term {
    if (!FUNCTIONS.includes(name)) fail(notAmong(name, FUNCTIONS));
    const test = TEXT_TESTS.find((known) => known === name);
    const arity = test || name === 'min' || name === 'max' ? 2 : 1;
    if (args.length !== arity) fail(`${quote(node)}: ${name} works on ${arity === 1 ? 'one value' : 'two values'}`);
    if (name === 'has') return apply('condition', 'has', read(args[0]));
    if (name === 'previous') {
      const term = read(args[0]);
      return term.op === 'field' ? { ...term, op: 'previous' } : fail(`${quote(node)}: give previous a field`);
    }
    if (test || name === 'size') {
      const subject = typed(args[0], 'text');
      // Only the texts of the records at hand are known.
      if (subject.op !== 'field' && subject.op !== 'entity') fail(`${quote(node)}: give ${name} a field, or entity`);
      return textTerm(test ?? 'size', subject, test && String(literal(args[1], 'text')));
    }
    return apply('number', name as 'min', ...args.map((arg) => typed(arg, 'number')));
  }

  function read(node: ASTNode): Term {
    switch (node.op) {
      case 'value':
        if (typeof node.args === 'boolean') return { ...constant(Number(node.args)), type: 'condition' };
        if (typeof node.args === 'object') break;
        return constant(typeof node.args === 'string' ? node.args.normalize() : Number(node.args));
      case 'id':
        return scope.term(node.args);
      case '-_': {
        const term = typed(node.args, 'number');
        return term.op === 'constant' ? constant(-term.value) : apply('number', '-', constant(0), term);
      }
      case '!_':
        return apply('condition', '!', typed(node.args, 'condition'));
      case '+':
      case '-':
      case '*':
      case '/':
      case '%':
        return apply('number', node.op, ...node.args.map((arg) => typed(arg, 'number')));
      case '<':
      case '<=':
      case '>':
      case '>=': {
        const args = node.args.map((arg) => typed(arg, 'number'));
        return apply('condition', node.op.endsWith('=') ? '<=' : '<', ...(node.op[0] === '<' ? args : args.reverse()));
      }
      case '==':
        return equality(node.args);
      case '!=':
        return apply('condition', '!', equality(node.args));
      case '&&':
      case '||':
        return apply('condition', node.op, ...node.args.map((arg) => typed(arg, 'condition')));
      case '?:': {
        const [test, yes] = [typed(node.args[0], 'condition'), read(node.args[1])];
        return apply(yes.type, '?:', test, yes, typed(node.args[2], yes.type));
      }
      case 'in': {
        const [subject, list] = [read(node.args[0]), node.args[1]];
        if (list.op !== 'list') fail(`${quote(list)} must be a list, such as ["a", "b"]`);
        const members = list.args.map((member) => literal(member, subject.type));
        return { type: 'condition', op: 'in', args: [subject], members };
      }
      case 'call':
        return call(node, ...node.args);
      case 'rcall':
        return call(node, node.args[0], [node.args[1], ...node.args[2]]);
    }
    return fail(`${quote(node)} has no meaning in a rule: use fields, numbers, texts, operators and functions`);
  }

  return typed(parse(source), type);
}
