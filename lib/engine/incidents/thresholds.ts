import type { Feed } from '../../feed/feed.js';
import { gravePeriods } from '../episodes/thresholds.js';

export const INCIDENTS = {
  /** Ticks without its symptom after which an entity has left an incident, and an incident with none left is over. */
  quietTicks: 3,
  /** Sessions without it that end a fault which has come three times, each within a session of the last. */
  quietSessions: 2,
  /** The share of `gravePeriods` within which sharp onsets are one. Gradual ones, and waves of entities, get all of it. */
  together: 1 / 6,
  /** Periods after a shared onset in which a suspect is part of it. Later ones are chance until they are faults. */
  latecomer: 1,
  /** The least size of a drift that joins a shared one, as a share of that one's log ratio. */
  alikeSize: 0.6,
  /** The factor between a step's level and a creep's from which they are two faults. */
  stepFromCreep: 2,
  /** Suspects were there by chance if they are at most this share of the entities, and the rest went on this many times as long. */
  bystanders: { share: 0.2, outlasted: 4 },
  /** The share of the feed beyond which one more entity with the same symptom is the same fault, whenever it began. */
  most: 2 / 3,
  /** The share of the feed from which a fault that spoils its data is critical. */
  critical: 0.5,
  /** The factor by which the entities must grow for another message. It is multiplied by the messages so far. */
  growth: 2,
  /** Sessions for which an ended incident is kept, so that its return on the next day is known. */
  rememberedSessions: 2,
} as const;

/** Periods within which two onsets are one, where both are known exactly. */
export const togetherPeriods = (feed: Feed): number => Math.ceil(INCIDENTS.together * gravePeriods(feed));
