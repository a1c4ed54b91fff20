// The implementation behind the three entry points. index.ts documents each function.
import type { PathLike } from 'node:fs';
import { announce, claimForLater, refusalOf, refuse } from './depth.js';
import { emit } from './events.js';
import { installGuard } from './guard/install.js';
import { writeViolation } from './memory/attempt.js';
import { memoryAtOrUnder, memoryBehind } from './memory/locate.js';
import { pathText } from './memory/paths.js';
import { assertNameList, childEnvironment } from './process/environment.js';
import { currentFrame, currentScope, isOrchestrator, mayWriteMemory, runInFrame, type Scope } from './scope.js';
import { runBody, runCommand } from './subagent.js';
import type { ChildCommand, FanOutPlan, SubagentBody, SubagentResult, Task } from './types.js';
import { DoctrineViolation } from './violation.js';

export { contractPrompt } from './contract.js';
export { emit, onEvent, warnOfDropped } from './events.js';
export { register } from './guard/install.js';
export { DoctrineViolation };

export function currentDepth(): number {
  return currentScope().depth;
}

export function canSpawn(): boolean {
  return refusalOf(currentScope()) === undefined;
}

export function assertCanSpawn(): void {
  refuse(currentScope(), refusalOf(currentScope()));
}

export function assertCanWrite(target: PathLike): void {
  const file = pathText(target);
  if (file === undefined) throw new TypeError('assertCanWrite() needs a path: a string, a Buffer or a file URL.');
  const frame = currentFrame();
  const memory = mayWriteMemory(frame) ? undefined : (memoryBehind(file) ?? memoryAtOrUnder(file));
  if (memory !== undefined) throw writeViolation(frame.scope, memory);
}

export function announceFanOut(plan: FanOutPlan): void {
  announce(currentScope(), plan);
}

export function nextDepth(): number {
  return claimForLater(spawningScope()).depth;
}

/** As in `child_process`, a `base` that is null or absent means this process's environment. */
export function subagentEnv(base?: NodeJS.ProcessEnv | null, options?: { allow?: string[] }): NodeJS.ProcessEnv {
  assertNameList(options?.allow, 'allow');
  return childEnvironment(claimForLater(spawningScope()), base ?? process.env, options?.allow);
}

export async function runSubagent<T>(task: Task, body: SubagentBody<T>): Promise<SubagentResult<T>> {
  installGuard();
  return runBody(task, body);
}

export async function dispatchSubagent(task: Task, child: ChildCommand): Promise<SubagentResult<unknown>> {
  installGuard();
  return runCommand(task, child);
}

export function commitMemory<T>(write: () => T): T {
  const frame = currentFrame();
  if (!isOrchestrator(frame.scope)) {
    const rule = `Only the orchestrator commits memory, and this is level ${frame.scope.depth}.`;
    throw new DoctrineViolation('MEMORY_WRITE', `${rule} Return the result to it.`);
  }
  const committed = <V>(value: V): V => {
    emit(frame.scope, { type: 'memory.committed' });
    return value;
  };
  const value = runInFrame({ ...frame, committing: true }, write);
  return value instanceof Promise ? (value.then(committed) as T) : committed(value);
}

function spawningScope(): Scope {
  installGuard();
  return currentScope();
}
