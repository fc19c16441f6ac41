import { DAY, MINUTE } from '../feed/time.js';
import { Zone } from '../feed/zone.js';
import { memo } from './memo.js';

/** A zone's wall clock, for turning many written times into instants. */
export const wallClockOf = memo((name: string) => {
  const zone = new Zone(name);
  const offsetsInMinute = memo((minute: number) =>
    zone.instantsOf(minute * MINUTE).map((instant) => minute * MINUTE - instant),
  );
  return {
    zone,
    /** The offset that holds all through a day, or NaN if the clocks change on it. */
    offsetOn: memo((day: number): number => {
      const around = zone.offsetAt((day - 1) * DAY);
      if (around === zone.offsetAt((day + 2) * DAY)) return around;
      const [first, last] = [day * 1440, day * 1440 + 1439].map(offsetsInMinute);
      return first.length === 1 && last.length === 1 && first[0] === last[0] ? first[0] : Number.NaN;
    }, 100_000),
    /** None in a skipped hour, two in a repeated one. */
    instantsOf: (wall: number): number[] => offsetsInMinute(Math.floor(wall / MINUTE)).map((offset) => wall - offset),
  };
});

export type WallClock = ReturnType<typeof wallClockOf>;
