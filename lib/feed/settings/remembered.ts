/**
 * How many keys `unique` and `determines` remember. What an entity remembers is part of its window state.
 * The engine reads this, so it stands apart from the schema, which would bring zod into every Lambda.
 */
export const REMEMBERED = { feed: { usual: 5000, most: 100_000 }, entity: { usual: 32, most: 1000 } } as const;
