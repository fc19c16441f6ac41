import { columnsHash, hasAbsentField } from '../../feed/columns.js';
import type { Check, CheckState } from '../entity/check.js';
import type { EntityFrame } from '../entity/frame.js';
import { EntityEpisode } from '../episodes/entity-episode.js';
import { confirm, Phase, Slot } from '../episodes/machine.js';
import { Recovery } from '../episodes/thresholds.js';
import { inOrder } from '../monitor/order.js';
import type { Carried } from '../tally.js';

const COLUMNS_KEY = 'columns';
const MOST_LISTS = 200;

/** Keeps the latest column lists that the entities have carried, by their hash. */
export function rememberColumns(lists: Record<number, string>, carried: readonly Carried[]): void {
  if (!carried.some(({ key }) => key === COLUMNS_KEY)) return;
  for (const { values } of inOrder(carried.filter(({ key }) => key === COLUMNS_KEY)))
    lists[Number(values[0])] ??= String(values[1]);
  for (const hash of Object.keys(lists).slice(0, -MOST_LISTS)) delete lists[Number(hash)];
}

/** Hashes of column lists. */
enum State {
  latest,
  /** 1 if the latest lacks a required field. */
  isShort,
  /** Those that are this entity's usual ones, the newest first. */
  known,
  size = known + 4,
}

/** An entity's files keep their columns, and have one for each required field. */
export class ColumnCheck implements Check {
  readonly id = 'columns';
  readonly sizes = { state: State.size };
  readonly episode = new EntityEpisode({
    field: '',
    check: 'columns',
    symptom: 'schema',
    canBeRight: ({ state }) => state[State.isShort] === 0,
    accept: (_, { state, episode }) => {
      state.copyWithin(State.known + 1, State.known, State.size - 1);
      state[State.known] = episode[Slot.observed];
      return undefined;
    },
  });

  scan(frame: EntityFrame, checkState: CheckState): void {
    const { from, to, row } = frame;
    const { columns } = frame.records;
    if (!columns || columns.lists.length === 0) return;
    let latest = -1;
    let open = checkState.episode[Slot.phase] !== Phase.healthy;
    for (let p = from; p < to; p++) {
      if (row[p] < 0 || (columns.of[row[p]] === latest && !open)) continue;
      latest = columns.of[row[p]];
      const list = columns.lists[latest];
      if (list !== undefined) this.take(frame, p, checkState, list);
      open = checkState.episode[Slot.phase] !== Phase.healthy;
    }
  }

  private take(frame: EntityFrame, p: number, checkState: CheckState, list: string): void {
    const { state } = checkState;
    const hash = columnsHash(list);
    const changes = hash !== state[State.latest];
    if (changes) {
      // The monitor keeps the names, for which there is no room here.
      frame.carry(p, COLUMNS_KEY, [hash, list]);
      state[State.latest] = hash;
      state[State.isShort] = +hasAbsentField(list);
      if (!state[State.isShort]) state[State.known] ||= hash;
    }
    if (state.includes(hash, State.known)) {
      if (checkState.episode[Slot.phase] !== Phase.healthy) this.episode.improve(frame, p, checkState);
      return;
    }
    const episode = this.episode.worsen(frame, p, checkState, Recovery.relapse);
    confirm(episode);
    episode[Slot.observed] = hash;
    episode[Slot.expected] = state[State.known];
    const detail = state[State.isShort]
      ? 'the file has no column for a field'
      : "the file's columns are not those before";
    if (changes) frame.flag(p, { type: 4, check: 'columns', field: '', detail });
  }
}
