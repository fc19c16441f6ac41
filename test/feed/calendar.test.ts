import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hoursOf } from '../../lib/feed/calendar.js';
import { Feed } from '../../lib/feed/feed.js';
import { resolveSettings } from '../../lib/feed/settings/resolve.js';
import { dateOf, dayOf, weekdayOf } from '../../lib/feed/time.js';
import { hasRealData, REAL_DATA } from '../support/command.js';

const feedWith = (settings) => new Feed(resolveSettings(settings));
const sessionOn = (date, settings = {}) => feedWith(settings).calendar.session(dayOf(date));

describe('the nyse calendar', () => {
  it.skipIf(!hasRealData)('has the published closures and early closes of 2011 to 2028', () => {
    const { calendar } = feedWith({});
    const found = [];
    for (let day = dayOf('2011-01-01'); day <= dayOf('2028-12-31'); day++) {
      const session = calendar.session(day);
      if (weekdayOf(day) % 6 !== 0 && session?.due !== 390)
        found.push(`${dateOf(day)},${session ? '13:00' : 'closed'}`);
    }
    expect(found).toEqual(readFileSync(join(REAL_DATA, 'nyse-exceptions.csv'), 'utf8').trim().split(/\r?\n/).slice(1));
  });

  it.each([
    ['Good Friday', '2024-03-29', undefined],
    ['Hurricane Sandy', '2012-10-29', undefined],
    ['the Friday before a Saturday New Year', '2021-12-31', 390],
    ['the eve of July 4', '2012-07-03', 210],
    ['June 19 before it was a holiday', '2020-06-19', 390],
  ])('knows %s', (_, date, minutes) => expect(sessionOn(date)?.due).toBe(minutes));

  it('takes the bar stamped at the close, in the last hour, and nothing after it', () => {
    const { calendar } = feedWith({});
    const { session, period } = calendar.locate(Date.parse('2019-07-03T13:00:00-04:00'));
    expect([period, session.due]).toEqual([210, 210]);
    expect(hoursOf(session).map(({ from, to }) => to - from)).toEqual([30, 60, 60, 61]);
    expect(calendar.locate(Date.parse('2019-07-03T13:01:00-04:00'))).toBeUndefined();
  });

  it("gives way to the user's own days", () => {
    const calendar = { closed: ['2024-03-05'], opened: ['2024-03-29'], earlyClose: { '2024-03-06': '11:00' } };
    const due = ['2024-03-05', '2024-03-29', '2024-03-06'].map((date) => sessionOn(date, { calendar })?.due);
    expect(due).toEqual([undefined, 390, 90]);
  });

  it('watches from 04:00 to 20:00 with extended hours', () => {
    const { minutes, due } = sessionOn('2024-03-05', { calendar: { extendedHours: true } });
    expect([minutes[0], due]).toEqual([240, 960]);
  });
});

describe('a calendar that never closes', () => {
  const berlin = { calendar: 'always', timezone: 'Europe/Berlin' };

  it('has 23 and 25 hours on the days when the clocks change', () => {
    const hours = ['2024-03-31', '2024-10-27'].map(
      (date) => hoursOf(sessionOn(date, { ...berlin, period: '15m' })).length,
    );
    expect(hours).toEqual([23, 25]);
  });

  it('keeps long periods on the wall clock', () => {
    expect([...sessionOn('2024-10-27', { ...berlin, period: '6h' }).minutes]).toEqual([0, 360, 720, 1080]);
  });

  it('tells the two repeated hours apart by their offsets', () => {
    const { zone } = feedWith(berlin);
    const stamps = zone.instantsOf(Date.parse('2024-10-27T02:30:00Z')).map((time) => zone.format(time));
    expect(stamps).toEqual(['2024-10-27T02:30:00+02:00', '2024-10-27T02:30:00+01:00']);
  });
});
