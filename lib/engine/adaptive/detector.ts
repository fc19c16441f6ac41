import type { Feed } from '../../feed/feed.js';
import type { Check } from '../entity/check.js';
import { AmountCheck } from './amounts.js';
import { levelsOf } from './level.js';
import { MoveCheck } from './moves.js';
import { RunCheck } from './runs.js';
import { SilenceCheck } from './silence.js';
import { SpikeCheck } from './spikes.js';
import { flatRun, staleRepeat, zeroRun } from './symptoms.js';
import { TimeShiftCheck } from './time-shift.js';
import { Tuning } from './tuning.js';

export const silenceCheck = (feed: Feed, { flags }: { flags: boolean }): Check =>
  new SilenceCheck(new Tuning(feed), flags);

/** The default detector. Runs come first, since they claim periods, then amounts, which excuse moves, which excuse spikes. */
export function adaptiveChecks(feed: Feed): Check[] {
  const tuning = new Tuning(feed);
  const levels = levelsOf(feed);
  const amounts = feed.fields.filter(({ behaves, type }) => behaves === 'amount' && type !== 'category');
  const ranged = levels.find(({ highest, lowest }) => highest !== lowest);
  const symptoms = [
    ...(ranged ? [staleRepeat(feed, true, ranged)] : []),
    ...amounts.map((field, i) => zeroRun(field, i === 0, levels[0])),
    ...(levels.length + amounts.length > 0 ? [staleRepeat(feed, !ranged)] : []),
    ...levels.map((level, i) => flatRun(level, i === 0)),
  ];
  return [
    ...symptoms.map((symptom) => new RunCheck(tuning, symptom)),
    ...amounts.map((field, i) => new AmountCheck(tuning, field, i === 0)),
    new SilenceCheck(tuning, true),
    ...levels.map((level, i) => new MoveCheck(tuning, level, i === 0)),
    ...amounts.map((field) => new SpikeCheck(tuning, field)),
    ...(amounts.length > 0 && !feed.calendar.neverCloses ? [new TimeShiftCheck(tuning)] : []),
  ];
}
