/** What a report holds at most. These keep it small, and its builder's memory flat. */
export const LIMITS = {
  bytes: 5_000_000,
  /** Charts cover the latest sessions that fit all four. Totals cover every session. */
  sessions: 4000,
  periods: 300_000,
  hours: 12_000,
  entityDaysHeld: 3_000_000,
  entities: 5000,
  /** Entity-sessions with daily counts, and with the reference's values. */
  entityDays: 510_000,
  referenceDays: 50_000,
  flags: 10_000,
  flagsEach: 30,
  incidents: 1000,
  entitiesNamed: 60_000,
  /** Numbers in all the sketches. */
  sketchValues: 400_000,
  remarks: 50,
} as const;
