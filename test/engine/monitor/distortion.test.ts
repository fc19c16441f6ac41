import { describe, expect, it } from 'vitest';
import { elbowOf } from '../../../lib/engine/monitor/ledger.js';
import { among, changing, findingsOf, simulated, without } from '../../support/bars.js';

const { records, dates } = simulated({ stocks: 60, sessions: 14 });
const noon = { sessions: [13], from: '12:00', to: '13:00' };
const hourAt = ({ hours }, clock = '12:00') => hours.find((hour) => hour.date === dates[13] && hour.clock === clock);

describe('SD(t)', () => {
  it('is the share of glitches, by type, and alerts on a fault too scattered for any one minute', async () => {
    const scattered = changing(records, noon, (bar, { entity, clock }) =>
      Number(clock.slice(3)) === Number(entity) % 60 ? { ...bar, close: bar.high + 1 } : bar,
    );
    const found = await findingsOf(scattered);
    const { glitches, records: count, distortion } = hourAt(found);
    expect(glitches[1]).toBe(scattered.filter(({ values }) => values.close > values.high).length);
    expect(distortion).toMatchObject({ observed: (glitches[1] + glitches[2]) / count, anomalous: true });
    expect(found.alerted).toMatchObject([
      { kind: 'distortion', clock: '13:00', explanation: expect.stringContaining('close-in-range') },
    ]);
    expect(hourAt(found, '11:00').distortion.anomalous).toBe(false);
  });

  it('alerts once on a lasting fault, although an outage interrupts it', async () => {
    const repeats = records.filter(among({ entities: ['101', '102'], sessions: [13], from: '10:00' }));
    const interrupted = without([...records, ...repeats], { ...noon, to: '12:10' });
    expect((await findingsOf(interrupted)).alerted.map(({ kind }) => kind)).toEqual(['duplicates', 'outage']);
  });

  it('is anomalous when there are too few glitches', async () => {
    const tame = changing(records, noon, (bar, { entity, clock }) => {
      const price = Number(entity) + Number(clock.slice(3)) / 1000;
      return { ...bar, open: price, high: price + 0.01, low: price - 0.01, close: price };
    });
    const settings = { detector: 'tr', tr: { percent: 0.05, otherPercent: 1e9, series: { lag: 1e9 } } };
    const first = tame.map((record) =>
      among({ ...noon, from: '11:59', to: '12:00' })(record)
        ? {
            ...record,
            values: {
              ...record.values,
              open: +record.entity,
              high: +record.entity,
              low: +record.entity,
              close: +record.entity,
            },
          }
        : record,
    );
    const found = await findingsOf(first, settings);
    const { observed, low, anomalous } = hourAt(found).distortion;
    expect([observed < low, anomalous]).toEqual([true, true]);
    expect(found.incidents.map(({ summary }) => summary)).toContain('Far fewer glitches than usual');
  });
});

describe('the hourly arrival rate', () => {
  it('is anomalous when a few bars go missing from every minute', async () => {
    const leaky = records.filter(
      (record) => !among(noon)(record) || Number(record.clock.slice(3)) % 30 !== Number(record.entity) % 30,
    );
    const { observed, low, anomalous } = hourAt(await findingsOf(leaky)).rate;
    expect([observed < low, anomalous]).toEqual([true, true]);
  });

  it('alerts when more stocks report than usual', async () => {
    const extra = records
      .filter(among({ sessions: [13] }))
      .flatMap((one) => (one.entity < '115' ? { ...one, entity: `new${one.entity}` } : []));
    const { alerted } = await findingsOf([...records, ...extra]);
    expect(alerted).toMatchObject([
      { kind: 'arrival-rate', summary: 'More stocks than usual are reporting', clock: '10:00' },
    ]);
  });
});

describe('SD(S)', () => {
  const shaky = changing(records, { entities: ['107'] }, (bar, { clock }) =>
    clock.endsWith('0') ? { ...bar, volume: -1 } : bar,
  );

  it('has its elbow where the curve turns up', () => expect(elbowOf([1, 2, 3, 4, 5, 40, 90])).toBe(5));

  it('makes suspects of the stocks above the elbow, or above a set threshold', async () => {
    const suspects = async (distortion) =>
      (await findingsOf(shaky, { distortion })).entities.filter(({ suspect }) => suspect).map(({ entity }) => entity);
    expect(await suspects({})).toEqual(['107']);
    expect(await suspects({ suspectAbovePercent: 20 })).toEqual([]);
  });
});
