import type { Feed } from '../../feed/feed.js';
import { Names } from '../../feed/settings/expression/names.js';
import { constraintType } from '../../feed/settings/expression/term.js';
import { REMEMBERED } from '../../feed/settings/remembered.js';
import type { Rule } from '../../feed/settings/rules.js';
import type { Check } from '../entity/check.js';
import { Presence } from '../entity/frame.js';
import type { Violation } from '../findings.js';
import { inOrder } from '../monitor/order.js';
import type { Carried } from '../tally.js';
import { fingerprintOf } from './fingerprint.js';
import { agrees, endOf, find, nextPlace, remember, ringSize, widthOf } from './key-ring.js';
import type { RuleParts } from './rule.js';

export type KeyRule = Rule<'unique' | 'determines'>;

export const carriedKeyOf = ({ name }: KeyRule): string => `rule:${name}`;

/** Uniqueness is a key that determines nothing, and so may not come again. */
function shapeOf(rule: KeyRule) {
  const [key, dependent] = 'unique' in rule ? [rule.unique, []] : [rule.key, rule.determines];
  const capacity = rule.remember ?? REMEMBERED[rule.scope].usual;
  return { key, dependent, capacity, width: widthOf(dependent.length > 0) };
}

/** A breach in words, from the record's cells: the key's, and then those that it determines. */
function describe(rule: KeyRule, cells: readonly (number | string)[]) {
  const { key, dependent } = shapeOf(rule);
  const named = key.map((name, i) => `${name} ${cells[i]}`).join(', ');
  const [fields, shown] = dependent.length > 0 ? [dependent, cells.slice(key.length)] : [key, cells];
  const detail = dependent.length > 0 ? `had another ${dependent.join(' or ')} before` : 'has come before';
  return { field: fields[0], observed: shown.length > 1 ? shown.join(', ') : shown[0], detail: `${named} ${detail}` };
}

/** Uniqueness and functional dependencies: judged here within an entity, or else carried to the monitor. */
export function keyRule(parts: RuleParts, rule: KeyRule): Check {
  const { key, dependent, capacity, width } = shapeOf(rule);
  const [keyPrints, valuePrints] = [key, dependent].map((names) =>
    fingerprintOf(names.map((name) => parts.values(name))),
  );
  const readers = [...key, ...dependent].map((name) => parts.cellReader(parts.term(name)));
  const carriedKey = rule.scope === 'feed' && carriedKeyOf(rule);
  return parts.check(carriedKey ? 0 : ringSize(capacity, width), (frame, { state }) => {
    const prints = keyPrints.of(frame);
    const values = valuePrints.of(frame);
    const cellsAt = (p: number) => readers.map((read) => read(frame, p) ?? '');
    for (let p = frame.from; p < frame.to; p++) {
      if (frame.presence[p] !== Presence.valid) continue;
      const print = prints[p] + 0;
      const value = width > 1 ? values[p] + 0 : 0;
      if (Number.isNaN(print) || Number.isNaN(value) || parts.isExcepted(frame, p)) continue;
      if (carriedKey) {
        frame.carry(p, carriedKey, [print, value, ...cellsAt(p)]);
        continue;
      }
      const at = find(state, width, print);
      if (at < 0) remember(state, width, capacity, print, value);
      else if (!agrees(state, width, at, value)) parts.flag(frame, p, describe(rule, cellsAt(p)));
    }
  });
}

/** What the monitor remembers for one rule. Plain JSON. */
export interface KeyMemory {
  /** The rule's name, fields and capacity. */
  id: string;
  ring: number[];
}

export function memoryIdOf(rule: KeyRule): string {
  const { key, dependent, capacity } = shapeOf(rule);
  return `${rule.name}:${key}:${dependent}:${capacity}`;
}

export const newKeyMemory = (id: string): KeyMemory => ({ id, ring: new Array(ringSize(0, 1)).fill(0) });

/** Where each key lies in its ring. It is rebuilt after a restore, and so is no part of the state. */
const indexes = new WeakMap<number[], Map<number, number>>();

function indexOf(ring: number[], width: number): Map<number, number> {
  let index = indexes.get(ring);
  if (!index) {
    index = new Map();
    for (let at = ringSize(0, width); at < endOf(ring, width); at += width) index.set(ring[at], at);
    indexes.set(ring, index);
  }
  return index;
}

/** Judges one period's records across entities, in the order of the entities' ids. */
export function checkKeys(
  feed: Feed,
  rule: KeyRule,
  { ring }: KeyMemory,
  time: number,
  carried: Carried[],
): Violation[] {
  const { key, dependent, capacity, width } = shapeOf(rule);
  const index = indexOf(ring, width);
  const breaches: Carried[] = [];
  for (const record of inOrder(carried)) {
    const [print, value] = record.values as number[];
    const at = index.get(print);
    if (at === undefined) {
      const place = nextPlace(ring, width);
      index.delete(ring[place]);
      index.set(print, place);
      remember(ring, width, capacity, print, value);
    } else if (!agrees(ring, width, at, value)) breaches.push(record);
  }
  if (breaches.length === 0) return [];
  const names = new Names(feed.settings);
  const terms = [...key, ...dependent].map((name) => names.term(name));
  const shared = { time, detected: time, type: constraintType(terms, true), check: rule.name, severity: rule.severity };
  return breaches.map(({ entity, file, line, values }) => ({
    entity,
    ...shared,
    file,
    line,
    ...describe(rule, values.slice(2)),
  }));
}
