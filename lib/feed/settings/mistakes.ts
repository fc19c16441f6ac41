import type { z } from 'zod';
import { adviceFor, nearest, notAmong } from './suggest.js';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list, such as [a, b]',
  tuple: 'a list, such as [a, b]',
  object: 'keys and values under it',
  record: 'keys and values under it',
};

const shown = (input: unknown): string =>
  Array.isArray(input) ? 'a list' : typeof input === 'object' ? 'a map' : JSON.stringify(input).slice(0, 60);

const isGiven = (input: unknown): boolean => input !== undefined && input !== null;

/** Words for the mistakes that a setting has no message of its own for. */
export const wording: z.core.$ZodErrorMap = (issue) => {
  const { input } = issue;
  switch (issue.code) {
    case 'invalid_type': {
      const kind = KINDS[issue.expected] ?? issue.expected;
      if (!isGiven(input)) return `it is missing: write ${kind}`;
      if (issue.expected === 'string' && typeof input !== 'object') return `put ${input} in quotes`;
      return `write ${kind}, not ${typeof input === 'number' ? input : shown(input)}`;
    }
    case 'invalid_value':
      return typeof input === 'string' && issue.values.every((value) => typeof value === 'string')
        ? notAmong(input, issue.values)
        : `choose from ${issue.values.join(', ')}`;
    case 'too_small':
      if (issue.origin === 'array') return `list at least ${issue.minimum}`;
      if (issue.origin === 'string') return 'it is empty: write some text';
      return `write a number ${issue.inclusive ? 'of at least' : 'above'} ${issue.minimum}`;
    case 'too_big':
      if (issue.origin === 'array') return `list at most ${issue.maximum}`;
      if (issue.origin === 'string') return `use at most ${issue.maximum} characters`;
      return `write a number ${issue.inclusive ? 'of at most' : 'below'} ${issue.maximum}`;
    case 'unrecognized_keys':
      // Only here is the schema at hand. `mistakesIn` takes its keys back out of the message.
      return Object.keys((issue.inst as z.ZodObject).shape).join();
    case 'invalid_union': {
      const ways = issue.errors.map(([{ code, message }]) =>
        code === 'unrecognized_keys' ? `use the keys ${message}` : message.replace(/^it is missing: |, not .*/g, ''),
      );
      return [...new Set(ways)].join(', or ');
    }
    default:
      return undefined;
  }
};

/** How unlike one of a union's forms the given value is. */
function misfit(issues: readonly Issue[]): number {
  let sum = 0;
  for (const issue of issues) {
    if (issue.code === 'unrecognized_keys') {
      for (const key of issue.keys) sum += nearest(key, issue.message.split(',')) ? 1 : 10;
    } else if (issue.path.length === 0 && (issue.code === 'invalid_type' || issue.code === 'invalid_value')) {
      return Infinity;
    } else if (issue.input === undefined) sum += 2;
  }
  return sum;
}

/** A setting's place, such as `rules[2].speed.max`. */
const keyOf = (path: readonly PropertyKey[]): string =>
  path.map((step, i) => (typeof step === 'number' ? `[${step}]` : `${i > 0 ? '.' : ''}${String(step)}`)).join('');

/** Each issue as `key: what to do`. Of a union's forms, the one that the user plainly meant speaks. */
export function mistakesIn(issues: readonly Issue[], under: readonly PropertyKey[] = []): string[] {
  // A misspelt key is one mistake, and not also a missing one.
  const misspelt = issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => keyOf([...issue.path, nearest(key, issue.message.split(',')) ?? key]))
      : [],
  );
  return issues.flatMap((issue) => {
    const path = [...under, ...issue.path];
    if (issue.input === undefined && misspelt.includes(keyOf(issue.path))) return [];
    if (issue.code === 'invalid_key') return mistakesIn(issue.issues, path);
    if (issue.code === 'unrecognized_keys') {
      const known = issue.message.split(',');
      return issue.keys.map((key) => `${keyOf([...path, key])}: there is no such key: ${adviceFor(key, known)}`);
    }
    if (issue.code === 'invalid_union') {
      const misfits = issue.errors.map(misfit);
      const least = Math.min(...misfits);
      const meant = issue.errors.filter((_, i) => misfits[i] === least);
      if (meant.length === 1 && least < Infinity) return mistakesIn(meant[0], path);
    }
    return `${keyOf(path) || 'top level'}: ${issue.message}`;
  });
}
