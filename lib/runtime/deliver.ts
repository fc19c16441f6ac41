// Empties the destinations' outboxes.
import type { Alert } from '../engine/findings.js';
import { messageOf } from '../feed/errors.js';
import { sum } from '../feed/lists.js';
import { MINUTE, SECOND } from '../feed/time.js';
import { type Destination, isRouted } from '../notify/destinations.js';
import { NotSent } from '../notify/post.js';
import { messageFor, outboxOf } from './outbox.js';
import type { Item, Runtime } from './ports.js';
import { putStowed, stow, valuesOf } from './store/blobs.js';
import { type Name, readValue, updateDocument } from './store/documents.js';
import { fromJson, toJson } from './store/format.js';
import { Busy, exclusively, type Lease } from './store/lease.js';

/** How long a live driver spends on one destination at a time. */
const BUDGET = 15 * SECOND;
/** A lease outlasts the budget by this much, for the last request. */
const LEASE_MARGIN = MINUTE;

export interface DestinationState {
  /** The incidents that it was told of and that are open. It hears how they end, whatever its routes say by then. */
  open: string[];
  /** The messages that the latest pass left, and why. */
  waiting: number;
  failure?: string;
  /** The service has asked for no message before this time. */
  notBefore?: number;
}

const NOTHING_SENT: DestinationState = { open: [], waiting: 0 };

export const stateOfDestination = (name: string): Name<DestinationState> => ({
  pk: `destination/${name}`,
  lasting: true,
});
export const leaseOfDestination = (name: string): Name<Lease> => ({ pk: `lease/${name}` });

const keyOf = (alert: Alert): string => (alert.phase === 'digest' ? alert.id : alert.incident.id);

/** One pass over a destination's outbox, oldest first. */
class OutboxPass {
  /** Incidents with a message that was rejected. Their later ones wait too, so that none overtakes it. */
  private readonly blocked = new Set<string>();
  private isDown = false;
  private hasSent = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly destination: Destination,
    readonly state: DestinationState,
    private readonly deadline: number,
  ) {}

  async take(item: Item): Promise<void> {
    const { runtime, destination, state } = this;
    const [bytes] = await valuesOf(runtime, [item]);
    const alerts = bytes ? fromJson<Alert[]>(bytes) : [];
    const left = new Set(alerts);
    for (const alert of alerts) {
      if (this.isDown || runtime.clock.now() > this.deadline || this.blocked.has(keyOf(alert))) continue;
      const isWanted = state.open.includes(keyOf(alert)) || isRouted(runtime.feed, destination, alert);
      if (isWanted && !(await this.send(alert))) continue;
      left.delete(alert);
      const { pk, sk, expires } = item;
      if (isWanted && left.size > 0) await putStowed(runtime, [stow(runtime, { pk, sk }, toJson([...left]), expires)]);
    }
    if (left.size === 0) await runtime.store.delete([item]);
    state.waiting += left.size;
  }

  save(): Promise<void> {
    return updateDocument(this.runtime, stateOfDestination(this.destination.name), () => this.state);
  }

  private async send(alert: Alert): Promise<boolean> {
    const { runtime, destination, state } = this;
    const { clock, notifier } = runtime;
    const key = keyOf(alert);
    if (destination.routes && alert.phase !== 'digest' && !state.open.includes(key)) {
      state.open.push(key);
      await this.save();
    }
    if (this.hasSent) await clock.sleep(destination.service.pace ?? 0);
    try {
      await notifier.send(destination, messageFor(runtime, alert), this.deadline - clock.now());
    } catch (error) {
      state.failure = messageOf(error);
      if (error instanceof NotSent && error.retryAfter > 0) state.notBefore = clock.now() + error.retryAfter;
      if (error instanceof NotSent && error.isRejected) this.blocked.add(key);
      else this.isDown = true;
      return false;
    }
    this.hasSent = true;
    if (alert.phase === 'resolved') state.open = state.open.filter((other) => other !== key);
    return true;
  }
}

/** Sends what waits for one destination, for up to `budget` milliseconds. A failure to send is returned, not thrown. */
export async function deliverTo(
  runtime: Runtime,
  destination: Destination,
  budget = BUDGET,
): Promise<DestinationState> {
  const { store, clock, telemetry } = runtime;
  const { name } = destination;
  if ((await store.query(outboxOf(name), { limit: 1 })).length === 0) return NOTHING_SENT;
  try {
    return await exclusively(runtime, leaseOfDestination(name), budget + LEASE_MARGIN, async () => {
      const before = (await readValue(runtime, stateOfDestination(name))) ?? NOTHING_SENT;
      if ((before.notBefore ?? 0) > clock.now()) return before;
      const pass = new OutboxPass(runtime, destination, { open: [...before.open], waiting: 0 }, clock.now() + budget);
      for (const item of await store.query(outboxOf(name))) await pass.take(item);
      await pass.save();
      const { failure: reason, waiting } = pass.state;
      if (reason) telemetry.warn(`Alerts wait for the destination "${name}"`, { reason, waiting });
      return pass.state;
    });
  } catch (error) {
    if (error instanceof Busy) return NOTHING_SENT;
    throw error;
  }
}

/** Serves every destination at once. */
export async function deliver(runtime: Runtime, budget?: number): Promise<DestinationState[]> {
  const passes = runtime.notifier.destinations.map((destination) => deliverTo(runtime, destination, budget));
  await Promise.allSettled(passes);
  const states = await Promise.all(passes);
  const undelivered = sum(states.map(({ failure, waiting }) => (failure ? waiting : 0)));
  if (undelivered > 0) runtime.telemetry.measure({ undelivered });
  return states;
}
