import type { ScaleOptions } from '@observablehq/plot';
import { DAY, MINUTE } from '../../../../feed/time.js';
import { clockText } from '../format.js';
import type { Report } from '../report.js';

export type Range = [from: number, to: number];

const PIXELS_A_TICK = 84;
const MINUTE_STEPS = [1, 5, 10, 15, 30, 60, 120, 180, 360, 720];
/** Up to this many sessions, ticks give the time of day. */
const CLOCK_SESSIONS = 2;

const dayText = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const monthText = new Intl.DateTimeFormat('en-US', { month: 'short', year: 'numeric', timeZone: 'UTC' });

function clockTicks(report: Report, [from, to]: Range, most: number): Map<number, string> {
  const periods = report.data.sessions.slice(Math.floor(from), Math.ceil(to)).flatMap((session, i) =>
    Array.from({ length: session.due }, (_, p) => ({
      position: Math.floor(from) + i + p / session.due,
      time: report.timeOf(session, p),
    })),
  );
  const within = periods.filter(({ position }) => position >= from && position <= to);
  const every = (step: number) => within.filter(({ time }) => time % (step * MINUTE) === 0);
  const ticks = every(MINUTE_STEPS.find((step) => every(step).length <= most) ?? DAY / MINUTE);
  const text = (time: number, i: number) => {
    const date = dayText.format(time);
    const opens = Math.ceil(to) - Math.floor(from) > 1 && (i === 0 || dayText.format(ticks[i - 1].time) !== date);
    return opens ? `${date} ${clockText(time)}` : clockText(time);
  };
  return new Map(ticks.map(({ position, time }, i) => [position, text(time, i)]));
}

function dateTicks({ data: { sessions } }: Report, [from, to]: Range, most: number): Map<number, string> {
  const days = sessions.map(({ day }, place) => ({ place, date: new Date(day * DAY) }));
  const within = days.filter(({ place }) => place >= from && place < to);
  const months = within.filter(({ place, date }) => date.getUTCMonth() !== days[place - 1]?.date.getUTCMonth());
  const [candidates, format] = months.length > 4 ? [months, monthText] : [within, dayText];
  const step = Math.ceil(candidates.length / most);
  return new Map(candidates.filter((_, i) => i % step === 0).map(({ place, date }) => [place, format.format(date)]));
}

/** An x axis of positions, which leaves out the time between sessions. */
export function timeAxis(
  report: Report,
  range: Range,
  width: number,
  unit: 'periods' | 'sessions' = 'periods',
): ScaleOptions {
  const { period, zone } = report.data;
  const byClock = unit === 'periods' && period < DAY && range[1] - range[0] <= CLOCK_SESSIONS;
  const ticks = (byClock ? clockTicks : dateTicks)(report, range, Math.max(3, Math.floor(width / PIXELS_A_TICK) - 1));
  return {
    type: 'linear',
    domain: range,
    ticks: [...ticks.keys()],
    tickFormat: (position: number) => ticks.get(position) ?? '',
    label: byClock ? `Time (${zone})` : 'Session',
  };
}
