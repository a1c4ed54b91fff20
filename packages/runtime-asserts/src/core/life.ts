// What happens at the start and at the end of every subagent, whichever way it runs.
import { emit } from './events.js';
import { withoutSecret } from './leaks.js';
import { isLazy } from './lazy-values.js';
import { leavePlace, takePlace } from './limits.js';
import type { Scope } from './scope.js';
import type { Outcome, SettledResult } from './types.js';

/** What the memory part does around each subagent, once the guard is installed. */
export interface Keeper {
  begin(scope: Scope): void;
  end(scope: Scope, goesOn: boolean): { artifacts: string[]; changedMemory: string[] };
}

const living = new Map<string | null, Scope>();
let keeper: (() => Keeper) | undefined;

export function setKeeper(given: () => Keeper): void {
  keeper = given;
}

export function livingScope(id: string | null): Scope | undefined {
  return living.get(id);
}

export function begin(scope: Scope): void {
  keeper?.().begin(scope);
  takePlace(scope);
  living.set(scope.id, scope);
}

export function finish<T>(scope: Scope, outcome: Outcome<T>): SettledResult<T> {
  living.delete(scope.id);
  scope.processes?.settle();
  const hasResult = scope.ignoredWrites !== undefined;
  const goesOn = hasResult && outcome.status === 'ok' && isLazy(outcome.value);
  const { artifacts = [], changedMemory = [] } = keeper?.().end(scope, goesOn) ?? {};
  for (const path of changedMemory) emit(scope, { type: 'memory.changed', path }, hasResult);

  const ignoredWrites = [...(scope.ignoredWrites?.values() ?? [])];
  scope.ignoredWrites = undefined;
  const code = outcome.error?.code;
  emit(scope, {
    type: 'subagent.finished',
    status: outcome.status,
    ...(code !== undefined && { code: withoutSecret(code) }),
  });
  leavePlace(scope);
  return {
    id: scope.id ?? '',
    subagent_depth: scope.depth,
    ...outcome,
    artifacts,
    ignoredWrites,
    ...(changedMemory.length > 0 && { changedMemory }),
  };
}
