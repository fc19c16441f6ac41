import type { Session } from '../../feed/calendar.js';
import type { Feed } from '../../feed/feed.js';
import { counted, plural, withCommas } from '../../feed/words.js';
import type { Condition } from '../findings.js';
import { Column, FAULT_SHARES, Spread, type SpreadName, TALLY_UNIT } from '../tally.js';
import { fewestFeedWide, type Signal, severityOfShare } from './signal.js';

/** Evidence gathered over the latest periods. Plain JSON. */
export interface Evidence {
  sum: number;
  since: number;
}

export interface SpreadState extends Record<SpreadName, Evidence> {
  /** For use before entities are learned: the recent records in a period, and those missed in the present silence. */
  rate: number;
  missed: Evidence;
}

export const newSpreadState = (): SpreadState => ({
  silent: { sum: 0, since: 0 },
  flat: { sum: 0, since: 0 },
  stale: { sum: 0, since: 0 },
  zero: { sum: 0, since: 0 },
  rate: 0,
  missed: { sum: 0, since: 0 },
});

/** The sum of log likelihood ratios that opens an incident. */
const CONVINCING = 14;
/** A quiet spell touches many entities at once, so this much of a period's evidence is put down to that. */
const LULL = { each: 0.03, most: 8 };
const COMMON = 0.6;
const RATE_FADE = 0.1;

/** The symptoms by which each condition shows across the feed, and the kind of incident that each opens. */
export const SPREADS_OF: Partial<Record<Condition, SpreadName[]>> = {
  silent: ['silent'],
  frozen: ['stale', 'flat'],
  zero: ['zero'],
};
export const KIND_OF = { silent: 'outage', flat: 'frozen', stale: 'frozen', zero: 'zeros' } as const;

function gather(evidence: Evidence, time: number, more: number): boolean {
  if (evidence.sum === 0) evidence.since = time;
  evidence.sum = more > 0 ? evidence.sum + more : 0;
  return evidence.sum >= CONVINCING;
}

/** How much likelier a period's affected entities are under a shared fault than by their own habits. */
function weigh(tally: readonly number[], at: number, opening: boolean): number {
  const [watched, affected] = [tally[at + Spread.watched], tally[at + Spread.affected]];
  const excess = affected - tally[at + Spread.expected] / TALLY_UNIT;
  if (affected === 0 || (affected < watched && Math.round(excess) < fewestFeedWide(watched))) return 0;
  // Flats and zeros that are common anyway come and go together, with the night or a holiday.
  if (at !== Column.silent && affected < watched && excess < COMMON * affected) return 0;
  // Where most entities are out of the count, the few that are left do not speak for the feed.
  if (affected < fewestFeedWide(tally[Column.live]) && tally[Column.records] > affected) return 0;
  const ratios = FAULT_SHARES.map(
    (share, i) => tally[at + Spread.evidence + i] / TALLY_UNIT + (watched - affected) * Math.log(1 - share),
  );
  // Many entities may open late together, so at the open only the whole feed counts.
  const best = opening ? ratios[ratios.length - 1] : Math.max(...ratios);
  return Math.max(0, best - Math.min(LULL.most, LULL.each * watched));
}

/** The signal of a condition that more entities share than chance allows. `ongoing` says that it was given just now. */
export function spreadSignal(
  feed: Feed,
  state: SpreadState,
  condition: SpreadName,
  session: Session,
  time: number,
  tally: readonly number[],
  ongoing: boolean,
): Signal | undefined {
  const at = Column[condition];
  const [records, live] = [tally[Column.records], tally[Column.live]];
  const opening = time === session.starts[0] && session.due > 1 && !feed.calendar.neverCloses;
  const dead = condition === 'silent' && records === 0 && live > 0;
  let convinced = gather(state[condition], time, weigh(tally, at, opening));
  let { since } = state[condition];
  if (condition === 'silent') {
    const unlearned = tally[at + Spread.watched] === 0;
    // A feed that has never been heard from is taken to be due a record in every period.
    const missing = dead && unlearned ? state.rate || 1 : 0;
    // A silence that was no outage is part of the feed's usual rate.
    if (!dead && state.rate > 0 && state.missed.sum < CONVINCING)
      state.rate *= (1 - RATE_FADE) ** (state.missed.sum / state.rate);
    if (gather(state.missed, time, missing)) [convinced, since] = [true, state.missed.since];
    if (!dead) state.rate += (state.rate === 0 ? 1 : RATE_FADE) * (records - state.rate);
  }
  if (!convinced && !(dead && ongoing)) return undefined;

  const affected = dead ? live : tally[at + Spread.affected];
  const { entity, record } = feed.settings.words;
  const some = `${withCommas(affected)} of ${counted(live, entity)}`;
  const usual = tally[at + Spread.expected] / TALLY_UNIT;
  const shared = {
    kind: KIND_OF[condition],
    severity: severityOfShare(affected, live),
    since,
    affected,
    spoilsLearning: true,
  };
  if (condition === 'silent') {
    const due = tally[at + Spread.watched] > 0 ? records + tally[at + Spread.affected] - usual : state.rate || live;
    return {
      ...shared,
      summary: dead ? `No ${plural(record)} from any ${entity}` : `No ${plural(record)} from ${some}`,
      cause: dead ? 'The feed or its upload has stopped, or its source is halted.' : 'Part of the feed has stopped.',
      observed: `${counted(records, entity)} reporting`,
      expected: `about ${withCommas(due)}`,
      checks: ['gap'],
      neverNormal: dead,
    };
  }
  const counts = { observed: counted(affected, entity), expected: `about ${withCommas(usual)}` };
  if (condition === 'zero') {
    const cause = 'A field is being filled with zeros.';
    return { ...shared, ...counts, summary: `Zeros from ${some}`, cause, checks: ['zero-run'] };
  }
  const cause = 'The source is repeating its last values.';
  return {
    ...shared,
    ...counts,
    summary: `Values are frozen for ${some}`,
    cause,
    checks: ['flat-run', 'stale-repeat'],
  };
}
