// When a symptom becomes a fault, and when it is over. Evidence is in decades: minus the log10 of the chance that
// sound data does the same. These are enums so that the bundler writes them into the loops over records.
import type { Feed } from '../../feed/feed.js';
import { DAY, durationOf, MINUTE } from '../../feed/time.js';

/** How many periods a symptom lasts in one entity before it is a fault. */
export function gravePeriods({ settings, period }: Feed): number {
  const { graveAfter } = settings.incidents;
  const usual = Math.max(30 * MINUTE, Math.min(8 * period, Math.max(DAY, 2 * period)));
  return Math.max(1, Math.ceil((graveAfter ? durationOf(graveAfter) : usual) / period));
}

/** The evidence that makes a symptom that comes and goes a fault. Long periods have few records to give it. */
export const scatteredEvidence = (grave: number): number => 6 + 0.6 * Math.min(grave, 40);

/** The evidence that a symptom keeps coming, from the nth period of a run, where `share` of the periods usually have it. */
export const scatterOf = (share: number, length: number): number =>
  length > Suspicion.countedOfRun
    ? 0
    : Math.max(0, Math.min(Suspicion.mostPerPeriod, -Math.log10(Suspicion.slowDay * share)));

/** The evidence that a sound period takes from a suspect, whose runs usually start with some `chance`. */
export const decayOf = (chance: number): number =>
  Math.max(Suspicion.leastDecay, Suspicion.decay * Math.min(1, Math.sqrt(chance / Suspicion.everyday)));

export enum Suspicion {
  /** Decades from which a suspect is reported. Any lower, and every thin entity's gaps would be. */
  reported = 1.5,
  /** Decades beyond which more says nothing, so that a long suspect's report stops changing. */
  mostReported = 12,
  /** Decades that one period can give: no learned chance under 1 in 500 is trusted. */
  mostPerPeriod = 2.7,
  /** Decades that a sound period takes away, so that evidence builds only where about one period in five is affected. */
  decay = 0.4,
  /** Where runs start with less than the `everyday` chance, it shrinks to this: one period in twenty is then enough. */
  leastDecay = 0.13,
  everyday = 0.005,
  /** Multiples of its usual share that an entity shows a symptom in on a slow day. Only more is evidence. */
  slowDay = 5,
  /** Periods of one run that count as evidence that a symptom keeps coming. */
  countedOfRun = 3,
  /** The share of `gravePeriods` that a drift or a rare run lasts before it is counted with others. */
  lasted = 0.25,
}

export enum Recovery {
  /** Sound periods that end a fault that never paused. */
  periods = 3,
  /** Multiples of an episode's mean pause that are added, so that one more pause is not taken for its end. */
  pauses = 10,
  /** Sessions after which any pause is an end. */
  mostSessions = 3,
  /** Decades in one run that undo a recovery. */
  relapse = 2,
}

/** Runs of gaps, zeros, repeats and the like. */
export enum Run {
  /** Decades beyond a glitch's that make a lasting run a fault. */
  margin = 5,
  /** Decades beyond which the entity's longest runs excuse nothing, as with zeros by day in what rests at night. */
  overwhelming = 16,
  /** A fault is this many times as long as the runs that the entity has had in two sessions. */
  habitFactor = 3,
  /** Where runs start with no more than this chance, length alone makes a fault. Daily records give no more evidence. */
  rareChance = 0.05,
  /** Units of its last digit within which a daily field's step to rest or to zero is that of a small count. */
  slightStep = 10,
  /** Periods for which a field that has always rested may rest, and the share of them kept after each that it moves in. */
  restLength = 1e6,
  restRetention = 0.8,
  /** Periods that must have been seen before a symptom is called rare. */
  rareAfter = 30,
  /** Decades that make a run of a rare symptom, such as round numbers, a fault. */
  rareEvidence = 8,
  /** Decades for each period from which a feed of few records needs only half of that, the symptom being all but unseen. */
  unseenEvidence = 1.9,
  /** The share of periods above which such a symptom is the entity's way, and no evidence. */
  commonChance = 0.4,
}

/** Steps of a level, in multiples of the largest ordinary step. */
export enum Step {
  /** A fault at once. */
  extreme = 5,
  /** A fault if it stays. */
  lasting = 2,
  /** The share of a step that may be left when it counts as undone, and the most as a log ratio. */
  undone = 0.5,
  mostLeft = 0.4,
  /** The share of a step within which a level has drifted back to where it was. */
  drifted = 0.15,
  /** A step that the level has drifted back from, as after a refill, excuses later ones up to this factor larger. */
  tolerated = 1.5,
  /** Expected ranges towards which a learned limit is drawn, since that one allows for the rarest flags. */
  typicalLimit = 5,
  /** Units of its last digit by which any level may step. */
  leastDigits = 3,
  /** As a share of a positive level: a step that is looked at whatever has been learned. */
  alwaysJudged = 0.3,
}

/** A level against its usual value for the time. */
export enum Departure {
  /** Deviations of the recent mean that are a fault if they stay, and the multiple of its furthest in two sessions. */
  lasting = 6,
  beyondHabit = 1.8,
  /** Deviations within which the level is back. */
  back = 3,
  /** The share of a session for which it must be so, if it did not step back. */
  settled = 0.5,
  /** Deviations of one record that make an unusual step a fault, and that are beyond doubt. */
  unusual = 3.5,
  certain = 6,
  /** The share of a certain departure that may be left when a step has undone it. */
  undone = 0.25,
  /** Deviations by which one record can move the recent mean, and the baseline. */
  mostCounted = 12,
  mostTaught = 3,
  /** Records that the baseline must have seen, and the least deviation as a share of the value. */
  leastRecords = 20,
  leastShare = 1e-4,
  /** The factor from which a level's old steps say nothing of its new ones. */
  otherScale = 1.5,
}

/** An amount against its baseline. Sizes are log ratios; deviations count the record's noise and the level's own. */
export enum Drift {
  /** Under this size, nothing is suspect however steady the series. */
  slight = 0.3,
  /** Deviations of the level that a suspect's recent mean exceeds, and deviations that a single record does. */
  suspect = 2,
  suspectAtOnce = 3,
  /** The share of a fault's size from which an amount is followed. */
  followed = 0.8,
  /** The share by which a suspect's size changes before the monitor is told. */
  restated = 0.1,
  /** The weight of a record in the recent mean. */
  recentRate = 0.25,
  /** The level's deviation before it is learned, in those of a record, and the sessions that this counts for. */
  priorSpread = 0.6,
  priorWeight = 2,
  /** Deviations between sound and faulty that an episode's smoothed size must have, and the most records it takes. */
  clearance = 4,
  mostSmoothed = 8,
  /** The share of a session, up to `gravePeriods`, for which an amount is back before it has recovered. */
  settled = 0.125,
  /** Multiples of the furthest that an amount has strayed in two sessions, within which it is no fault. */
  beyondHabit = 1.2,
  /** The growth that makes a suspect another episode, and rising amounts a running total. */
  outdone = 1,
  /** Where news is told apart, no quiet or busy day is larger than this: 11 times. */
  beyondQuiet = 2.4,
  /** The fall that a session with an early close may have besides. */
  shortSession = 1.2,
  /** Times that a weekday is seen before its baseline is trusted alone. The first may have been a holiday. */
  trustedAfter = 3,
  /** Deviations, and the least size, of a fault that has lasted. */
  lasting = 5,
  leastLasting = 0.4,
  /** Deviations of a fault at once, and its least size beyond a lasting one's. */
  extreme = 9,
  leastExtreme = 0.6,
  /** The least size of a fault during the warm-up: 30 times. */
  leastWhileWarming = 3.4,
  /** Records in a row without a fall that make a raised amount a running total. Chance gives 1 in 40,000. */
  rises = 8,
}

/** Records that equal those of an earlier session or of another entity. */
export enum Copy {
  /** Decades that one record can give, so that a fault takes two. */
  mostPerRecord = 6,
  /** Decades that make a replay a fault, and a twin once the number of other entities is allowed for. */
  evidence = 8,
  twinEvidence = 6.5,
  /** The share of records from which repeating earlier sessions is an entity's way, as it is a schedule's. */
  habitualShare = 0.3,
  /** Sessions of the warm-up in which entities must agree to be known as sharing a source. */
  aliasSessions = 3,
}

/** Glitches over time. */
export enum Glitches {
  /** Periods with a breach of a hard rule that make a fault, unless `gravePeriods` are fewer. */
  breaches = 10,
  /** Sessions in a row with a breach that do. */
  breachSessions = 3,
  /** Decades for each learned glitch, and the fewest glitches of a fault. */
  evidence = 3,
  fewest = 5,
  /** Decades that a period without one takes away: evidence builds from one glitch in 30 periods. */
  decay = 0.1,
  /** Multiples of its expected range by which one value is a fault at once. */
  extreme = 10,
}

/** Many suspects together. */
export enum Pooling {
  /** The fewest entities, and the least share of the feed, that make a fault shared. */
  fewest = 3,
  share = 0.02,
  /** Decades that they must give together, beyond the number of ways to pick them. */
  evidence = 6,
  /** Decades of each one's evidence that are put down to a lull, which touches many entities at once. */
  lull = 0.3,
  /** Runs began together if their starts are no further apart than `gravePeriods` over this. */
  onsetsInGrave = 10,
  /** Milliseconds after the open for which late starters are waited for. */
  opening = 240_000,
  /** Decades from which a suspect joins a shared fault that began with it. */
  joining = 2,
  /** The share of the feed that makes a step shared. */
  stepShare = 0.25,
  /** The share, the fewest entities and the decades each that make a drift shared. */
  driftShare = 0.1,
  driftFewest = 4,
  driftEvidence = 3,
  /** Decades that several fields of one entity must give together. */
  acrossFields = 11,
}

/** Silence before anything is learned, and that of the whole feed. */
export enum Silence {
  /** The share of its periods that an entity may have skipped and still be taken as regular during the warm-up. */
  regularSkips = 0.05,
  /** Multiples of `gravePeriods`, within its first session, for which a listed entity may never have reported. */
  unseen = 4,
  /** Decades for each period of a feed that has never been heard from, so that it has a quarter of an hour to start. */
  neverHeard = 0.43,
  /** Decades that make the whole feed's silence a fault. */
  evidence = 6,
}
