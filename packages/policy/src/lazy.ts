/** Defers a load until its first use: every guarded process pays for what this package loads at start. */
export function lazy<T>(load: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= load());
}
