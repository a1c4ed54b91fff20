// Searches by position, since one file can hold thousands of sites.
import type { Span } from 'oxc-parser';

/** The length of the start of a list whose items pass, where no later one does. */
export function countWhile<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Of spans that are in order of their starts, those inside `outer`. */
export function spansWithin<T extends Span>(spans: readonly T[], outer: Span): T[] {
  const indexAt = (offset: number): number => countWhile(spans, ({ start }) => start < offset);
  return spans.slice(indexAt(outer.start), indexAt(outer.end)).filter(({ end }) => end <= outer.end);
}

/** Looks up the innermost of these spans that holds another. */
export function holderFinder<T extends Span>(spans: readonly T[]): (inner: Span) => T | undefined {
  const sorted = spans.toSorted((a, b) => a.start - b.start || b.end - a.end);
  let furthest = 0;
  const reach = sorted.map(({ end }) => (furthest = Math.max(furthest, end)));
  return (inner) =>
    sorted
      .slice(
        countWhile(reach, (end) => end < inner.end),
        countWhile(sorted, ({ start }) => start <= inner.start),
      )
      .findLast(({ end }) => inner.end <= end);
}
