/** Remembers a function's results. It forgets them all when it is full, so odd input cannot fill the memory. */
export function memo<Key, Value>(compute: (key: Key) => Value, capacity = 10_000): (key: Key) => Value {
  const results = new Map<Key, Value>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    if (results.size >= capacity) results.clear();
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}

/** Remembers a function's result for as long as its argument lives. */
export function memoByObject<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as Value;
  };
}
