import type { Entry, Mark } from './baseline-file.js';

/** A finding and one of its sites: the unit that a baseline accepts. */
export interface Pair {
  entry: Entry;
  site: Mark;
}

/** Functions' names tell twins apart. The later passes do without them, since they may have been renamed. */
const NAMES: ((pair: Pair) => string[])[] = [
  ({ entry, site }) => [entry.within, site.within],
  ({ entry }) => [entry.within],
  ({ site }) => [site.within],
  () => [],
];

export function pairsOf(entry: Entry): Pair[] {
  return (entry.sites?.length ? entry.sites : [entry]).map((site) => ({ entry, site }));
}

/** Gives each accepted pair to at most one found pair, and returns those of both lists that have a partner. */
export function match(found: Pair[], accepted: Pair[]): Set<Pair> {
  const matched = new Set<Pair>();
  const isFree = (pair: Pair): boolean => !matched.has(pair);

  for (const namesOf of NAMES) {
    const keyOf = (pair: Pair): string => {
      const { entry, site } = pair;
      return JSON.stringify([entry.file, entry.rule, entry.code, site.file, site.code, namesOf(pair)]);
    };
    const waiting = new Map<string, Pair[]>();
    for (const pair of accepted.filter(isFree)) {
      const key = keyOf(pair);
      waiting.set(key, [...(waiting.get(key) ?? []), pair]);
    }
    for (const pair of found.filter(isFree)) {
      const partner = waiting.get(keyOf(pair))?.pop();
      if (partner) matched.add(pair).add(partner);
    }
  }
  return matched;
}
