import type { Key, Range } from '../../runtime/ports.js';

/** Values by partition and sort key. */
export class KeyMap<Value extends Key> {
  private readonly partitions = new Map<string, Map<string, Value>>();

  constructor(values: Iterable<Value> = []) {
    for (const value of values) this.set(value);
  }

  get({ pk, sk }: Key): Value | undefined {
    return this.partitions.get(pk)?.get(sk);
  }

  set(value: Value): void {
    this.partitions.set(value.pk, (this.partitions.get(value.pk) ?? new Map()).set(value.sk, value));
  }

  delete({ pk, sk }: Key): void {
    const partition = this.partitions.get(pk);
    if (partition?.delete(sk) && partition.size === 0) this.partitions.delete(pk);
  }

  range(pk: string, { from = '0', to = '~', limit = Infinity, descending }: Range = {}): Value[] {
    return [...(this.partitions.get(pk)?.values() ?? [])]
      .filter(({ sk }) => sk >= from && sk <= to)
      .sort((a, b) => (a.sk < b.sk === !descending ? -1 : 1))
      .slice(0, limit);
  }

  values(): Value[] {
    return [...this.partitions.values()].flatMap((partition) => [...partition.values()]);
  }
}
