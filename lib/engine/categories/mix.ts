/** Fading counts of records: in all, and by time slot. */
interface Counts {
  all: number;
  slots: Record<number, number>;
}

/** What is known of one value of a category. Plain JSON. */
export interface Known extends Counts {
  text: string;
  /** Whether it has come once only, at a time when new values were no surprise. */
  lone: boolean;
  /** Its records in the present block, and how many its baseline expects there. */
  observed: number;
  expected: number;
  /** How far its blocks usually stray, as a mean square, in units of what chance alone would do. */
  dispersion: number;
  /** The evidence that its share has risen (positive) or fallen, and since when. */
  drift: number;
  driftSince: number;
  shifted: boolean;
  /** Its present absence: the start, the periods with records, and the records expected. Then the longest before. */
  absentSince: number;
  absentFor: number;
  missed: number;
  mostMissed: number;
  vanished: boolean;
}

/** A category's values across the feed. Plain JSON. */
export interface Mix extends Counts {
  known: Known[];
  /** The latest session's day, the sessions learned from, and those that the present trouble has lasted. */
  day: number;
  sessions: number;
  troubledSessions: number;
  /** The present block: its start, and its records. Then how many blocks there have been. */
  blockSince: number;
  blockRecords: number;
  blocks: number;
  /** Whether it has too many values to be watched, as an id has. */
  crowded: boolean;
}

/** A slot's shares lean on the overall ones as if it had also seen this many records of them. */
const PULL = 10;

export const newMix = (day: number): Mix => ({
  all: 0,
  slots: {},
  known: [],
  day,
  sessions: 0,
  troubledSessions: 0,
  blockSince: 0,
  blockRecords: 0,
  blocks: 0,
  crowded: false,
});

export const newKnown = (text: string, lone: boolean): Known => ({
  all: 0,
  slots: {},
  text,
  lone,
  observed: 0,
  expected: 0,
  dispersion: 1,
  drift: 0,
  driftSince: 0,
  shifted: false,
  absentSince: 0,
  absentFor: 0,
  missed: 0,
  mostMissed: 0,
  vanished: false,
});

export function expectedShare(mix: Mix, known: Known, slot: number): number {
  const overall = (known.all + 0.5) / (mix.all + 1);
  return ((known.slots[slot] ?? 0) + PULL * overall) / ((mix.slots[slot] ?? 0) + PULL);
}

export function learn(counts: Counts, slot: number, records: number): void {
  if (records === 0) return;
  counts.all += records;
  counts.slots[slot] = (counts.slots[slot] ?? 0) + records;
}

export function fade(counts: Counts, retention: number): void {
  // Rounded, since the state is stored as text.
  const faded = (count: number) => Math.floor(count * retention * 1024) / 1024;
  counts.all = faded(counts.all);
  for (const [slot, count] of Object.entries(counts.slots)) counts.slots[Number(slot)] = faded(count);
}
