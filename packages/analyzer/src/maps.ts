export function cached<K, V>(
  map: Pick<Map<K, V>, 'get' | 'has'> & { set(key: K, value: V): unknown },
  key: K,
  compute: () => V,
): V {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as V;
  const value = compute();
  map.set(key, value);
  return value;
}

export function append<K, V>(map: Map<K, V[]>, key: K, item: V): void {
  const items = map.get(key);
  if (items) items.push(item);
  else map.set(key, [item]);
}

/** An empty list for all to share. */
export const NONE: never[] = [];

/** The list with one more item. `push` would reserve room for sixteen, which doubles the memory of a million short lists. */
export function plus<T>(list: T[] | undefined, item: T): T[] {
  if (!list?.length) return [item];
  if (list.length === 1) return [list[0] as T, item];
  if (list.length < 6) return list.concat([item]);
  list.push(item);
  return list;
}

/** Adds the item, and says whether it is new. */
export function addNew<T>(set: Set<T>, item: T): boolean {
  return set.size < set.add(item).size;
}

/** `flatMap`, which V8 runs several times slower than a loop. The result may be an array that `each` returned. */
export function gather<T, R>(items: readonly T[], each: (item: T) => R | R[]): R[] {
  const all: R[] = [];
  for (const item of items) {
    const result = each(item);
    if (!Array.isArray(result)) all.push(result);
    else if (items.length === 1) return result;
    else for (const part of result) all.push(part);
  }
  return all;
}
