// The implementation behind the entry points. index.ts documents each function.
import type { PathLike } from 'node:fs';
import { announce, claimForLater, refusalOf, refuse } from './core/depth.js';
import { currentScope } from './core/scope.js';
import { runAtNextDepth, runBody } from './core/subagent.js';
import type { ChildCommand, FanOutPlan, SettledResult, SubagentBody, Task } from './core/types.js';
import { installGuard } from './guard/install.js';
import { memory, processes, updates } from './parts.js';

export { commitMemory } from './core/commit.js';
export { contractPrompt } from './core/contract.js';
export { emit, onEvent, traceParents, warnOfDropped } from './core/events.js';
export { DoctrineViolation } from './core/violation.js';
export { register } from './guard/install.js';
export { memory };

export function currentDepth(): number {
  return currentScope().depth;
}

export function canSpawn(): boolean {
  return refusalOf(currentScope()) === undefined;
}

export function assertCanSpawn(): void {
  refuse(currentScope(), refusalOf(currentScope()));
}

export function announceFanOut(plan: FanOutPlan): void {
  announce(currentScope(), plan);
}

export function nextDepth(): number {
  installGuard();
  return claimForLater(currentScope(), 'claim').depth;
}

export function withNextDepth<T>(start: (depth: number) => T): T {
  installGuard();
  return runAtNextDepth(start);
}

export async function runSubagent<T>(task: Task, body: SubagentBody<T>): Promise<SettledResult<T>> {
  installGuard();
  return runBody(task, body);
}

export function subagentEnv(base?: NodeJS.ProcessEnv | null, options?: { allow?: string[] }): NodeJS.ProcessEnv {
  installGuard();
  // As in `child_process`, null means this process's environment.
  return processes().claimEnvironment(base ?? process.env, options?.allow);
}

export async function dispatchSubagent(task: Task, child: ChildCommand): Promise<SettledResult<unknown>> {
  installGuard();
  return processes().runCommand(task, child);
}

export function assertCanWrite(file: PathLike): void {
  memory().assertCanWrite(file);
}

export async function updateMemory(file: PathLike, change: (text: string) => string | Promise<string>): Promise<void> {
  return updates().updateMemory(file, change);
}
