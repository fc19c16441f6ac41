// Brings what format 1 stored up to the present format. This is the only place that knows its shapes.

import { Habit } from './adaptive/habit.js';
import { ShiftState } from './adaptive/level-shifts.js';
import { RunState } from './adaptive/runs.js';
import type { Cause } from './diagnose/causes.js';
import { episodeBlockOf } from './entity/entity.js';
import type { TrainingPlan } from './entity/training.js';
import { episodeKey, type Symptom, Trait } from './episodes/episode.js';
import { newEpisodeState, Phase, Slot } from './episodes/machine.js';
import type { Incident } from './findings.js';
import { INCIDENTS } from './incidents/thresholds.js';
import { type Member, newTracked, type Tracked } from './incidents/tracked.js';
import { type MinuteState, newMinuteState, type PeriodOutcome } from './monitor/minute-monitor.js';

/** One entity's numbers in one part, by block. */
export type Numbers = Map<string, number[]>;

/** In the state of a run, and of a level's jumps. */
const RUN_SIZE = 6;
const [SHIFT, SHIFT_TIME, UNIT_PERIODS] = [5, 6, 7];

const zeros = (length: number): number[] => new Array(length).fill(0);

/** Baselines stay as they are. The numbers that checks have gained start from zero, but for a unit that is wrong now. */
export function migrateNumbers(part: string, blocks: Numbers): void {
  for (const [id, numbers] of [...blocks]) {
    if (id.startsWith('run:') && part === 'state') numbers.splice(RUN_SIZE, 0, ...zeros(RunState.size - RUN_SIZE));
    if (id.startsWith('run:') && part === 'model') numbers.splice(-1, 0, ...zeros(Habit.SIZE));
    if (id.startsWith('amounts:') && part === 'state') numbers.push(0);
    if (!id.startsWith('moves:') || part !== 'state') continue;
    const [, field, relative] = id.split(':');
    const record = [...blocks].find(([other]) => other.startsWith('sequence:'));
    const last = record?.[1][0] ? record[1][2 + record[0].slice('sequence:'.length).split(',').indexOf(field)] : 0;
    const [state, episode] = [zeros(ShiftState.size), newEpisodeState()];
    if (last) Object.assign(state, { [ShiftState.last]: last, [ShiftState.elapsed]: 1 });
    if (last && numbers[UNIT_PERIODS] > 0) {
      state[ShiftState.offset] = numbers[SHIFT];
      Object.assign(episode, {
        [Slot.phase]: Phase.faulty,
        [Slot.since]: numbers[SHIFT_TIME],
        [Slot.affected]: numbers[UNIT_PERIODS],
        [Slot.observed]: last,
        [Slot.expected]: last / Math.exp(numbers[SHIFT]),
        [Slot.traits]: Trait.relative,
      });
    }
    const shifts = `level-shifts:${field}:${relative}`;
    blocks.set(shifts, state).set(episodeBlockOf(shifts), episode);
  }
}

type OldIncident = Omit<Incident, 'cause'> & { affected?: number };

interface OldTracked {
  incident: OldIncident;
  traits: {
    key?: string;
    cause: string;
    checks?: string[];
    spoilsLearning?: boolean;
    neverNormal?: boolean;
    quiet?: string;
    calm?: number;
  };
  sinceSign: number;
  sessions: number;
  escalated?: boolean;
  accepted?: boolean;
}

interface OldHeld {
  entity: string;
  condition: keyof typeof CONDITIONS;
  field: string;
  since: number;
  incident?: string;
}

const CONDITIONS = {
  silent: 'missing',
  frozen: 'frozen',
  zero: 'zero',
  unit: 'shift',
  low: 'low',
  high: 'high',
} as const;

/** The cause of each kind of incident and, for one that episodes now make, its symptom. */
const KINDS: [kind: RegExp, cause: Cause, symptom?: Symptom][] = [
  [/^(outage|silent)$/, 'missing', 'missing'],
  [/^frozen$/, 'frozen', 'frozen'],
  [/^zeros$/, 'zeros', 'zero'],
  [/^wrong-unit$/, 'scale', 'shift'],
  [/^jump$/, 'shift', 'shift'],
  [/-dip$/, 'shift', 'low'],
  [/-surge$/, 'shift', 'high'],
  [/^(invalid|rule)$/, 'invalid', 'invalid'],
  [/^duplicates$/, 'duplicates', 'duplicate'],
  [/^split$/, 'split'],
  [/^files$/, 'unreadable'],
  [/^(always-late|upload-delay)$/, 'late'],
  [/^(divergence|reference)$/, 'mismatch'],
  [/^category$/, 'shift'],
];

const kindOf = ({ kind }: OldIncident) => KINDS.find(([pattern]) => pattern.test(kind)) ?? [];

function incidentOf({ affected: _, ...old }: OldIncident): Incident {
  return { ...old, cause: kindOf(old)[1] ?? 'unknown', ...(old.explanation.startsWith('Muted:') && { muted: true }) };
}

/** Ticks for which an entity stays in its incident until its episode has been found again. */
const GRACE = 5;

function trackedOf(old: OldTracked, held: readonly OldHeld[], now: number): Tracked {
  const incident = old.incident as Incident;
  const { id, kind, cause, severity, started: since, entities, summary, alerted, resolved } = incident;
  const { key, checks = [], spoilsLearning: biases, neverNormal, quiet, calm = INCIDENTS.quietTicks } = old.traits;
  const tracked: Tracked = {
    ...newTracked(incident.detected, since),
    ...{
      incident,
      checks,
      idle: old.sinceSign,
      sessions: old.sessions,
      resolveAfterTicks: calm,
      accepted: old.accepted,
    },
    diagnosis: { cause, kind, fields: [], headline: [summary], explanation: old.traits.cause, advice: '' },
    sent: { opened: +alerted, escalated: +Boolean(old.escalated), resolved: +(alerted && resolved !== undefined) },
    told: alerted ? { time: now, severity, cause, entities: entities.length, symptoms: [], recurs: false } : undefined,
  };
  const [, , symptom] = kindOf(incident);
  // A mass re-upload has the kind of repeated records, and no entities.
  if (!symptom || (entities.length === 0 && symptom === 'duplicate'))
    return {
      ...tracked,
      fault: { key, biases, neverNormal, quiet, since, lastShown: now, explains: symptom && [symptom] },
    };
  const own = held.filter((one) => one.incident === id);
  const member = (entity: string, about: Symptom, field: string): [string, Member] => [
    episodeKey(entity, about, field),
    { entity, symptom: about, field, state: 'faulty', since, traits: 0, lastShown: now, streak: 1, idle: -GRACE },
  ];
  const members = own.map((one) => member(one.entity, CONDITIONS[one.condition], one.field));
  const onset = {
    symptom,
    field: own[0]?.field ?? '',
    since: symptom === 'invalid' || symptom === 'duplicate' ? now : since,
    size: 0,
    shared: key === undefined,
    chronic: false,
  };
  // Breaches had no list of who was still making them, so any that goes on belongs to the incident.
  const isOfGlitches = symptom === 'invalid' || symptom === 'duplicate';
  const onsets = (checks.length > 0 ? checks : [kind]).map((check) => ({ ...onset, check, chronic: isOfGlitches }));
  const empties = checks.includes('missing') ? [{ ...onsets[0], symptom: 'empty' as const, check: 'missing' }] : [];
  // A young fault had no list of its entities yet, and must not look over before their episodes show.
  const idle = members.length === 0 ? -GRACE : old.sinceSign;
  return { ...tracked, idle, members: Object.fromEntries(members), onsets: [...onsets, ...empties] };
}

interface OldMinuteState {
  tracked: OldTracked[];
  conditions: { held: OldHeld[] };
  markets: { time: number }[];
  across: MinuteState['across'];
  verdict: TrainingPlan;
}

function minuteStateOf({ tracked, conditions, markets, across, verdict }: OldMinuteState): MinuteState {
  const now = markets.at(-1)?.time ?? 0;
  const kept = tracked.filter(({ incident, accepted }) => incident.resolved === undefined || accepted);
  return {
    ...newMinuteState(),
    across,
    records: +verdict.feedAlive,
    tracked: kept.map((one) => trackedOf(one, conditions.held, now)),
  };
}

/** Where the tally had the entities that were watched, silent, flat, at zero and stale. */
const TALLY = { watched: 2, silent: 3, flat: 9, zero: 15, stale: 21 };

function outcomeOf({
  notices: _,
  troubled: __,
  ...old
}: PeriodOutcome & { notices: unknown; troubled: unknown }): PeriodOutcome {
  const { tally, spoiled } = old;
  return {
    ...old,
    tally: [tally[0], tally[1], tally[TALLY.watched], 0, 0, 0],
    runEnds: [],
    excused: spoiled ? tally[TALLY.silent] : 0,
    frozen: Math.max(tally[TALLY.flat], tally[TALLY.stale]),
    zero: tally[TALLY.zero],
  };
}

function renamed(value: Record<string, unknown>, from: string, to: string): object {
  const { [from]: moved, ...rest } = value;
  return { ...rest, [to]: moved };
}

/** For each object of a stored JSON value, the innermost first. Objects are known by their keys. */
export function migrateObject(value: Record<string, unknown>): unknown {
  const has = (...keys: string[]) => keys.every((key) => key in value);
  if (has('kind', 'alerted', 'explanation', 'entities')) return incidentOf(value as unknown as OldIncident);
  if (has('faultyPeriods', 'feedAlive')) {
    return {
      feedAlive: value.feedAlive,
      exclusions: (value.faultyPeriods as number[]).map((period) => ['', '', period, period + 1]),
    };
  }
  if (has('tracked', 'conditions', 'markets')) return minuteStateOf(value as unknown as OldMinuteState);
  if (has('tracked', 'ledger', 'series'))
    return {
      ...value,
      tracked: (value.tracked as OldTracked[]).map((one) => trackedOf(one, [], one.incident.detected)),
    };
  if (has('tally', 'notices', 'troubled')) return outcomeOf(value as never);
  if (value.check === 'late' && String(value.explanation).startsWith("The monitor's own delay"))
    return { ...value, ingestedLate: true };
  if (has('sealedTo', 'verdict')) return renamed(value, 'verdict', 'training');
  if (has('portraits', 'hours') || has('portraits', 'days')) return renamed(value, 'portraits', 'entitySeries');
  return value;
}
