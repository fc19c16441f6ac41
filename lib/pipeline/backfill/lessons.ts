import type { Records } from '../../engine/records.js';
import type { Session } from '../../feed/calendar.js';
import { DAY } from '../../feed/time.js';
import type { Intake } from '../../replay/intake.js';
import type { Cloud } from '../cloud.js';
import { endOf, periodFrom, periodsEndedBy } from '../schedule.js';
import { readDocuments } from '../store/documents.js';
import { between, gather, recordsOf } from '../store/parcel.js';
import { everyShard, readRecords, sealedIn } from '../store/sessions.js';
import { indexOf, type SessionIndex } from '../store/state.js';
import { RETENTION } from '../store/table.js';

/** Older sessions may have begun to expire. */
const WHOLE_DAYS = RETENTION / DAY - 2;

/** A session to learn from, and the periods of it that are known. */
export interface Lesson {
  session: Session;
  from: number;
  to: number;
  /** Whether the history covers it. */
  given: boolean;
  /** Set if the stack has sealed records of it. */
  index?: SessionIndex;
}

/** The history's sessions up to `lastDay`, and those that the stack has sealed and still holds, in order. */
export async function lessonsOf(cloud: Cloud, intake: Intake, lastDay: number): Promise<Lesson[]> {
  const { calendar } = cloud.feed;
  const lessons = new Map<number, Lesson>();
  const [first, last] =
    intake.first <= intake.last ? [intake.first, intake.last].map((time) => calendar.locate(time)) : [];
  for (let session = first?.session; first && last && session && session.day <= Math.min(last.session.day, lastDay); ) {
    const from = session.day === first.session.day ? first.period : 0;
    const to = session.day === last.session.day && last.period + 1 < session.due ? last.period + 1 : session.periods;
    lessons.set(session.day, { session, from, to, given: true });
    session = calendar.after(session.day);
  }

  const days = lastDay < Infinity ? Array.from({ length: WHOLE_DAYS }, (_, back) => lastDay - back) : [];
  for (const [i, { value: index }] of (await readDocuments(cloud, days.map(indexOf))).entries()) {
    const session = calendar.session(days[i]);
    if (!session || !index?.counts.accepted) continue;
    const sealed = sealedIn(index, session.starts[0], endOf(session));
    const given = lessons.get(session.day);
    const from = Math.min(periodFrom(session, sealed[0]?.[1] ?? Infinity), given?.from ?? Infinity);
    const to = Math.max(periodsEndedBy(session, sealed.at(-1)?.[2] ?? 0), given?.to ?? 0);
    if (from < to) lessons.set(session.day, { session, from, to, given: given !== undefined, index });
  }
  return [...lessons.values()].sort((a, b) => a.session.day - b.session.day);
}

function joined(a: Records, b: Records, width: number): Records {
  const count = a.count + b.count;
  const column = <T extends Uint16Array | Uint32Array | Float64Array>(
    all: T,
    of: (records: Records) => T,
    shift = 0,
    each = 1,
  ): T => {
    all.set(of(a).subarray(0, a.count * each));
    all.set(shift ? of(b).map((value) => value + shift) : of(b), a.count * each);
    return all;
  };
  const lists = a.columns?.lists ?? [undefined];
  const listOf = (records: Records) => records.columns?.of ?? new Uint32Array(records.count);
  return {
    count,
    columns: {
      lists: [...lists, ...(b.columns?.lists ?? [undefined])],
      of: column<Uint32Array>(new Uint32Array(count), listOf, lists.length),
    },
    entities: [...a.entities, ...b.entities],
    files: [...a.files, ...b.files],
    categories: [...new Set([...a.categories, ...b.categories])],
    rejections: [...a.rejections, ...b.rejections],
    entity: column<Uint32Array>(new Uint32Array(count), ({ entity }) => entity, a.entities.length),
    file: column<Uint32Array>(new Uint32Array(count), ({ file }) => file, a.files.length),
    period: column<Uint16Array>(new Uint16Array(count), ({ period }) => period),
    line: column<Uint32Array>(new Uint32Array(count), ({ line }) => line),
    values: column<Float64Array>(new Float64Array(count * width), ({ values }) => values, 0, width),
  };
}

/** A lesson's records. For each entity, the history's session replaces the one that was sealed. */
export async function recordsFor(
  cloud: Cloud,
  { session, index }: Lesson,
  history: Records,
  shards: number,
): Promise<Records> {
  if (!index) return history;
  const { feed } = cloud;
  const given = new Set(Array.from(history.entity.subarray(0, history.count), (entity) => history.entities[entity]));
  const span = [session.starts[0], endOf(session)] as const;
  const sealed = between(await readRecords(cloud, sealedIn(index, ...span), everyShard(shards)), feed, ...span);
  const others = gather(
    [sealed],
    feed,
    ({ entities, entity }, row) => !given.has(entities[entity[row]]),
    ({ entity }) => !given.has(entity),
  );
  return joined(history, recordsOf(others, session), feed.width);
}
