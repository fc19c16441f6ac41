import type { Rule } from '../../feed/settings/rules.js';
import { durationOf } from '../../feed/time.js';
import type { Check } from '../entity/check.js';
import { Presence } from '../entity/frame.js';
import { minus } from './kernels.js';
import { type RuleParts, rounded } from './rule.js';

/** The latest value and, after a breach, the one before it: each with its place in time, in records or in `by`. */
const [KNOWN, COUNT, LAST, LAST_PLACE, SOUND, SOUND_PLACE, STATE_SIZE] = [0, 1, 2, 3, 4, 5, 6];

/** How much a value may change for each unit of distance between two records. */
interface Slope {
  min: number;
  max: number;
  strict: boolean;
  detail: string;
}

function slopeOf(rule: Rule<'order' | 'step' | 'speed'>, period: string): Slope {
  if ('order' in rule) {
    const [min, max] = rule.order.endsWith('increasing') ? [0, Infinity] : [-Infinity, 0];
    const detail = `${rule.field} is not ${rule.order.replace('-', ' ')}${rule.by ? ` with ${rule.by}` : ''}`;
    return { min, max, strict: rule.order.startsWith('strictly'), detail };
  }
  const { min = -Infinity, max = Infinity } = 'step' in rule ? rule.step : rule.speed;
  const per = 'speed' in rule ? (rule.speed.per ?? period) : undefined;
  const range = [min > -Infinity && `at least ${min}`, max < Infinity && `at most ${max}`].filter(Boolean);
  const detail = `${rule.field} should change by ${range.join(' and ')} ${per ? `in ${per}` : 'a record'}`;
  const unit = per ? durationOf(per) : 1;
  return { min: min / unit, max: max / unit, strict: false, detail };
}

function fits({ min, max, strict }: Slope, before: number, value: number, distance: number): boolean {
  // Records that tie in `by` may stand in any order.
  if (distance === 0) return true;
  const change = distance > 0 ? minus(value, before) : minus(before, value);
  if (change === 0 && strict) return false;
  const [least, most] = [min * Math.abs(distance), max * Math.abs(distance)];
  return (change >= least || minus(change, least) === 0) && (change <= most || minus(change, most) === 0);
}

/**
 * Order dependencies, sequential dependencies and speed constraints: each bounds the change between an entity's
 * consecutive records. After a breach, a record may follow from either side of it, so that a spike counts once.
 */
export function stepRule(parts: RuleParts, rule: Rule<'order' | 'step' | 'speed'>): Check {
  const { field, perSession } = rule;
  const slope = slopeOf(rule, parts.feed.settings.period);
  const subject = parts.values(field);
  const by = 'order' in rule && rule.by ? parts.values(rule.by) : undefined;
  const byTime = 'speed' in rule;
  return parts.unbrokenCheck(STATE_SIZE, (frame, { state }) => {
    const { from, to, presence, session } = frame;
    const values = subject.of(frame);
    const places = by ? by.of(frame) : byTime ? session.starts : undefined;
    if (perSession && from === 0) state[KNOWN] = 0;
    for (let p = from; p < to; p++) {
      // An invalid record is not judged, but it took its place in the sequence.
      if (presence[p] === Presence.invalid) state[COUNT]++;
      const value = values[p];
      if (presence[p] !== Presence.valid || Number.isNaN(value)) continue;
      const place = places ? places[p] : ++state[COUNT];
      if (Number.isNaN(place)) continue;
      const distance = place - state[LAST_PLACE];
      const sound =
        state[KNOWN] === 0 ||
        fits(slope, state[LAST], value, distance) ||
        (state[KNOWN] === 2 && fits(slope, state[SOUND], value, place - state[SOUND_PLACE]));
      if (!sound) {
        if (!parts.isExcepted(frame, p)) {
          parts.flag(frame, p, { field, observed: value, ...rangeFrom(state[LAST], slope, distance) });
        }
        state[SOUND] = state[LAST];
        state[SOUND_PLACE] = state[LAST_PLACE];
      }
      state[KNOWN] = sound ? 1 : 2;
      state[LAST] = value;
      state[LAST_PLACE] = place;
    }
  });
}

function rangeFrom(before: number, { min, max, detail }: Slope, distance: number) {
  const ends = (distance > 0 ? [min, max] : [max, min]).map((slope) => before + slope * distance);
  const [low, high] = ends.map((end) => (Number.isFinite(end) ? rounded(end) : undefined));
  return { low, high, detail: `${detail}, and was ${rounded(before)}` };
}
