import { describe, expect, it } from 'vitest';
import { NO_OVERRIDES } from '../../../lib/engine/findings.js';
import { newUploadState, UploadMonitor } from '../../../lib/engine/uploads/upload-monitor.js';
import { Feed } from '../../../lib/feed/feed.js';
import { resolveSettings } from '../../../lib/feed/settings/resolve.js';
import { dayOf, SECOND } from '../../../lib/feed/time.js';
import { Random } from '../../../lib/simulate/random.js';

const feed = new Feed(resolveSettings({ calendar: { name: 'nyse', close: '12:00' } }));
const STOCKS = 40;

/** Plays sessions of uploads, and returns the faults of the last. `last` changes its periods. */
function faultsOf(sessions, last) {
  const monitor = new UploadMonitor(feed, newUploadState(), 0);
  const random = new Random(1);
  const faults = [];
  let session = feed.calendar.after(dayOf('2024-03-03'));
  for (let left = sessions; left > 0; left--, session = feed.calendar.after(session.day)) {
    for (let period = 0; period < session.due; period++) {
      const usual = { files: random.integer(STOCKS - 4, STOCKS), bytes: 90, delay: random.between(2, 8), late: 0 };
      const { files, bytes, delay, late, countedTo = Infinity } = { ...usual, ...(left === 1 && last(period)) };
      const end = session.starts[period + 1];
      for (let i = 0; i < files; i++) monitor.arrive(end + delay * SECOND, bytes, delay * SECOND);
      const record = { entity: 'a', time: session.starts[Math.max(0, period - 4)], file: 'f', line: 1 };
      for (let i = 0; i < late; i++) monitor.afterSeal(session, 'late', record, end);
      monitor.countedTo = countedTo;
      const extras = monitor.review(session, period, [files, STOCKS], [], NO_OVERRIDES);
      faults.push(...extras.faults.map((fault) => ({ ...fault, period })));
    }
  }
  return faults;
}

describe('arrivals', () => {
  it('are quiet on a sound feed, in a short burst, and while warming up', () => {
    expect(faultsOf(12, () => ({}))).toEqual([]);
    expect(faultsOf(8, (period) => period >= 60 && period < 63 && { files: 200 })).toEqual([]);
    expect(faultsOf(3, () => ({ files: 200 }))).toEqual([]);
  });

  it.each([
    [{ files: 100, bytes: 36 }, 'More files than usual'],
    [{ files: 10, bytes: 360 }, 'Fewer files than usual'],
    [{ bytes: 30 }, 'Fewer bytes than usual'],
    [{ delay: 40 }, 'Files are arriving later than usual'],
  ])('notice %o in its fifth period', (change, summary) => {
    const [fault] = faultsOf(8, (period) => period >= 60 && change);
    expect(fault).toMatchObject({ period: 64, summary: expect.stringContaining(summary) });
  });

  it('are not judged while the monitor has yet to count them', () => {
    expect(faultsOf(8, () => ({ files: 0, countedTo: 0 }))).toEqual([]);
  });
});

describe('lateness', () => {
  const periodsOf = (last) => faultsOf(1, last).map(({ period }) => period);

  it('takes neither a backlog that is caught up nor a few stragglers for a habit', () => {
    expect(
      periodsOf((period) => (period >= 20 && period < 40 ? { files: 0 } : period === 40 && { late: 800 })),
    ).toEqual([]);
    expect(periodsOf(() => ({ late: 3 }))).toEqual([]);
  });

  it('notices hourly files with the second one', () => {
    expect(periodsOf((period) => (period % 60 === 59 ? { files: 1, late: 2000 } : { files: 0 }))[0]).toBe(119);
  });

  it('ends once records come on time again', () => {
    const periods = periodsOf((period) => period >= 10 && period < 30 && { files: 0, late: STOCKS });
    expect(periods.at(-1)).toBeLessThan(33);
    expect(periods.length).toBeGreaterThan(10);
  });
});
