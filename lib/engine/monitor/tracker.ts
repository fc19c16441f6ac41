import type { Feed } from '../../feed/feed.js';
import { DAY } from '../../feed/time.js';
import { type Alert, type Incident, isAtLeast, type Overrides } from '../findings.js';
import { coverFor } from './events.js';
import type { Signal } from './signal.js';
import { commonTrait } from './traits.js';

/** An incident that is open or has just ended. Plain JSON. */
export interface Tracked {
  incident: Incident;
  /** The signal that opened it, less what the incident holds. */
  traits: Pick<Signal, 'key' | 'cause' | 'checks' | 'spoilsLearning' | 'neverNormal' | 'isolated' | 'quiet' | 'calm'>;
  /** Ticks since it was last signalled, and since it was last signalled or held open by its entities. */
  sinceSignal: number;
  sinceSign: number;
  /** The session ends that it has been open through. */
  sessions: number;
  escalated?: boolean;
  /** Accepted as the new normal while still signalled: it stays here, so that it does not open again. */
  accepted?: boolean;
  /** The incident that this is another face of. */
  parent?: string;
}

export interface Changes {
  /** The incidents that opened or changed, as they now stand. */
  incidents: Incident[];
  alerts: Alert[];
}

const CALM = 3;
const SPREADS_FOR = DAY;
/** Troubles that start within this many ticks of another's start or end are the same fault. */
const RELATED = 5;
/** An ended incident is remembered, and covers its aftermath, for this many ticks. */
const AFTERMATH = 60;

/** Turns signals into incidents and alerts: one alert, at most one escalation, and one all-clear for each fault. */
export class Tracker {
  private changed = new Set<Tracked>();
  private alerts: Alert[] = [];

  constructor(
    private readonly feed: Feed,
    readonly tracked: Tracked[],
    private readonly tickLength: number,
  ) {}

  get open(): Tracked[] {
    return this.tracked.filter(({ incident }) => incident.resolved === undefined);
  }

  /** The incident that a signal of this kind would add to. */
  current(kind: string, key?: string): Tracked | undefined {
    return this.tracked.find(
      ({ incident, traits, accepted, sinceSignal }) =>
        incident.kind === kind &&
        traits.key === key &&
        (incident.resolved === undefined || accepted) &&
        sinceSignal <= (traits.calm ?? CALM),
    );
  }

  /** The feed-wide incident of a kind that is still spreading: whatever else fails in that way now is part of it. */
  spreading(kind: string, time: number): Tracked | undefined {
    return this.open.find(
      ({ incident, traits }) => incident.kind === kind && !traits.key && time - incident.started < SPREADS_FOR,
    );
  }

  signal(time: number, signal: Signal, overrides: Overrides): Tracked {
    const joined = signal.key ? undefined : this.spreading(signal.kind, time);
    const tracked = this.current(signal.kind, signal.key) ?? joined ?? this.begin(time, signal);
    const { incident } = tracked;
    tracked.sinceSignal = 0;
    tracked.sinceSign = 0;
    if (tracked.accepted) return tracked;
    tracked.traits.neverNormal = signal.neverNormal;
    if (!signal.quiet) tracked.traits.quiet = undefined;
    this.addEntities(tracked, signal.entities ?? []);
    incident.file ??= signal.file;
    if (!isAtLeast(incident.severity, signal.severity) && !tracked.escalated) {
      const { severity, summary, observed, expected, affected } = signal;
      Object.assign(incident, { severity, summary, observed, expected, affected });
      tracked.parent = undefined;
      tracked.escalated = incident.alerted;
      this.changed.add(tracked);
      if (incident.alerted && !this.excuseFor(tracked, time, overrides)) this.alert('escalated', time, incident);
    }
    if (signal.momentary) {
      this.notify(tracked, time, overrides);
      Object.assign(incident, { resolved: time, resolution: 'new normal' });
    }
    return tracked;
  }

  addEntities(tracked: Tracked, entities: readonly string[]): void {
    const { incident } = tracked;
    if (entities.length === 0) return;
    const all = [...new Set([...incident.entities, ...entities])];
    if (all.length === incident.entities.length) return;
    incident.entities = all;
    this.explain(tracked, tracked.traits.cause);
  }

  explain(tracked: Tracked, cause: string): void {
    tracked.traits.cause = cause;
    tracked.incident.explanation = [commonTrait(this.feed, tracked.incident.entities), cause].filter(Boolean).join(' ');
    this.changed.add(tracked);
  }

  /** Ends a tick. `hold` says of an incident whether its entities keep it open, or have settled into it for good. */
  tick(
    time: number,
    overrides: Overrides,
    hold: (tracked: Tracked) => 'open' | 'normal' | undefined = () => undefined,
  ): void {
    const { newNormalAfterSessions } = this.feed.settings.incidents;
    for (const tracked of this.open) {
      const held = hold(tracked);
      if (held === 'open') tracked.sinceSign = 0;
      if (tracked.sinceSign === 0) this.notify(tracked, time, overrides);
      if (tracked.sinceSign >= (tracked.traits.calm ?? CALM)) {
        this.resolve(tracked, time, held === 'normal' ? 'new normal' : 'recovered');
      } else if (
        tracked.sinceSignal === 0 &&
        tracked.sessions > newNormalAfterSessions &&
        !tracked.traits.neverNormal
      ) {
        this.resolve(tracked, time, 'new normal');
        tracked.accepted = true;
      }
    }
    for (let i = this.tracked.length - 1; i >= 0; i--) {
      const tracked = this.tracked[i];
      tracked.sinceSignal++;
      const forgotten = ++tracked.sinceSign > AFTERMATH + (tracked.traits.calm ?? CALM);
      if (forgotten && tracked.incident.resolved !== undefined) this.tracked.splice(i, 1);
    }
  }

  /** Alerts on what has just been signalled, where no tick follows. */
  notifySignalled(time: number, overrides: Overrides): void {
    for (const tracked of this.open) if (tracked.sinceSign === 0) this.notify(tracked, time, overrides);
  }

  endSession(): void {
    for (const tracked of this.open) tracked.sessions++;
  }

  /** What has happened since this was last called. */
  takeChanges(): Changes {
    const changes = { incidents: [...this.changed].map(({ incident }) => ({ ...incident })), alerts: this.alerts };
    this.changed = new Set();
    this.alerts = [];
    return changes;
  }

  private begin(time: number, signal: Signal): Tracked {
    const { kind, key, severity, since, summary, cause, observed, expected, affected } = signal;
    const stamp = new Date(time).toISOString().slice(0, 16).replace(/[-:]/g, '');
    const stem = `${this.feed.settings.name}-${kind}-${stamp}Z`;
    const twins = this.tracked.filter(({ incident }) => incident.id.startsWith(stem)).length;
    const incident: Incident = {
      id: twins === 0 ? stem : `${stem}-${twins + 1}`,
      kind,
      severity,
      started: since,
      detected: time,
      alerted: false,
      summary,
      explanation: cause,
      entities: [],
      observed,
      expected,
      affected,
    };
    const { checks, spoilsLearning, isolated, quiet, calm } = signal;
    const traits = { key, cause, checks, spoilsLearning, isolated, quiet, calm };
    const parent = this.parentOf(time, signal)?.incident.id;
    const tracked: Tracked = { incident, traits, sinceSignal: 0, sinceSign: 0, sessions: 0, parent };
    this.tracked.push(tracked);
    this.changed.add(tracked);
    return tracked;
  }

  private parentOf(time: number, { since, severity, isolated, entities = [] }: Signal): Tracked | undefined {
    const near = (other: number) => Math.abs(since - other) <= RELATED * this.tickLength;
    return this.tracked.find(({ incident, traits, sinceSign }) => {
      if (!incident.alerted || !isAtLeast(incident.severity, severity)) return false;
      if ((isolated || traits.isolated) && !entities.every((entity) => incident.entities.includes(entity)))
        return false;
      const ended = sinceSign > 1 && near(time - sinceSign * this.tickLength);
      return near(incident.started) || (ended && severity !== 'critical');
    });
  }

  /** Alerts as soon as nothing excuses the incident, which may be long after it opened. */
  private notify(tracked: Tracked, time: number, overrides: Overrides): void {
    const { incident } = tracked;
    if (incident.alerted) return;
    const excuse = this.excuseFor(tracked, time, overrides);
    if (excuse) {
      if (incident.explanation !== excuse) this.changed.add(tracked);
      incident.explanation = excuse;
      return;
    }
    this.explain(tracked, tracked.traits.cause);
    incident.alerted = true;
    this.alert('opened', time, incident);
  }

  private excuseFor({ incident, traits, parent }: Tracked, time: number, overrides: Overrides): string | undefined {
    const names = [incident.kind, ...(traits.checks ?? [])];
    const expected = coverFor(this.feed, overrides.expected, time, names, incident.entities);
    if (expected) return `Expected: ${expected}.`;
    const muted = coverFor(this.feed, overrides.muted, time, names, incident.entities);
    if (muted) return `Muted: ${muted}.`;
    return this.tracked.some((other) => other.incident.id === parent) ? `Part of ${parent}.` : traits.quiet;
  }

  private resolve(tracked: Tracked, time: number, resolution: Incident['resolution']): void {
    Object.assign(tracked.incident, { resolved: time, resolution });
    this.changed.add(tracked);
    if (tracked.incident.alerted) this.alert('resolved', time, tracked.incident);
  }

  private alert(phase: 'opened' | 'escalated' | 'resolved', time: number, incident: Incident): void {
    this.alerts.push({
      id: `${incident.id}:${phase}`,
      time,
      severity: incident.severity,
      phase,
      incident: { ...incident },
    });
  }
}
