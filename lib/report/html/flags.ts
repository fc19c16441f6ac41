import type { Violation } from '../../engine/findings.js';
import { cut } from '../../feed/words.js';
import { rounded } from '../numbers.js';

/** A violation as the report lists it. */
export type Flag = Omit<Violation, 'detected' | 'severity'>;

const LONGEST_TEXT = 240;
/** A broken hard rule has no score. It is certain, so it ranks with a strong surprise. */
const HARD_RULE = 6;

export const weightOf = ({ score, explanation }: Flag): number => (explanation ? 0 : (score ?? HARD_RULE));
export const gravestFirst = (a: Flag, b: Flag): number => weightOf(b) - weightOf(a) || a.time - b.time;

/** The cross-check is about a whole day, though it is stamped at the close. */
export const isOfOnePeriod = ({ check }: Pick<Flag, 'check'>): boolean => !check.startsWith('reference');

const short = (text: string | undefined) => (text ? cut(text, LONGEST_TEXT) : undefined);

export function flagOf(violation: Violation): Flag {
  const { entity, time, type, check, field, observed, file, line } = violation;
  return {
    entity,
    time,
    type,
    check,
    field,
    score: rounded(violation.score, 3) ?? undefined,
    observed: typeof observed === 'string' ? short(observed) : (rounded(observed, 8) ?? undefined),
    expected: rounded(violation.expected, 6) ?? undefined,
    low: rounded(violation.low, 6) ?? undefined,
    high: rounded(violation.high, 6) ?? undefined,
    file,
    line,
    detail: short(violation.detail),
    explanation: short(violation.explanation),
  };
}

/** The gravest few, with every check heard before any is heard twice. */
export function gravest<T extends Flag>(flags: readonly T[], most: number): T[] {
  if (flags.length <= most) return [...flags];
  const heard = new Map<string, number>();
  const turns = [...flags].sort(gravestFirst).map((flag) => {
    const turn = heard.get(flag.check) ?? 0;
    heard.set(flag.check, turn + 1);
    return { flag, turn };
  });
  return turns
    .sort((a, b) => a.turn - b.turn)
    .slice(0, most)
    .map(({ flag }) => flag);
}
