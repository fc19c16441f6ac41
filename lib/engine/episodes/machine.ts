// The life of an episode: healthy, suspect, faulty, recovering, and healthy again. Its state is a few numbers, so that
// it fits among an entity's window state as well as in JSON.
import { type Episode, Trait } from './episode.js';
import { Recovery, Suspicion, scatteredEvidence } from './thresholds.js';

export enum Phase {
  healthy = 0,
  suspect = 1,
  faulty = 2,
  recovering = 3,
  accepted = 4,
}

export enum Slot {
  phase,
  since,
  evidence,
  /** Periods with the symptom, sound ones between them, and sound ones after the latest. */
  affected,
  pauses,
  sound,
  /** The present unbroken run of the symptom: its start and its evidence. */
  runSince,
  runEvidence,
  /** The past sessions in which it showed, and 1 if it has in this one. */
  sessions,
  hasShown,
  observed,
  expected,
  traits,
  size,
}

export type EpisodeState = Float64Array | number[];

export const newEpisodeState = (): number[] => new Array(Slot.size).fill(0);

export function close(state: EpisodeState): void {
  for (let i = 0; i < Slot.size; i++) state[i] = 0;
}

/** Takes a period that shows the symptom, with its evidence as part of a run and, if that is less, as one of many. */
export function worsen(state: EpisodeState, time: number, evidence: number, scattered = evidence): void {
  if (state[Slot.phase] === Phase.healthy) {
    state[Slot.phase] = Phase.suspect;
    state[Slot.since] = time;
  }
  if (state[Slot.runSince] === 0) state[Slot.runSince] = time;
  state[Slot.runEvidence] += evidence;
  // Sound data shows most symptoms now and then, and that must not undo a recovery.
  const isSlight = state[Slot.runEvidence] < Recovery.relapse && !(state[Slot.traits] & Trait.intermittent);
  if (state[Slot.phase] === Phase.recovering && isSlight) return;
  if (state[Slot.phase] === Phase.suspect) state[Slot.evidence] += scattered;
  else state[Slot.phase] = Phase.faulty;
  state[Slot.affected]++;
  state[Slot.hasShown] = 1;
  if (
    state[Slot.sound] > 0 &&
    state[Slot.phase] === Phase.faulty &&
    state[Slot.pauses] * Recovery.pauses > state[Slot.affected]
  )
    state[Slot.traits] |= Trait.intermittent;
  state[Slot.pauses] += state[Slot.sound];
  state[Slot.sound] = 0;
}

/**
 * Takes a sound period, which removes `decay` of the evidence against a suspect. A faulty episode ends after `least`
 * of them, and more if it has paused before. `due` is the periods of a session.
 */
export function improve(state: EpisodeState, decay: number, least: number, due: number): void {
  state[Slot.sound]++;
  state[Slot.runSince] = 0;
  state[Slot.runEvidence] = 0;
  if (state[Slot.phase] === Phase.suspect) {
    state[Slot.evidence] -= decay;
    if (state[Slot.evidence] <= 0) close(state);
    return;
  }
  state[Slot.phase] = Phase.recovering;
  const usualPause = state[Slot.pauses] / state[Slot.affected];
  const waited = Math.min(Recovery.pauses * usualPause, Math.max(Recovery.mostSessions * due, Recovery.pauses));
  if (state[Slot.sound] >= Math.floor(least + waited)) close(state);
}

/** Makes a suspect faulty. With `byRun`, its present run is the fault, and whatever came before was chance. */
export function confirm(state: EpisodeState, byRun = false): void {
  if (state[Slot.phase] !== Phase.suspect) return;
  state[Slot.phase] = Phase.faulty;
  state[Slot.evidence] = 0;
  if (byRun) {
    state[Slot.since] = state[Slot.runSince];
    state[Slot.pauses] = 0;
  } else if (state[Slot.pauses] > 0) state[Slot.traits] |= Trait.intermittent;
}

/** Whether a suspect's runs are together too many for chance. */
export const isScattered = (state: EpisodeState, gravePeriods: number): boolean =>
  state[Slot.pauses] > 0 &&
  state[Slot.affected] + state[Slot.pauses] >= gravePeriods &&
  state[Slot.evidence] >= scatteredEvidence(gravePeriods);

/** The share of an episode's periods that have shown its symptom. */
export const affectedShare = (state: EpisodeState): number =>
  state[Slot.affected] / (state[Slot.affected] + state[Slot.pauses]);

/** A suspect is reported only while it shows, and once its run is more than everyday chance. */
export const isReported = (state: EpisodeState): boolean =>
  state[Slot.phase] === Phase.suspect
    ? state[Slot.runEvidence] >= Suspicion.reported
    : state[Slot.phase] === Phase.faulty || state[Slot.phase] === Phase.recovering;

const STATES = ['suspect', 'suspect', 'faulty', 'recovering', 'accepted'] as const;

const evidenceOf = (state: EpisodeState): number =>
  state[Slot.phase] === Phase.suspect ? Math.min(state[Slot.runEvidence], Suspicion.mostReported) : 0;

export type Subject = Pick<Episode, 'key' | 'entity' | 'symptom' | 'field' | 'check'>;

/** An open episode as it is reported. For a suspect, only its present run counts. */
export function snapshot(state: EpisodeState, { key, entity, symptom, field, check }: Subject, file?: string): Episode {
  const suspect = state[Slot.phase] === Phase.suspect;
  return {
    key,
    entity,
    symptom,
    field,
    check,
    state: STATES[state[Slot.phase]],
    since: state[suspect ? Slot.runSince : Slot.since],
    evidence: evidenceOf(state),
    observed: state[Slot.observed],
    expected: state[Slot.expected],
    traits: state[Slot.traits],
    file,
  };
}

/** Whether a snapshot still says what `snapshot` would. */
export function isCurrent(episode: Episode, state: EpisodeState): boolean {
  const suspect = state[Slot.phase] === Phase.suspect;
  return (
    episode.state === STATES[state[Slot.phase]] &&
    episode.since === state[suspect ? Slot.runSince : Slot.since] &&
    episode.evidence === evidenceOf(state) &&
    episode.observed === state[Slot.observed] &&
    episode.expected === state[Slot.expected] &&
    episode.traits === state[Slot.traits]
  );
}
