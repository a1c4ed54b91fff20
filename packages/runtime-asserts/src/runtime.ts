// The implementation behind the entry points. index.ts documents each function.
import type { PathLike } from 'node:fs';
import { lazy } from '@subagent-doctrine/policy';
import { announce, claimForLater, refusalOf, refuse } from './core/depth.js';
import { currentScope } from './core/scope.js';
import { runAtNextDepth, runBody } from './core/subagent.js';
import type { ChildCommand, FanOutPlan, SettledResult, SubagentBody, Task } from './core/types.js';

export { commitMemory } from './core/commit.js';
export { contractPrompt } from './core/contract.js';
export { emit, onEvent, warnOfDropped } from './core/events.js';
export { DoctrineViolation } from './core/violation.js';

// All but the core loads at its first use.
const guard = lazy(() => module.require('./guard/install.js') as typeof import('./guard/install.js'));
const memory = lazy(() => module.require('./memory/checks.js') as typeof import('./memory/checks.js'));
const updates = lazy(() => module.require('./memory/update.js') as typeof import('./memory/update.js'));
export const virtualMemory = lazy(() => module.require('./memory/virtual.js') as typeof import('./memory/virtual.js'));
const processes = lazy(() => module.require('./process/dispatch.js') as typeof import('./process/dispatch.js'));

export function register(): void {
  guard().register();
}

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
  guard().installGuard();
  return claimForLater(currentScope()).depth;
}

export function withNextDepth<T>(start: (depth: number) => T): T {
  guard().installGuard();
  return runAtNextDepth(start);
}

export async function runSubagent<T>(task: Task, body: SubagentBody<T>): Promise<SettledResult<T>> {
  guard().installGuard();
  return runBody(task, body);
}

export function subagentEnv(base?: NodeJS.ProcessEnv | null, options?: { allow?: string[] }): NodeJS.ProcessEnv {
  guard().installGuard();
  // As in `child_process`, null means this process's environment.
  return processes().claimEnvironment(base ?? process.env, options?.allow);
}

export async function dispatchSubagent(task: Task, child: ChildCommand): Promise<SettledResult<unknown>> {
  guard().installGuard();
  return processes().runCommand(task, child);
}

export function assertCanWrite(file: PathLike): void {
  memory().assertCanWrite(file);
}

export async function updateMemory(file: PathLike, change: (text: string) => string | Promise<string>): Promise<void> {
  return updates().updateMemory(file, change);
}
