import type { EntitySeries } from '../../engine/entity/series.js';
import { Shard } from '../../engine/entity/shard.js';
import type { Violation } from '../../engine/findings.js';
import type { Records } from '../../engine/records.js';
import { periodAt, type Session } from '../../feed/calendar.js';
import { Feed, type Field } from '../../feed/feed.js';
import { rounded, type Value } from '../numbers.js';
import { type Flag, flagOf, gravest, isOfOnePeriod } from './flags.js';

/** One field over a session. Arrays are by period. */
export interface Panel {
  field: string;
  /** The fields whose flags belong on this panel: its own, and those that follow it. */
  fields: string[];
  amount: boolean;
  values: Value[];
  band?: { expected: Value[]; low: Value[]; high: Value[] };
  /** The periods in which one of `fields` has a glitch, and those in which TR flags one. */
  glitched: number[];
  tr: number[];
}

/** An entity's session, ready to draw. Plain JSON. */
export interface Sketch {
  entity: string;
  day: number;
  panels: Panel[];
  /** The gravest, where there are many. */
  flags: Flag[];
  /** How many glitches the chosen detector and the rules found, and how many TR finds. */
  glitches: number;
  trGlitches: number;
}

const MOST = { panels: 4, flags: 60 };

function recordsOf(feed: Feed, { periods }: Session, entitySeries: readonly EntitySeries[]): Records {
  const { width } = feed;
  const room = entitySeries.length * periods;
  const [entity, period, values] = [new Uint32Array(room), new Uint16Array(room), new Float64Array(room * width)];
  let count = 0;
  for (const [i, series] of entitySeries.entries()) {
    for (let p = 0; p < periods; p++) {
      let empty = true;
      for (let f = 0; f < width; f++) {
        values[count * width + f] = series.values[p * width + f];
        empty &&= Number.isNaN(series.values[p * width + f]);
      }
      if (empty) continue;
      entity[count] = i;
      period[count++] = p;
    }
  }
  const sources = { files: [''], file: new Uint32Array(count), line: new Uint32Array(count) };
  const entities = entitySeries.map((series) => series.entity);
  return { count, entities, entity, period, values, ...sources, categories: [], rejections: [] };
}

const trFeeds = new WeakMap<Feed, Feed>();

/** What TR makes of the same records. It starts afresh, so it says nothing of the session's first one. */
function trGlitches(feed: Feed, session: Session, entitySeries: readonly EntitySeries[]): Violation[] {
  const trFeed = trFeeds.get(feed) ?? new Feed({ ...feed.settings, detector: 'tr', groups: [] }, feed.table);
  trFeeds.set(feed, trFeed);
  const shard = new Shard(trFeed, () => false);
  const periods = shard.score(session, 0, session.periods, recordsOf(feed, session, entitySeries));
  return periods.flatMap(({ violations }) => violations.filter(({ check }) => check === 'tr'));
}

function column(values: Float64Array, digits: number, first = 0, step = 1): Value[] {
  const picked: Value[] = [];
  for (let i = first; i < values.length; i += step) picked.push(rounded(values[i], digits));
  return picked;
}

function panelOf(feed: Feed, { values, bands }: EntitySeries, { name, index, behaves }: Field, drawn: Field[]) {
  const amount = behaves === 'amount';
  const band = Object.hasOwn(bands, name) ? bands[name] : undefined;
  const digits = amount ? 2 : 6;
  const followers = feed.fields.filter((field) => field.follows === name && !drawn.includes(field));
  return {
    field: name,
    fields: [name, ...followers.map((field) => field.name)],
    amount,
    values: column(values, 8, index, feed.width),
    band: band && {
      expected: column(band.expected, digits),
      low: column(band.low, digits),
      high: column(band.high, digits),
    },
  };
}

/** The fields that lead, and any other that was flagged against a range of its own. The flagged ones are kept first. */
function fieldsToDraw(feed: Feed, { bands }: EntitySeries, violations: readonly Violation[]): Field[] {
  const flagged = new Set(violations.map(({ field }) => field));
  const need = ({ name, follows }: Field) => (flagged.has(name) ? 1 : 0) + (follows ? 0 : 1);
  return feed.fields
    .filter(
      ({ name, type, follows }) =>
        type !== 'category' && (!follows || (flagged.has(name) && Object.hasOwn(bands, name))),
    )
    .sort((a, b) => need(b) - need(a))
    .slice(0, MOST.panels)
    .sort((a, b) => a.index - b.index);
}

/** `violationsOf` gives an entity's glitches and explained violations in the session. */
export function sketchesOf(
  feed: Feed,
  session: Session,
  entitySeries: readonly EntitySeries[],
  violationsOf: (entity: string) => Violation[],
): Sketch[] {
  if (entitySeries.length === 0) return [];
  const everyTr = feed.settings.detector === 'tr' ? [] : trGlitches(feed, session, entitySeries);
  return entitySeries.map((series) => {
    const { entity, day } = series;
    const violations = violationsOf(entity);
    const glitches = violations.filter(({ explanation }) => !explanation);
    const tr = everyTr.filter((glitch) => glitch.entity === entity);
    const drawn = fieldsToDraw(feed, series, violations);
    const panels = drawn.map((field) => {
      const panel = panelOf(feed, series, field, drawn);
      const periodsOf = (found: Violation[]) =>
        [
          ...new Set(
            found.filter(({ field }) => panel.fields.includes(field)).map(({ time }) => periodAt(session, time)),
          ),
        ].filter((period) => period >= 0);
      return { ...panel, glitched: periodsOf(glitches.filter(isOfOnePeriod)), tr: periodsOf(tr) };
    });
    const flags = gravest(violations, MOST.flags).map(flagOf);
    return {
      entity,
      day,
      panels,
      flags: flags.sort((a, b) => a.time - b.time),
      glitches: glitches.length,
      trGlitches: tr.length,
    };
  });
}
