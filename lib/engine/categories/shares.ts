import type { Session } from '../../feed/calendar.js';
import { MINUTE } from '../../feed/time.js';
import type { Tuning } from '../adaptive/tuning.js';
import type { Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { compareText, inOrder } from '../monitor/order.js';
import type { Carried } from '../tally.js';
import { deviationOf, followAbsence, followDrift, learnDispersion, matters } from './evidence.js';
import { expectedShare, fade, type Known, learn, type Mix, newKnown, newMix } from './mix.js';

/** The values of one category that are told apart. Any more are counted together, under an empty text. */
const MOST_VALUES = 100;
/** Shares are compared block by block. A block has this many records and this length, or more. */
const BLOCK = { records: 50, length: 15 * MINUTE };
/** Where more than this share of the records hold a value seen once, a new one is no surprise. */
const LONE_SHARE = 0.01;

const percent = (share: number): string => `${Number((100 * share).toPrecision(2))}%`;
const nameOf = ({ text }: Known): string => (text ? `"${text}"` : 'other values');
const isTroubled = ({ shifted, vanished }: Known): boolean => shifted || vanished;

/** Type 3: watches a category across the feed, for a new value, a vanished value and a shifted share. */
export class ShareWatch {
  private readonly violations: Violation[] = [];
  private readonly time: number;
  private readonly slot: number;

  /** One for each period. All that lasts is in `mix`. */
  constructor(
    private readonly tuning: Tuning,
    private readonly field: string,
    private readonly mix: Mix,
    private readonly session: Session,
    period: number,
  ) {
    this.time = session.starts[period];
    const isWeekend = tuning.byWeekday && session.weekday % 6 === 0;
    this.slot = Math.floor(session.minutes[period] / 60) + (isWeekend ? 24 : 0);
  }

  take(carried: Carried[]): { violations: Violation[]; faults: FeedFault[] } {
    if (carried.length > 0 && this.mix.day !== this.session.day) this.startSession();
    if (carried.length > 0 && !this.mix.crowded) this.count(carried);
    return { violations: this.violations, faults: this.faults() };
  }

  private get warm(): boolean {
    return this.mix.sessions >= this.tuning.warmUp && this.mix.blocks > 0;
  }

  private startSession(): void {
    const { mix, tuning } = this;
    const troubled = mix.known.some(isTroubled);
    mix.day = this.session.day;
    mix.troubledSessions = troubled ? mix.troubledSessions + 1 : 0;
    // By now the incident has been closed as the new normal.
    const accepted = mix.troubledSessions > tuning.feed.settings.incidents.newNormalAfterSessions + 1;
    if (accepted || mix.crowded) Object.assign(mix, newMix(mix.day));
    else if (!troubled && mix.all > 0) {
      mix.sessions++;
      for (const counts of [mix, ...mix.known]) fade(counts, tuning.retention);
      for (const known of mix.known) known.mostMissed *= tuning.retention;
      if (mix.known.length > MOST_VALUES) mix.known = mix.known.filter(({ all }) => all >= 1);
    }
  }

  private count(carried: Carried[]): void {
    const { mix, slot, time } = this;
    const byText = new Map<string, { first: Carried; count: number }>();
    for (const first of inOrder(carried)) {
      const [text, count] = first.values as [string, number];
      const entry = byText.get(text) ?? { first, count: 0 };
      entry.count += count;
      byText.set(text, entry);
    }
    const counts = new Map<Known, number>();
    let records = 0;
    for (const [text, { first, count }] of [...byText].sort(([a], [b]) => compareText(a, b))) {
      const known = mix.known.find((candidate) => candidate.text === text) ?? this.meet(text, first);
      if (!known) return;
      if (known.all + count > 1) known.lone = false;
      counts.set(known, (counts.get(known) ?? 0) + count);
      records += count;
    }

    if (mix.blockRecords === 0) mix.blockSince = time;
    mix.blockRecords += records;
    for (const known of mix.known) {
      const expected = records * expectedShare(mix, known, slot);
      known.observed += counts.get(known) ?? 0;
      known.expected += expected;
      const excess = followAbsence(known, counts.has(known), expected, time, this.warm);
      if (excess === undefined) continue;
      const detail = `${nameOf(known)} has vanished from ${this.field}`;
      known.vanished = this.flag('vanished', excess, { observed: 0, expected: Math.round(known.missed), detail });
    }
    const isLongEnough = time + this.tuning.feed.period - mix.blockSince >= BLOCK.length;
    if (mix.blockRecords >= BLOCK.records && isLongEnough) this.closeBlock();
    if (mix.known.some(isTroubled)) return;
    learn(mix, slot, records);
    for (const [known, count] of counts) learn(known, slot, count);
  }

  /** Takes in a value that is not known. Returns nothing if there turn out to be too many to watch. */
  private meet(text: string, { entity, file, line }: Carried): Known | undefined {
    const { mix, field } = this;
    const surprising = this.warm && mix.known.filter(({ lone }) => lone).length <= LONE_SHARE * mix.all;
    const isFull = mix.known.length >= MOST_VALUES;
    if (isFull && !surprising) {
      Object.assign(mix, newMix(mix.day), { crowded: true });
      return undefined;
    }
    if (surprising) {
      const detail = `"${text}" is a new value of ${field}`;
      this.flag('new-value', Math.log10(mix.all + 1) / 3, { entity, file, line, observed: text, detail });
    }
    const others = isFull ? mix.known.find((known) => known.text === '') : undefined;
    if (!others) mix.known.push(newKnown(isFull ? '' : text, !surprising));
    return others ?? mix.known.at(-1);
  }

  private closeBlock(): void {
    const { mix, field } = this;
    const records = mix.blockRecords;
    let troubled = mix.known.some(isTroubled);
    const judged = mix.known.map((known) => ({ known, z: deviationOf(known.observed, known.expected, records) }));
    for (const { known, z } of judged.sort((a, b) => Math.abs(b.z) - Math.abs(a.z))) {
      const [observed, expected] = [known.observed / records, known.expected / records];
      const excess = followDrift(known, this.warm && matters(observed, expected) ? z : 0, mix.blockSince);
      if (excess !== undefined) {
        const detail = `${nameOf(known)} is ${percent(observed)} of ${field}, and usually ${percent(expected)}`;
        // When one share moves the others must, so only the first is named.
        known.shifted = troubled ? this.isOn('share') : this.flag('share', excess, { observed, expected, detail });
        troubled ||= known.shifted;
      }
      // The first session has no baseline to stray from.
      if (!troubled && mix.sessions > 0) learnDispersion(known, z, mix.blocks, this.warm);
      Object.assign(known, { observed: 0, expected: 0 });
    }
    if (mix.sessions > 0) mix.blocks++;
    mix.blockRecords = 0;
  }

  private isOn(kind: string): boolean {
    return this.tuning.feed.isEnabled(`${this.field}-${kind}`);
  }

  /** Returns whether the check is on. `excess` is how much more surprising the finding is than a flag needs. */
  private flag(kind: string, excess: number, found: Partial<Violation>): boolean {
    const { time, field } = this;
    const shared = { entity: '', time, detected: time, type: 3, check: `${field}-${kind}`, field } as const;
    if (this.isOn(kind)) this.violations.push({ ...shared, score: this.tuning.flagScore + excess, ...found });
    return this.isOn(kind);
  }

  private faults(): FeedFault[] {
    const { field, mix } = this;
    const gone = mix.known.find(({ vanished }) => vanished);
    const moved = mix.known.filter(({ shifted }) => shifted);
    if (!gone && moved.length === 0) return [];
    const told = this.violations.findLast(({ entity }) => entity === '');
    const since = gone?.absentSince ?? Math.min(...moved.map(({ driftSince }) => driftSince));
    return [
      {
        kind: 'category',
        cause: 'shift',
        fields: [field],
        advice: `Ask the feed's producer whether ${field} has new labels.`,
        key: field,
        severity: 'warning',
        since,
        summary: told?.detail ?? `The mix of ${field} has changed`,
        explanation: `Part of the feed may be missing, or its source may now label ${field} another way.`,
        checks: [`${field}-${gone ? 'vanished' : 'share'}`],
      },
    ];
  }
}
