// `limits.total` and `limits.running`.
import { lazy } from '@subagent-doctrine/policy';
import { exchangeFile } from './exchange.js';
import { inheritedHandoff } from './handoff.js';
import { policy, type Scope } from './scope.js';
import { Counter } from './slots.js';

/** Every subagent and leaf under the orchestrator. */
export const spawnCount = lazy(() => new Counter(inheritedHandoff() && exchangeFile(null, 'total')));

/** Only the orchestrator starts level-2 subagents, so their places are all in one process. */
const placed = new Set<Scope>();
const waiting = new Map<Scope, () => void>();

/** Takes a place, or returns a promise of one. The first to wait is the first to start. */
export function placeFor(scope: Scope): Promise<void> | undefined {
  if (scope.parentId === null && isFull()) return new Promise((resolve) => waiting.set(scope, resolve));
  takePlace(scope);
  return undefined;
}

/** For a spawn that cannot wait. */
export function takePlace(scope: Scope): void {
  if (scope.parentId === null) placed.add(scope);
}

/** For a subagent that has ended, whether it ran or only waited. */
export function leavePlace(scope: Scope): void {
  placed.delete(scope);
  waiting.delete(scope);
  for (const [next, start] of waiting) {
    if (isFull()) return;
    waiting.delete(next);
    takePlace(next);
    start();
  }
}

function isFull(): boolean {
  return placed.size >= (policy().config.limits.running ?? Infinity);
}
