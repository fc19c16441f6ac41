import { describe, expect, it } from 'vitest';
import { among, changing, findingsOf, pricesTimes, simulated, volumeTimes, without } from '../../support/bars.js';

const { records, dates, table } = simulated({ stocks: 20, sessions: 8 });
const ids = table.map(({ id }) => id);
const during = (from, to, entities, sessions = [7]) => ({ sessions, from, to, entities });
const phases = ({ messages }) => messages.map(({ phase }) => phase);
const frozen = (where) => {
  const last = new Map(
    records.filter(among({ ...where, from: '00:00', to: where.from })).map((one) => [one.entity, one.values]),
  );
  return changing(records, where, (_, { entity }) => last.get(entity));
};

describe('a feed-wide fault', () => {
  it('is absent from a sound feed', async () => expect((await findingsOf(records)).alerted).toEqual([]));

  it.each([
    ['outage', 'critical', '11:00', without(records, during('11:00', '11:20'))],
    ['outage', 'warning', '11:00', without(records, during('11:00', '11:45', ids.slice(0, 5)))],
    ['frozen', 'critical', '11:00', frozen(during('11:00', '11:20'))],
    ['wrong-unit', 'critical', '11:00', changing(records, during('11:00', '11:20'), pricesTimes(100))],
    ['volume-dip', 'warning', '11:10', changing(records, during('11:00', '11:40'), volumeTimes(0.1))],
    ['zeros', 'critical', '11:00', changing(records, during('11:00', '11:20'), (bar) => ({ ...bar, volume: 0 }))],
    ['invalid', 'critical', '11:00', changing(records, during('11:00', '11:20'), (bar) => ({ ...bar, volume: -1 }))],
    ['duplicates', 'warning', '11:00', [...records, ...records.filter(among(during('11:00', '11:20')))]],
    ['jump', 'critical', '11:01', changing(records, during('11:00', '13:00'), pricesTimes(1.08))],
  ])('is one alert and one all-clear: %s, %s', async (kind, severity, latest, faulty) => {
    const found = await findingsOf(faulty);
    expect(found.alerted).toMatchObject([{ kind, severity, date: dates[7], resolution: 'recovered' }]);
    expect(found.alerted[0].clock <= latest).toBe(true);
    expect(phases(found)).toEqual(['opened', 'resolved']);
    expect(new Set(found.messages.map(({ incident }) => incident.id)).size).toBe(1);
  });

  it('escalates once when it spreads', async () => {
    const spreading = without(without(records, during('11:00', '12:30', ids.slice(0, 4))), during('11:40', '12:30'));
    const found = await findingsOf(without(spreading, during('11:20', '12:30', ids.slice(4, 15))));
    expect(found.messages.map(({ phase, severity }) => `${phase} ${severity}`)).toEqual([
      'opened warning',
      'escalated critical',
      'resolved critical',
    ]);
  });

  it('says what its stocks have in common, and only when chance would not produce it', async () => {
    const listed = table.map((row, i) => ({
      ...row,
      attributes: { exchange: i < 8 ? 'NYSE' : 'Nasdaq', country: 'US' },
    }));
    const explain = async (hit) =>
      (await findingsOf(without(records, during('11:00', '11:20', hit)), {}, listed)).alerted[0].explanation;
    expect(await explain(ids.slice(0, 8))).toMatch(/^All 8 stocks have exchange = NYSE/);
    expect(await explain(ids.slice(4, 12))).toBe('Part of the feed has stopped.');
  });

  it('is blamed on the time zone when the stamps are whole hours late', async () => {
    const late = records.map((record) =>
      record.session === 7 ? { ...record, time: record.time + 3_600_000 } : record,
    );
    expect((await findingsOf(late)).alerted).toMatchObject([
      {
        cause: 'clock',
        summary: expect.stringMatching(/stamps are 1 hour late/),
        advice: expect.stringMatching(/input.timezone/),
      },
    ]);
  });
});

describe('one stock', () => {
  it('alerts when it is dead for long, while it is dead', async () => {
    const { alerted } = await findingsOf(without(records, during('11:00', '14:00', ['101'])));
    expect(alerted).toMatchObject([{ kind: 'silent', severity: 'warning', clock: '11:29', entities: ['101'] }]);
  });

  it('alerts at once when it breaks a critical rule, even in the bar stamped at the close', async () => {
    const last = records.find(among(during('15:59', '16:00', ['101'])));
    const closing = { ...last, time: last.time + 60_000, values: { ...last.values, volume: 5e9 } };
    const rules = [{ name: 'sane-volume', assert: 'volume < 1e9', severity: 'critical' }];
    const { alerted } = await findingsOf([...records, closing], { rules });
    expect(alerted).toMatchObject([{ kind: 'rule', severity: 'critical', clock: '16:00', entities: ['101'] }]);
  });

  it('goes into the digest for a short gap', async () => {
    const { alerted, alerts } = await findingsOf(without(records, during('11:00', '11:10', ['101'])));
    expect(alerted).toEqual([]);
    expect(alerts.at(-1).digest).toMatchObject({ date: dates[7], byCheck: { gap: expect.any(Number) } });
  });

  it('is missed from day one if the entity table expects it', async () => {
    const { alerted } = await findingsOf(without(records, { entities: ['103'] }), {}, table);
    expect(alerted).toMatchObject([{ kind: 'silent', date: dates[0], entities: ['103'], resolution: 'new normal' }]);
  });
});

describe('silence', () => {
  it('is noticed on the first day, before anything is learned', async () => {
    const { alerted } = await findingsOf(without(records, during('09:45', '10:00', undefined, [0])));
    expect(alerted).toMatchObject([{ kind: 'outage', date: dates[0], clock: '09:45' }]);
  });

  it('is usual on the first day of a feed that is one thin stock', async () => {
    const thin = records
      .filter(among({ entities: ['101'], sessions: [0] }))
      .filter((_, i) => (i < 120 ? i % 4 === 0 : i % 18 === 0));
    expect((await findingsOf(thin)).alerted).toEqual([]);
  });

  const long = simulated({ stocks: 12, sessions: 13 });
  const rest = [6, 7, 8, 9, 10, 11];
  const settings = { incidents: { newNormalAfterSessions: 2 } };

  it('of part of the feed is repeated in the digest, and becomes the new normal once', async () => {
    const found = await findingsOf(
      without(long.records, { entities: ids.slice(0, 4), sessions: [...rest, 12] }),
      settings,
    );
    expect(found.alerted).toMatchObject([{ kind: 'outage', date: long.dates[6], resolution: 'new normal' }]);
    const repeating = found.alerts
      .filter(({ digest }) => digest?.stillOpen.length > 0)
      .map(({ digest }) => digest.date);
    expect(repeating).toEqual(long.dates.slice(6, 8));
  });

  it('of the whole feed never does', async () => {
    const found = await findingsOf(without(long.records, { sessions: rest }), settings);
    expect(found.alerted).toMatchObject([{ kind: 'outage', severity: 'critical', resolution: 'recovered' }]);
    expect(found.feed.zone.format(found.alerted[0].resolved)).toContain(long.dates[12]);
  });
});
