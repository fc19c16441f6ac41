import { DAY, dateOf, MINUTE } from '../feed/time.js';
import type { Zone } from '../feed/zone.js';
import type { Bar } from './bar.js';

const [COMMA, POINT, COLON, ZERO, NEWLINE] = Buffer.from(',.:0\n');
/** More than a line's time and numbers can take. */
const LINE_BYTES = 200;

export const DAY_FILE_HEADER = 'symbol,time,open,high,low,close,volume\n';

/** Writes bars as CSV, digit by digit: a year has a billion numbers, and making a string of each takes minutes. */
export class BarWriter {
  private bytes = Buffer.alloc(0);
  private at = 0;

  constructor(private readonly zone: Zone) {}

  /** Lines in the paper's layout, or under `DAY_FILE_HEADER` when `symbol`, a ready CSV cell, is given. */
  write(bars: readonly Bar[], symbol?: string): Buffer {
    const prefix = symbol === undefined ? '' : `${symbol},`;
    const most = bars.length * (LINE_BYTES + Buffer.byteLength(prefix));
    if (this.bytes.length < most) this.bytes = Buffer.allocUnsafe(2 * most);
    this.at = 0;
    const { bytes } = this;
    let [day, lead, dayOfMonth] = [Number.NaN, Buffer.alloc(0), 0];
    for (const bar of bars) {
      const wall = this.zone.wallOf(bar.time);
      if (Math.floor(wall / DAY) !== day) {
        day = Math.floor(wall / DAY);
        lead = Buffer.from(`${prefix}${dateOf(day)} `);
        dayOfMonth = new Date(wall).getUTCDate();
      }
      for (let i = 0; i < lead.length; i++) bytes[this.at++] = lead[i];
      const minute = ((wall - day * DAY) / MINUTE) | 0;
      this.twoDigits((minute / 60) | 0);
      bytes[this.at++] = COLON;
      this.twoDigits(minute % 60);
      if (symbol === undefined) this.cell(dayOfMonth);
      this.cell(bar.open);
      this.cell(bar.high);
      this.cell(bar.low);
      this.cell(bar.close);
      this.cell(bar.volume);
      bytes[this.at++] = NEWLINE;
    }
    return Buffer.from(bytes.subarray(0, this.at));
  }

  private cell(value: number): void {
    const { bytes } = this;
    bytes[this.at++] = COMMA;
    const cents = Math.round(value * 100) | 0;
    if (cents < 0 || cents / 100 !== value) {
      if (!Number.isNaN(value)) this.at += bytes.write(String(value), this.at, 'latin1');
      return;
    }
    let whole = (cents / 100) | 0;
    for (let rest = whole; rest >= 10; rest = (rest / 10) | 0) this.at++;
    let place = this.at++;
    do {
      bytes[place--] = ZERO + (whole % 10);
      whole = (whole / 10) | 0;
    } while (whole > 0);
    if (cents % 100 === 0) return;
    bytes[this.at++] = POINT;
    this.twoDigits(cents % 100);
  }

  private twoDigits(value: number): void {
    this.bytes[this.at++] = ZERO + ((value / 10) | 0);
    this.bytes[this.at++] = ZERO + (value % 10);
  }
}
