// When a record is a glitch, and how baselines learn. These are enums so that the bundler writes them into the loops
// over records. What makes glitches a fault is in ../episodes/thresholds.ts.

/**
 * Shares of the allowance of false flags. They add up to more than one, because most entities leave the allowance
 * for runs unused: a liquid stock has no gaps to flag.
 */
export enum Share {
  jump = 0.07,
  move = 0.02,
  wick = 0.07,
  spike = 0.42,
  dip = 0.05,
  surge = 0.01,
  gap = 0.8,
  flat = 0.06,
  stale = 0.04,
  zero = 0.05,
}

/** Flagging a run of gaps, zeros or repeats. */
export enum RunFlag {
  /** The share of recent runs, beyond those expected, that is remembered after a period. They make the next likelier. */
  paceRetention = 0.985,
  /** Runs that the recent ones are weighed against. */
  pacePrior = 3,
  /** The chance of a start from which runs come of thin activity, and so surprise more after busy periods. */
  thin = 0.001,
  /** The power of the recent amount by which they do. */
  busyPower = 0.25,
  /** How fast an entity's share shrinks with its chance of a start: one full of runs would use all of it. */
  shareTaper = 12,
}

/** Learning the chances of runs. */
export enum RunLearning {
  /** The weight of a flagged run, which teaches only as far as its flag: one fault moves little. */
  flaggedWeight = 0.3,
  /** Flagged runs in one session from which they have full weight. */
  habitualRuns = 3,
  /** Periods of a run that teach before longer runs are known as a habit, so that one long run makes none. */
  mostTaught = 8,
  /** Periods that the share of a rare symptom remembers at least, however short the sessions are. */
  leastMemory = 200,
  /** The share of a habit's length that is kept after a session. */
  habitRetention = 0.99,
}

/** Amounts. Sizes are log ratios. */
export enum Amount {
  /** The weight of a record in today's pace, at two speeds. */
  fastRate = 0.2,
  slowRate = 0.025,
  /** Deviations by which one record can move the pace and the baseline, and the size while no deviation is known. */
  mostTaught = 3,
  mostTaughtAtFirst = 5,
  /** A record within `usual` deviations of the baseline ends a pace that is `faultyPace` off: that pace was a fault's. */
  usual = 2,
  faultyPace = 5,
  /** Today's pace follows a busy day, but not a surge of this size: 12 times. */
  beyondNews = 2.484906649788,
  /** Nor, however long it lasts, a drift of this size: 8 times. Its episode says when that is the new normal. */
  neverFollowed = 2.08,
  /** Milliseconds after the open in which no drift is looked for, since an opening burst can come late. */
  opening = 180_000,
  /** The least deviation, for a series that has hardly varied. */
  leastDeviation = 0.02,
}

/** Levels. */
export enum Move {
  /** The weight of a record in today's pace, at two speeds. */
  fastRate = 0.15,
  slowRate = 0.02,
  /** Expected ranges by which one record can lift the pace and the baseline, and median ranges in a first session. */
  mostTaught = 4,
  mostTaughtAtFirst = 12,
  /** Usual ranges beyond which the pace does not follow. What is wilder is a fault, and must go on being flagged. */
  fastest = 15,
  /** A busy period moves further: its range grows with about this power of its amount. */
  activityPower = 0.25,
  /** The largest log ratio of a range that excuses a spike. */
  mostTurbulence = 2.5,
  /** As a share of the value: no smaller step can be a change of unit. */
  unitStep = 5,
  /** As a share: a night moves a level by far more than its periods suggest, so no smaller step is flagged. */
  overnight = 0.4,
  /** The score of a wrong unit or a split, which are flagged before anything is learned. */
  certainScore = 12,
  /** Expected ranges that stand in for the learned limit during the warm-up, and the periods a session needs for it. */
  limitWhileWarming = 25,
  periodsWhileWarming = 20,
}

/** Records that are far from the one before. */
export enum Wild {
  /** Multiples of its usual range from which a level's record is wild, and the power of an amount's burst that excuses more. */
  range = 5,
  busyPower = 0.7,
  /** From this multiple it is wild if the gap to the record before is `gap` times its own range. */
  gappedRange = 1.5,
  gap = 1.5,
  /** Deviations, and the least log ratio, between one amount and the next. */
  swing = 4,
  leastSwing = 0.7,
  /** Wild records that make a fault. One odd value makes two: there and back. */
  fewest = 5,
}

/** Records that hardly differ from the one before. */
export enum Faint {
  /** The share of its usual range under which a level's record is faint, and from which it is sound again. */
  range = 0.2,
  sound = 0.6,
  /** The chance that is granted to each such record, since calm spells are real. */
  leastChance = 0.35,
}

/** Stamps that are whole or half hours off. Sizes are log ratios to what is usual at the stamped time. */
export enum Clock {
  /** Milliseconds by which zones differ, and by which a gap may differ from a multiple of that. */
  step = 1_800_000,
  leeway = 120_000,
  /** The longest period, in milliseconds, in which an hour's gap says anything. */
  longestPeriod = 900_000,
  /** Milliseconds of silence before the close is taken to have come early. */
  silence = 1_200_000,
  /** Records over which the open and the close are measured. */
  records = 3,
  openingRecords = 12,
  /** The size of an opening or closing burst, and its lead over an open that had none. */
  burst = 0.2,
  contrast = 1,
}

/** Digits and copies. */
export enum Sampling {
  /** Records of a session whose digits are counted. */
  digits = 16,
  /** The most that the usual records may have of too few digits, as a share. */
  coarseShare = 0.4,
  /** Multiples of the usual value from which its trailing zeros may come of a larger unit. */
  largerUnit = 5,
  /** Records of a session that are hashed, and the sessions for which the hashes are kept. */
  fingerprints = 26,
  sessions = 7,
}
