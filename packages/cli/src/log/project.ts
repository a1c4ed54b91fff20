import path from 'node:path';
import { findPolicy, relativeInside, type Policy } from '@subagent-doctrine/policy';
import { currentDepth } from '@subagent-doctrine/runtime-asserts';

/** Found as the runtime finds it, since that is what wrote the log. */
export function projectPolicy(): Policy {
  return findPolicy(process.cwd());
}

/** It holds under "enforce": false too, since no existing code relies on these commands. */
export function assertOrchestrator({ config }: Policy, deed: string): void {
  if (currentDepth() === config.depth.orchestrator) return;
  throw new Error(`Only the orchestrator ${deed}, and this is level ${currentDepth()}.`);
}

/** Relative, when it is under the working directory. */
export function shortPath(file: string): string {
  return relativeInside(process.cwd(), path.normalize(file)) ?? file;
}
