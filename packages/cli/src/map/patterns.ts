import type { MemoryWrite } from '@subagent-doctrine/analyzer';
import { createCanonicalMatcher, memoryRoots, type Policy } from '@subagent-doctrine/policy';

/** Gives the configured patterns that a write falls under. A target from `paths` or `writers` is known by its name. */
export function patternFinder(policies: Policy[]): (write: MemoryWrite) => string[] {
  const patterns = policies.flatMap((policy) =>
    memoryRoots(policy)
      .flatMap(({ canonical }) => canonical)
      .map((pattern) => {
        const config = { ...policy.config, memory: { ...policy.config.memory, canonical: [pattern] } };
        return { pattern, matches: createCanonicalMatcher({ ...policy, config }).matches };
      }),
  );
  const patternOf = (target: string): string =>
    patterns.findLast(({ matches }) => matches(target))?.pattern ?? target.replace(/\/.*/, '');
  return ({ target }) => [...new Set(target.split(', ').map(patternOf))];
}
