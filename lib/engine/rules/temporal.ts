import type { Rule } from '../../feed/settings/rules.js';
import { durationOf } from '../../feed/time.js';
import type { Check } from '../entity/check.js';
import { compile } from './evaluate.js';
import type { RuleParts } from './rule.js';

/** The first and the latest time at which `when` held with no `then` since. */
const [WAITING, FIRST, LATEST, STATE_SIZE] = [0, 1, 2, 3];

/** When A, then B within a time. One B answers every A before it, so two times are all that need remembering. */
export function temporalRule(parts: RuleParts, rule: Rule<'when'>): Check {
  const [cause, effect] = [rule.when, rule.then].map((source) => compile(parts.feed, parts.condition(source)));
  const within = durationOf(rule.within);
  const detail = `${rule.when} was not followed by ${rule.then} within ${rule.within}`;
  return parts.unbrokenCheck(STATE_SIZE, (frame, { state }) => {
    const { from, to, row } = frame;
    const { starts } = frame.session;
    const [causes, effects] = [cause.of(frame), effect.of(frame)];
    for (let p = from; p < to; p++) {
      const now = starts[p];
      const answered = row[p] >= 0 && effects[p] === 1;
      while (state[WAITING] && (answered ? now > state[FIRST] + within : now >= state[FIRST] + within)) {
        // The record at fault is long gone, so it is named by its time alone.
        parts.flag(frame, p, { time: state[FIRST], field: '', detail, file: undefined, line: undefined });
        state[WAITING] = Number(state[LATEST] > state[FIRST]);
        state[FIRST] = state[LATEST];
      }
      if (answered) state[WAITING] = 0;
      else if (row[p] >= 0 && causes[p] === 1 && !parts.isExcepted(frame, p)) {
        if (!state[WAITING]) state[FIRST] = now;
        state[WAITING] = 1;
        state[LATEST] = now;
      }
    }
  });
}
