import { describe, expect, it } from 'vitest';
import { among, changing, findingsOf, pricesTimes, simulated, volumeTimes, without } from '../../support/bars.js';

const [LIQUID, THIN] = ['101', '106'];
const { records, dates } = simulated({ stocks: 6, sessions: 9 });
const at = (from, to, session = 7, entity = LIQUID) => ({ entities: [entity], sessions: [session], from, to });
const barAt = (clock) => records.find(among(at(clock, '24:00'))).values;
const between = (findings, from, to, session = 7, entity = LIQUID) =>
  findings.filter(
    (one) => one.entity === entity && one.date === dates[session] && one.clock >= from && one.clock <= to,
  );

describe('each fault is one glitch, named for what it is', () => {
  const { close } = barAt('10:59');
  const faults = {
    'bad-tick': changing(records, at('11:00', '11:01'), pricesTimes(1.03)),
    'wrong-unit': changing(records, at('11:00', '11:10'), pricesTimes(100)),
    'level-shift': changing(records, at('11:00', '24:00'), pricesTimes(0.96)),
    'flat-run': changing(records, at('11:00', '11:15'), (bar) => ({
      ...bar,
      open: close,
      high: close,
      low: close,
      close,
    })),
    'stale-repeat': changing(records, at('11:00', '11:06'), () => barAt('10:59')),
    gap: without(records, at('11:00', '11:10')),
    'volume-spike': changing(records, at('11:00', '11:01'), volumeTimes(200)),
    'volume-dip': changing(records, at('11:00', '11:30'), volumeTimes(0.02)),
    'move-without-volume': changing(records, at('11:00', '11:03'), (bar) => ({ ...bar, volume: 0 })),
  };

  it.each(Object.keys(faults))('%s', async (check) => {
    const { glitches } = await findingsOf(faults[check]);
    expect(between(glitches, '11:00', '11:35')).toMatchObject([{ check, type: 3 }]);
    expect(between(glitches, '11:00', '11:35')[0].score).toBeGreaterThanOrEqual(3);
  });

  it('gives a wrong unit its ratio, and explains the return', async () => {
    const { glitches, explained } = await findingsOf(faults['wrong-unit']);
    expect(between(glitches, '11:00', '11:00')[0].detail).toBe('100 times the last value');
    expect(between(explained, '11:10', '11:10')[0].explanation).toMatch(/return from the jump at .*T11:00/);
  });

  it('names a bad tick when the next bar comes back, and stamps it at its own bar', async () => {
    const { glitches, explained } = await findingsOf(faults['bad-tick']);
    const [tick] = between(glitches, '11:00', '11:00');
    expect(tick.detected - tick.time).toBe(60_000);
    expect(between(explained, '11:01', '11:01')).toHaveLength(1);
  });

  it('blames the high for a stray high', async () => {
    const stray = changing(records, at('11:00', '11:01'), (bar) => ({ ...bar, high: bar.high * 1.03 }));
    expect(between((await findingsOf(stray)).glitches, '11:00', '11:05')).toMatchObject([
      { check: 'bad-tick', field: 'high' },
    ]);
  });

  it('reports a jump in the very last bar of the input', async () => {
    const cut = changing(without(records, at('11:01', '24:00', 8)), at('11:00', '11:01', 8), pricesTimes(1.05));
    const { glitches } = await findingsOf(cut.filter(among({ entities: [LIQUID] })));
    expect(glitches.at(-1)).toMatchObject({ check: 'level-shift', clock: '11:00' });
  });

  it.each([
    [1, 'late'],
    [-3, 'early'],
  ])('finds stamps that are %i hours off', async (hours, word) => {
    const shifted = records.map((record) =>
      among(at('00:00', '24:00'))(record) ? { ...record, time: record.time + hours * 3_600_000 } : record,
    );
    const found = (await findingsOf(shifted)).glitches.filter(({ check }) => check === 'time-shift');
    expect(found).toMatchObject([{ entity: LIQUID, observed: hours, detail: expect.stringContaining(word) }]);
  });

  it('is silent about a check that is switched off', async () => {
    const { glitches, incidents } = await findingsOf(faults['wrong-unit'], { disable: ['wrong-unit'] });
    expect([between(glitches, '11:00', '11:35'), incidents]).toEqual([[], []]);
  });
});

describe('a missing minute', () => {
  it('is a glitch for a liquid stock, at once, and normal for a thin one', async () => {
    const traded = records.find(among(at('12:00', '13:00', 7, THIN)));
    const holed = without(records, at('12:00', '12:01')).filter((record) => record !== traded);
    const { glitches } = await findingsOf(holed);
    const [gap] = between(glitches, '12:00', '12:01');
    expect(gap).toMatchObject({ check: 'gap', clock: '12:00', detected: gap.time });
    expect(between(glitches, traded.clock, traded.clock, 7, THIN)).toEqual([]);
  });
});

describe('learning', () => {
  it.each([
    ['volume-dip', (all, session) => changing(all, at('11:00', '12:00', session), volumeTimes(0.02))],
    ['volume-spike', (all, session) => changing(all, at('11:00', '11:01', session), volumeTimes(200))],
    ['gap', (all, session) => without(all, at('11:00', '11:20', session))],
  ])('is not taught by a %s: a third in a row is caught as a first would be', async (check, plant) => {
    const firstIn = async (faulty) =>
      between((await findingsOf(faulty)).glitches, '11:00', '11:10', 8).find((glitch) => glitch.check === check).time;
    const afterSoundDays = await firstIn(plant(records, 8));
    expect(await firstIn(plant(plant(plant(records, 6), 7), 8))).toBeLessThanOrEqual(afterSoundDays + 60_000);
  });

  it('reports a split once, and then goes on from the new price', async () => {
    const split = changing(records, { entities: [LIQUID], sessions: [7, 8] }, pricesTimes(1 / 4));
    const { glitches, alerted, messages } = await findingsOf(split);
    const jumps = glitches.filter(
      ({ entity, field, date }) => entity === LIQUID && field === 'close' && date >= dates[7],
    );
    expect(jumps.filter(({ score }) => score > 5)).toMatchObject([
      { check: 'split', detail: 'probable 4-for-1 split' },
    ]);
    expect([alerted.map(({ kind }) => kind), messages.length]).toEqual([['split'], 1]);
  });

  it('lets a new stock warm up quietly, and shows that it is', async () => {
    const newcomer = changing(
      without(records, { entities: ['103'], sessions: [0, 1, 2, 3, 4, 5] }),
      at('11:00', '11:01', 8, '103'),
      volumeTimes(200),
    );
    const { glitches, entities, alerted } = await findingsOf(newcomer);
    expect([
      glitches.filter(({ entity }) => entity === '103'),
      alerted.filter(({ kind }) => kind !== 'arrival-rate'),
    ]).toEqual([[], []]);
    expect(entities.filter(({ warmingUp }) => warmingUp).map(({ entity }) => entity)).toEqual(['103']);
  });

  it('shows a feed that never closes as warming up until it has seen a week', async () => {
    const warmingAfter = async (days) => {
      const hourly = Array.from({ length: 24 * days }, (_, hour) => ({
        entity: 'a',
        time: Date.UTC(2024, 0, 1, hour),
        values: { load: 100 + (hour % 5) },
      }));
      return (await findingsOf(hourly, { period: '1h', fields: { load: {} } })).entities[0].warmingUp;
    };
    expect([await warmingAfter(6), await warmingAfter(7)]).toEqual([true, false]);
  });

  it('flags about as many sound bars as the setting allows', async () => {
    const sound = simulated({ seed: 5, stocks: 18, sessions: 20 });
    const scored = sound.records.filter(({ session }) => session >= 10).length;
    for (const allowed of [1, 5]) {
      const { glitches } = await findingsOf(sound.records, { adaptive: { falseFlagsPer1000: allowed } });
      const per1000 = (1000 * glitches.filter(({ date }) => date >= sound.dates[10]).length) / scored;
      expect(per1000).toBeGreaterThan(0.3 * allowed);
      expect(per1000).toBeLessThan(1.2 * allowed);
    }
  });
});
