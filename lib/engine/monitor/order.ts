interface Ordered {
  entity: string;
  time?: number;
  file?: string;
  line?: number;
}

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/**
 * Sorts findings so that their order does not depend on how entities were split over shards.
 * One entity's findings come from one shard, and the sort is stable, so they keep the order of their checks.
 */
export const inOrder = <T extends Ordered>(findings: T[]): T[] =>
  findings.sort(
    (a, b) =>
      compareText(a.entity, b.entity) ||
      (a.time ?? 0) - (b.time ?? 0) ||
      compareText(a.file ?? '', b.file ?? '') ||
      (a.line ?? 0) - (b.line ?? 0),
  );

/** How often each key occurs, the commonest first. */
export function countBy<T>(items: readonly T[], keyOf: (item: T) => string): [key: string, count: number][] {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
}
