// Whose spawn a task is.
import { inheritedHandoff } from './handoff.js';
import { livingScope } from './life.js';
import { currentScope, policy, processFrame, subagentScope, type Scope } from './scope.js';
import type { TaskContract } from './types.js';

/** A contract is data that anyone can change, so the object only leads to the subagent's scope. */
export const scopesByContract = new WeakMap<TaskContract, Scope>();

export function parentOf(contract: TaskContract | undefined): Scope {
  const caller = currentScope();
  if (contract === undefined) return caller;
  const named = scopesByContract.get(contract) ?? scopeOfCopy(contract);
  return named.depth < caller.depth ? caller : named;
}

function scopeOfCopy({ id, parentId, subagent_depth: depth }: TaskContract): Scope {
  const known = id === processFrame().scope.id ? processFrame().scope : livingScope(id);
  if (known) return known;
  const scope = subagentScope(id, parentId, Math.max(depth, policy().config.depth.orchestrator + 1));
  // In a child process, the files of a subagent that still runs are within reach.
  return { ...scope, shared: inheritedHandoff() !== undefined };
}
