// What the hourly steps pass to each other. A state machine carries it as JSON, so it holds names and no data.

export interface HoursOutput {
  /** Whether a session is ready to be learned from and closed. If not, the execution ends. */
  closing: boolean;
  day: number;
  /** The backfill that the new baseline descends from, or empty. */
  origin: string;
  /** How many sessions lie behind the baseline that it moves on from. */
  sessions: number;
  /** The Map's items. */
  shards: LearnInput[];
}

export interface LearnInput {
  day: number;
  shard: number;
  /** The stored baseline to move on from, or empty. */
  baseline: string;
  /** Whether periods went unwatched between that baseline and the session. */
  resumes: boolean;
  /** The entities whose day the report draws. */
  drawn: string[];
}

export interface LearnOutput {
  /** The new baseline. It is empty when another execution has closed the session. */
  baseline: string;
}

/** The output of `hours`, with the Map's results, in the order of its items, under `learned`. */
export interface CloseInput extends HoursOutput {
  learned: LearnOutput[];
}
