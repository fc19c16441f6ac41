import type { Feed } from '../../feed/feed.js';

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

export function levelsOf({ fields }: Feed): Level[] {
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
