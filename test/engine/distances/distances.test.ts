import { describe, expect, it } from 'vitest';
import { MEASURES } from '../../../lib/engine/distances/measures.js';
import { SummaryLayout } from '../../../lib/engine/distances/summary.js';
import { changing, findingsOf, simulated } from '../../support/bars.js';

const layout = new SummaryLayout(2);
function summaryOf(xs, ys) {
  const summary = new Float64Array(layout.size);
  for (const [i, x] of xs.entries()) layout.add(summary, Float64Array.of(x, ys[i]));
  return [...summary];
}

const [idealX, idealY] = ['-1 -.5 0 0 .5 1 1.5 -1.5', '-.5 0 0 .5 -.5 1.5 1 -2'].map((text) =>
  text.split(' ').map(Number),
);
const [hourX, hourY] = ['1 2 3.5 .5 1', '0 .5 -1 .5 -4'].map((text) => text.split(' ').map(Number));
const [hour, ideal, singular] = [summaryOf(hourX, hourY), summaryOf(idealX, idealY), summaryOf(idealX, idealX)];
const close = (values) => values.map((value) => expect.closeTo(value, 9));

// The expected values are SciPy's: mahalanobis, entropy and wasserstein_distance. Most bins of both sides are empty.
describe('against values computed independently', () => {
  it('Mahalanobis', () => expect(MEASURES.mahalanobis(layout, hour, ideal).value).toBeCloseTo(4.384318917290274, 9));

  it('Mahalanobis with a singular covariance, along it and across it', () => {
    expect(MEASURES.mahalanobis(layout, summaryOf(hourX, hourX), singular).value).toBeCloseTo(1.709983451314494, 9);
    expect(MEASURES.mahalanobis(layout, hour, singular).value).toBeCloseTo(53.667334130855444, 8);
  });

  it('Kullback-Leibler', () => {
    expect(MEASURES.kl(layout, hour, ideal).byField).toEqual(close([0.3170379096744501, 0.3009688510585292]));
  });

  it("earth mover's", () => expect(MEASURES.emd(layout, hour, ideal).byField).toEqual(close([1.6, 0.825])));
});

describe.each(Object.keys(MEASURES))('%s', (measure) => {
  it('is zero from an hour to itself', () => expect(MEASURES[measure](layout, ideal, ideal).value).toBeCloseTo(0, 9));

  it("gives parts that add up over the hour's records", () => {
    const { partOf } = MEASURES[measure](layout, hour, ideal);
    const halves = [summaryOf(hourX.slice(0, 2), hourY.slice(0, 2)), summaryOf(hourX.slice(2), hourY.slice(2))];
    expect(partOf(halves[0]) + partOf(halves[1])).toBeCloseTo(partOf(hour), 9);
  });
});

describe('a fault that leaves every bar plausible: the volume of half the stocks hovers at an ordinary value', () => {
  const { records, dates, table } = simulated({ stocks: 20, sessions: 16 });
  const hit = table.slice(0, 10).map(({ id }) => id);
  const where = { entities: hit, sessions: [15], from: '12:00', to: '13:00' };
  const usual = new Map(
    hit.map((id) => [
      id,
      records
        .filter((one) => one.entity === id && one.clock.startsWith('12'))
        .map(({ values }) => values.volume)
        .sort((a, b) => a - b),
    ]),
  );
  const faulty = changing(records, where, (bar, { entity }) => ({
    ...bar,
    volume: usual.get(entity).at(-80) + (bar.volume % 97),
  }));
  const noonOf = ({ hours }) => hours.find(({ date, clock }) => date === dates[15] && clock === '12:00');

  it('is missed by the count of glitches', async () => {
    const found = await findingsOf(faulty);
    expect([noonOf(found).distortion.anomalous, found.alerted]).toEqual([false, []]);
  });

  it('is caught by a distance, which points at the field and the stocks', async () => {
    const found = await findingsOf(faulty, { distortion: { measure: 'kl' } });
    const { distortion, sources } = noonOf(found);
    expect([distortion.anomalous, sources.fields[0][0]]).toEqual([true, 'volume']);
    expect(hit).toEqual(expect.arrayContaining(sources.entities.slice(0, 5).map(([entity]) => entity)));
    expect(found.alerted).toMatchObject([{ summary: 'The distribution of volume has changed' }]);
  });
});
