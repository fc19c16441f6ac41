import type { Feed } from '../../feed/feed.js';
import { median } from '../../feed/lists.js';
import { clamp } from '../adaptive/quick-math.js';
import { factorText } from '../adaptive/ratios.js';
import { formatEntities } from '../diagnose/format-entities.js';
import type { Violation } from '../findings.js';
import type { FeedFault } from '../incidents/feed-fault.js';
import { groupKey } from '../rules/groups.js';
import type { Carried } from '../tally.js';

/** How one member of a group stands to the others. Plain JSON. */
export interface Relation {
  seen: number;
  /** The usual gap to the others; the recent one; and the usual distance between those two. */
  usual: number;
  recent: number;
  spread: number;
  /** The latest gap, less the usual one. */
  latest: number;
  /** When the present divergence started and how many periods it has lasted. */
  since: number;
  length: number;
}

const RECENT_RATE = 0.2;
const SPREAD_RATE = 0.002;
/** Prices drift apart for good reasons, so their usual gap is forgotten sooner than that of amounts. */
const USUAL_RATE = { level: 0.05, amount: 0.01 };
/** One period counts for no more than `most`, so that a single bad tick is no divergence. */
const DEVIATIONS = { diverged: 6, rejoined: 2.5, most: 15 };
const LEAST_SPREAD = 1e-4;
/** Periods for which a divergence lasts before it is an incident. */
const LASTING = 5;

/** Type 4: each member of a named group keeps its usual ratio to the others. */
export function checkGroups(
  feed: Feed,
  relations: Record<string, Relation>,
  time: number,
  due: number,
  carried: readonly Carried[],
): { violations: Violation[]; faults: FeedFault[] } {
  const violations: Violation[] = [];
  const faults: FeedFault[] = [];
  for (const group of feed.isEnabled('divergence') ? feed.settings.groups : []) {
    const { field } = group;
    const ids = group.entities.map((name) => feed.idOf(name));
    const name = group.name ?? ids.map((id) => feed.nameOf(id)).join(' and ');
    const present = ids.flatMap((id) => {
      const found = carried.find(({ key, entity }) => entity === id && key === groupKey(field));
      return found && Number(found.values[0]) > 0 ? [{ ...found, log: Math.log(Number(found.values[0])) }] : [];
    });
    const relationOf = (entity: string) => {
      relations[`${field}:${ids}:${entity}`] ??= {
        seen: 0,
        usual: 0,
        recent: 0,
        spread: 0,
        latest: 0,
        since: 0,
        length: 0,
      };
      return relations[`${field}:${ids}:${entity}`];
    };
    // Measured from each member's own usual place, the others' median does not jump when one of them is absent.
    const placed = present.map(({ entity, log }) => log - (ids.length > 2 ? relationOf(entity).usual : 0));
    // In a pair, one gap says it all.
    const judged = present.length < 2 ? [] : ids.length === 2 ? present.slice(0, 1) : present;
    for (const [i, member] of judged.entries()) {
      const relation = relationOf(member.entity);
      const gap = member.log - median(ids.length === 2 ? [placed[1]] : placed);
      const rate = USUAL_RATE[feed.field(field).behaves === 'level' ? 'level' : 'amount'];
      const z = follow(relation, gap, rate, time, feed.settings.warmUpSessions * due, due);
      if (relation.length !== 1) continue;
      // Of a pair, the one that fell short is the likelier to be incomplete.
      const [odd, off] = ids.length === 2 && z > 0 ? [present[1], -relation.latest] : [present[i], relation.latest];
      const observed = Number(odd.values[0]);
      const detail = `${factorText(Math.exp(off))} its usual ${field} against ${name}`;
      const found = {
        score: 3 + Math.abs(z) - DEVIATIONS.diverged,
        observed,
        expected: observed / Math.exp(off),
        detail,
      };
      violations.push({
        entity: odd.entity,
        time,
        detected: time,
        type: 4,
        check: 'divergence',
        field,
        ...found,
        file: odd.file,
        line: odd.line,
      });
    }
    const apart = ids.map(relationOf).filter(({ length }) => length >= LASTING);
    if (apart.length === 0) continue;
    const isShort = apart[0].recent < apart[0].usual;
    // Of two amounts, the one that fell short is likely to be incomplete. Of two levels, either may be wrong.
    const isEither = ids.length === 2 && feed.field(field).behaves === 'level';
    const ofPair = isEither ? ids : [ids[isShort ? 0 : 1]];
    const strayed = ids.length === 2 ? ofPair : ids.filter((id) => apart.includes(relationOf(id)));
    const from = isEither ? 'between them' : `from ${group.name ?? 'its group'}`;
    faults.push({
      kind: 'divergence',
      cause: 'mismatch',
      fields: [field],
      advice: 'Compare it with the others of its group.',
      key: `${field}:${ids}`,
      severity: 'warning',
      since: apart[0].since,
      summary: `${formatEntities(feed, strayed)}: ${field} has diverged ${from}`,
      explanation: 'These streams usually move together, so one of them may be wrong or incomplete.',
      observed: `${factorText(Math.exp(-Math.abs(apart[0].latest)))} the usual ratio`,
      expected: 'a steady ratio',
      entities: strayed,
      isEither,
      file: present.find(({ entity }) => entity === strayed[0])?.file,
    });
  }
  return { violations, faults };
}

/** Moves a relation on by one period, and returns how many deviations the recent gap is from the usual one. */
function follow(relation: Relation, gap: number, rate: number, time: number, warmUp: number, due: number): number {
  if (relation.seen++ === 0) Object.assign(relation, { usual: gap, recent: gap });
  const scale = Math.max(1.25 * relation.spread, LEAST_SPREAD);
  const warm = relation.seen > warmUp / 2;
  relation.latest = gap - relation.usual;
  const counted = relation.usual + clamp(relation.latest, warm ? DEVIATIONS.most * scale : Infinity);
  relation.recent += RECENT_RATE * (counted - relation.recent);
  const off = relation.recent - relation.usual;
  const z = off / scale;
  const limit = relation.length > 0 ? DEVIATIONS.rejoined : DEVIATIONS.diverged;
  if (warm && Math.abs(z) > limit) {
    if (relation.length++ === 0) relation.since = time;
    // A divergence teaches nothing until it has lasted a session. Then it is the new relation.
    if (relation.length > Math.max(due, 2 * LASTING)) Object.assign(relation, { usual: gap, recent: gap });
    return z;
  }
  relation.length = 0;
  relation.usual += Math.max(rate, 1 / relation.seen) * (counted - relation.usual);
  relation.spread += Math.max(SPREAD_RATE, 1 / relation.seen) * (Math.abs(off) - relation.spread);
  return z;
}
