import { IANAZone } from 'luxon';
import { DAY, dateOf, MINUTE } from './time.js';

const twoDigits = (n: number): string => String(n).padStart(2, '0');
const clockOf = (minutes: number): string => `${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}`;

/**
 * Converts between instants and wall-clock times, both in milliseconds since 1970.
 * Asking the zone database takes microseconds, so it is asked once a day, and more only on days when the clocks change.
 */
export class Zone {
  private readonly zone: IANAZone;
  private readonly midnightOffsets = new Map<number, number>();
  private readonly dates = new Map<number, string>();

  constructor(readonly name: string) {
    this.zone = IANAZone.create(name);
  }

  offsetAt(instant: number): number {
    const day = Math.floor(instant / DAY);
    const offset = this.midnightOffset(day);
    return offset === this.midnightOffset(day + 1) ? offset : this.zone.offset(instant) * MINUTE;
  }

  wallOf(instant: number): number {
    return instant + this.offsetAt(instant);
  }

  dayOf(instant: number): number {
    return Math.floor(this.wallOf(instant) / DAY);
  }

  /** The instants at which clocks show `wall`, in order: none in a skipped hour, two in a repeated one. */
  instantsOf(wall: number): number[] {
    const offsets = new Set([this.offsetAt(wall - DAY), this.offsetAt(wall + DAY)]);
    return [...offsets].map((offset) => wall - offset).filter((instant) => this.wallOf(instant) === wall);
  }

  /** The first instant at which clocks show `wall`. A skipped time is read as if the clocks had not changed yet. */
  instantOf(wall: number): number {
    return this.instantsOf(wall)[0] ?? wall - this.offsetAt(wall - DAY);
  }

  /** ISO 8601 with the offset, to the second. */
  format(instant: number): string {
    const offset = this.offsetAt(instant);
    const day = Math.floor((instant + offset) / DAY);
    const seconds = Math.floor((instant + offset - day * DAY) / 1000);
    let date = this.dates.get(day);
    if (date === undefined) {
      date = dateOf(day);
      this.dates.set(day, date);
    }
    const suffix = `${offset < 0 ? '-' : '+'}${clockOf(Math.round(Math.abs(offset) / MINUTE))}`;
    return `${date}T${clockOf(Math.floor(seconds / 60))}:${twoDigits(seconds % 60)}${suffix}`;
  }

  private midnightOffset(utcDay: number): number {
    let offset = this.midnightOffsets.get(utcDay);
    if (offset === undefined) {
      offset = this.zone.offset(utcDay * DAY) * MINUTE;
      this.midnightOffsets.set(utcDay, offset);
    }
    return offset;
  }
}

export const isZone = (name: string): boolean => IANAZone.isValidZone(name);
