import type { Feed, Field } from '../../feed/feed.js';
import { compareText } from '../monitor/order.js';

/** A field that moves on from its last value, with the fields that follow it. Absent ones point at the field itself. */
export interface Level {
  readonly name: string;
  readonly last: number;
  readonly first: number;
  readonly highest: number;
  readonly lowest: number;
  /** Whether it is always positive, so that its moves are ratios and not differences. */
  readonly relative: boolean;
  readonly tick: number;
}

/** The cells that hold a level. */
export const cellsOf = ({ last, first, highest, lowest }: Level): number[] => [
  ...new Set([last, first, highest, lowest]),
];

/** By name, so that the order of the settings' keys changes nothing. */
export const fieldsByName = ({ fields }: Feed): Field[] => fields.toSorted((a, b) => compareText(a.name, b.name));

export function levelsOf(feed: Feed): Level[] {
  const fields = fieldsByName(feed);
  return fields
    .filter(({ behaves, type, follows, role }) => behaves === 'level' && type !== 'category' && !(follows && role))
    .map(({ name, index, above, min, tick }) => {
      const follower = (role: string) => fields.find((f) => f.follows === name && f.role === role)?.index ?? index;
      return {
        name,
        last: index,
        first: follower('first'),
        highest: follower('highest'),
        lowest: follower('lowest'),
        relative: (above ?? -1) >= 0 || (min ?? 0) > 0,
        tick: tick ?? 0,
      };
    });
}
