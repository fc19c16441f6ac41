import type { Session } from '../../feed/calendar.js';
import { MINUTE } from '../../feed/time.js';
import type { Tuning } from '../adaptive/tuning.js';
import type { Violation } from '../findings.js';
import { compareText, inOrder } from '../monitor/order.js';
import type { Signal } from '../monitor/signal.js';
import type { Carried } from '../tally.js';
import { deviationOf, expectedShare, fade, type Known, learn, type Mix, newKnown, newMix } from './mix.js';

/** The values of one category that are told apart. Any more are counted together, under an empty text. */
export const MOST_VALUES = 100;
/** Shares are compared block by block. A block has this many records and this length, or more. */
const BLOCK = { records: 50, length: 15 * MINUTE };
/** A block is evidence by as much as it strays beyond `slack` deviations, up to `most`. One is never enough. */
const DRIFT = { slack: 2, most: 5, limit: 5.5, held: 3 };
/** However many records prove it, a smaller change than this is not worth a word. */
const LEAST_CHANGE = { share: 0.01, ratio: 1.25 };
const DISPERSION_RATE = 0.005;
/** A value has vanished once it is missed this often, for these periods, and this many times more than ever before. */
const ABSENCE = { records: 20, periods: 3, times: 3 };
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

  take(carried: Carried[]): { violations: Violation[]; signals: Signal[] } {
    if (carried.length > 0 && this.mix.day !== this.session.day) this.startSession();
    if (carried.length > 0 && !this.mix.crowded) this.count(carried);
    return { violations: this.violations, signals: this.signals() };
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
      this.followAbsence(known, counts.has(known), expected);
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

  private followAbsence(known: Known, present: boolean, expected: number): void {
    const limit = Math.max(ABSENCE.records, ABSENCE.times * known.mostMissed);
    if (present) {
      known.mostMissed = Math.max(known.mostMissed, Math.min(known.missed, limit / 2));
      if (!this.warm) known.mostMissed = Math.max(known.mostMissed, known.missed);
      Object.assign(known, { absentFor: 0, missed: 0, vanished: false });
      return;
    }
    if (known.absentFor++ === 0) known.absentSince = this.time;
    known.missed += expected;
    const isGone = known.missed > limit && known.absentFor >= ABSENCE.periods && known.all >= ABSENCE.records;
    if (!isGone || known.vanished || !this.warm) return;
    const detail = `${nameOf(known)} has vanished from ${this.field}`;
    const found = { observed: 0, expected: Math.round(known.missed), detail };
    known.vanished = this.flag('vanished', Math.log10(known.missed / limit), found);
  }

  private closeBlock(): void {
    const { mix, field } = this;
    const records = mix.blockRecords;
    let troubled = mix.known.some(isTroubled);
    const judged = mix.known.map((known) => ({ known, z: deviationOf(known.observed, known.expected, records) }));
    for (const { known, z } of judged.sort((a, b) => Math.abs(b.z) - Math.abs(a.z))) {
      const scale = Math.sqrt(Math.max(1, known.dispersion));
      const [observed, expected] = [known.observed / records, known.expected / records];
      const ratio = Math.max(observed, expected) / Math.min(observed, expected);
      const matters = Math.abs(observed - expected) >= LEAST_CHANGE.share && ratio >= LEAST_CHANGE.ratio;
      this.followDrift(known, this.warm && matters ? z / scale : 0);
      if (!known.shifted && Math.abs(known.drift) > DRIFT.limit) {
        const detail = `${nameOf(known)} is ${percent(observed)} of ${field}, and usually ${percent(expected)}`;
        const excess = Math.abs(z) / scale / DRIFT.most;
        // When one share moves the others must, so only the first is named.
        known.shifted = troubled ? this.isOn('share') : this.flag('share', excess, { observed, expected, detail });
        troubled ||= known.shifted;
      }
      if (known.shifted) known.drift = Math.sign(known.drift) * Math.min(Math.abs(known.drift), DRIFT.held);
      // The first session has no baseline to stray from.
      if (!troubled && mix.sessions > 0) {
        const taught = this.warm ? Math.min(Math.abs(z), 3 * scale) : z;
        known.dispersion += Math.max(DISPERSION_RATE, 1 / (mix.blocks + 2)) * (taught ** 2 - known.dispersion);
      }
      Object.assign(known, { observed: 0, expected: 0 });
    }
    if (mix.sessions > 0) mix.blocks++;
    mix.blockRecords = 0;
  }

  private followDrift(known: Known, z: number): void {
    if (known.drift === 0) known.driftSince = this.mix.blockSince;
    const direction = Math.sign(known.drift || z);
    const evidence = Math.abs(known.drift) + Math.min(direction * z, DRIFT.most) - DRIFT.slack;
    known.drift = evidence > 0 ? direction * evidence : 0;
    if (known.drift === 0) known.shifted = false;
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

  private signals(): Signal[] {
    const { field, mix } = this;
    const gone = mix.known.find(({ vanished }) => vanished);
    const moved = mix.known.filter(({ shifted }) => shifted);
    if (!gone && moved.length === 0) return [];
    const told = this.violations.findLast(({ entity }) => entity === '');
    const since = gone?.absentSince ?? Math.min(...moved.map(({ driftSince }) => driftSince));
    return [
      {
        ...{ kind: 'category', key: field, severity: 'warning', since },
        summary: told?.detail ?? `The mix of ${field} has changed`,
        cause: `Part of the feed may be missing, or its source may now label ${field} another way.`,
        checks: [`${field}-${gone ? 'vanished' : 'share'}`],
      },
    ];
  }
}
