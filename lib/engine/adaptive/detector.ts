import type { Feed } from '../../feed/feed.js';
import type { Check } from '../entity/check.js';
import { AmountShiftCheck } from './amount-shifts.js';
import { AmountCheck } from './amounts.js';
import { DepartureCheck } from './departures.js';
import { lostDigits } from './digits.js';
import { FingerprintCheck } from './fingerprints.js';
import { cellsOf, fieldsByName, levelsOf } from './level.js';
import { LevelShiftCheck } from './level-shifts.js';
import { MoveCheck } from './moves.js';
import {
  cycle,
  emptyRun,
  faint,
  moveWithout,
  noRange,
  stuckAmount,
  stuckRange,
  wildAmount,
  wildLevel,
} from './rare-kinds.js';
import { RareRunCheck } from './rare-runs.js';
import { flatRun, staleRepeat, zeroRun } from './run-kinds.js';
import { RunCheck } from './runs.js';
import { SilenceCheck } from './silence.js';
import { SpikeCheck } from './spikes.js';
import { Clock } from './thresholds.js';
import { TimeShiftCheck } from './time-shift.js';
import { Tuning } from './tuning.js';

export const silenceCheck = (feed: Feed, { flags }: { flags: boolean }): Check =>
  new SilenceCheck(new Tuning(feed), flags);

/**
 * The default detector. Runs come first, since they claim cells, then amounts, which excuse moves, which excuse spikes.
 * The checks that follow lasting changes read what those have measured.
 */
export function adaptiveChecks(feed: Feed): Check[] {
  const tuning = new Tuning(feed);
  const { news } = tuning.preset;
  const levels = levelsOf(feed);
  const amounts = fieldsByName(feed).filter(({ behaves, type }) => behaves === 'amount' && type !== 'category');
  // An amount goes with a level where the preset says so, or where the feed has one of each.
  const paired = <T extends { name: string }>(all: T[], name?: string) =>
    all.find((one) => one.name === name) ?? (all.length === 1 ? all[0] : undefined);
  const [level, amount] = [paired(levels, news?.level), paired(amounts, news?.amount)];
  const pairCells = [...(level ? cellsOf(level) : []), ...(amount ? [amount.index] : [])];
  const ranged = levels.filter(({ highest, lowest }) => highest !== lowest);
  const [amountCells, levelCells] = [amounts.map(({ index }) => index), levels.map(({ last }) => last)];
  const watched = levels.length + amounts.length;

  const runs = [
    ...ranged.slice(0, 1).map((one) => staleRepeat(feed, one)),
    ...amounts.map((one) => (one === amount ? zeroRun(one, pairCells, level) : zeroRun(one, [one.index]))),
    ...(watched > 0 ? [staleRepeat(feed)] : []),
    ...levels.map((one) => flatRun(one, one === level ? pairCells : cellsOf(one))),
  ].filter(({ check, rename }) => feed.isEnabled(check) || rename);
  const levelDigits = levels.map((one) => new RareRunCheck(tuning, lostDigits(tuning, one.name, cellsOf(one))));
  const amountDigits = amounts.map((one) => new RareRunCheck(tuning, lostDigits(tuning, one.name, [one.index])));
  const rareRuns = [
    ...(watched > 1 || !feed.isEnabled('stale-repeat') ? amounts.map(stuckAmount) : []),
    ...ranged.flatMap((one) => [stuckRange(one), noRange(one)]),
    ...levels.filter((one) => !ranged.includes(one)).map(faint),
    ...levels.map((one) => wildLevel(one, one === level && amount ? amount.index : -1)),
    ...amounts.map(wildAmount),
    ...(watched > 0 ? [cycle([...levelCells, ...amountCells], feed.settings.words.record)] : []),
    ...(news && amount && level ? [moveWithout(amount, level)] : []),
    ...fieldsByName(feed).flatMap((one) => (one.required || !feed.isEnabled('empty-run') ? [] : emptyRun(one))),
  ];
  const amountChecks = amounts.map((one) => new AmountCheck(tuning, one, one === amount));
  const moveChecks = levels.map((one) => new MoveCheck(tuning, one, one === level));
  const departureChecks = levels.map((one) => (one.name === news?.level ? undefined : new DepartureCheck(tuning, one)));
  const hasClock = watched > 0 && tuning.hasNights && feed.period <= Clock.longestPeriod;
  return [
    ...runs.map((kind) => new RunCheck(tuning, kind)),
    ...amountChecks,
    new SilenceCheck(tuning, true),
    ...moveChecks,
    ...departureChecks.filter((check) => check !== undefined),
    ...amounts.map((one) => new SpikeCheck(tuning, one, one === amount)),
    ...levelDigits,
    ...amountDigits,
    ...rareRuns.map((kind) => new RareRunCheck(tuning, kind)),
    ...(watched > 0 ? [new FingerprintCheck(tuning, levels.length > 0 ? levelCells : amountCells)] : []),
    ...levels.map(
      (one, i) =>
        new LevelShiftCheck(
          tuning,
          one,
          moveChecks[i],
          levelDigits[i],
          departureChecks[i],
          amountChecks.find(({ field }) => field === amount),
        ),
    ),
    ...amounts.map((one, i) => new AmountShiftCheck(tuning, one, amountChecks[i], amountDigits[i])),
    ...(hasClock ? [new TimeShiftCheck(tuning, amountCells, levelCells)] : []),
  ];
}
