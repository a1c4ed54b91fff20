/// <reference types="node" preserve="true" />
import type { PathLike } from 'node:fs';
import { runtime } from './instance.js';
import type {
  ChildCommand,
  DoctrineEvent,
  FanOutPlan,
  SettledResult,
  SubagentBody,
  SubagentResult,
  Task,
  TaskContract,
  ViolationCode,
} from './core/types.js';

export type { DoctrineEvent, SettledResult, SubagentResult, Task, TaskContract };

/** The level of the calling code: 1 in the orchestrator, 2 in its subagents, 3 in their leaves. */
export const currentDepth: () => number = runtime.currentDepth;

/** Whether a spawn would be allowed now. */
export const canSpawn: () => boolean = runtime.canSpawn;

/** Throws the violation that a spawn would. It uses up no leaf. */
export const assertCanSpawn: () => void = runtime.assertCanSpawn;

/** Throws `MEMORY_WRITE` when the path is canonical memory and the calling code may not write it. */
export const assertCanWrite: (path: PathLike) => void = runtime.assertCanWrite;

/** Lets a level-2 subagent start leaves. Its first announcement fixes how many, for its whole life. */
export const announceFanOut: (plan: FanOutPlan) => void = runtime.announceFanOut;

/** Claims one spawn and returns the child's level. */
export const nextDepth: () => number = runtime.nextDepth;

/** Claims one spawn and calls `start` as that subagent. What it returns or throws passes through. */
export const withNextDepth: <T>(start: (depth: number) => T) => T = runtime.withNextDepth;

/**
 * Claims one spawn and returns the child's environment: `base` without credentials, plus the depth and the guard.
 * `allow` lists the names or globs of credentials that this child keeps.
 */
export const subagentEnv: (base?: NodeJS.ProcessEnv, options?: { allow?: string[] }) => NodeJS.ProcessEnv =
  runtime.subagentEnv;

/** Runs a function as a subagent. A refused spawn rejects; the subagent's own failure is a result. */
export const runSubagent: <T>(task: Task, body: SubagentBody<T>) => Promise<SettledResult<T>> = runtime.runSubagent;

/** Runs a program as a subagent. It gets its contract as JSON on stdin, and its stdout is the value. */
export const dispatchSubagent: (task: Task, child: ChildCommand) => Promise<SettledResult<unknown>> =
  runtime.dispatchSubagent;

/** The contract as text for a system prompt, with a line `subagent_depth: N`. */
export const contractPrompt: (contract: TaskContract) => string = runtime.contractPrompt;

/** Runs the orchestrator's own writes to memory, across awaits. It is no lock. Throws `MEMORY_WRITE` at any other level. */
export const commitMemory: <T>(write: () => T) => T = runtime.commitMemory;

/** Reads, changes and replaces one file. Updates take turns, across processes too. Only the orchestrator may. */
export const updateMemory: (file: PathLike, change: (text: string) => string | Promise<string>) => Promise<void> =
  runtime.updateMemory;

/** Hands every event to `publishEvent`, also those from child processes. Returns a function that stops it. */
export const onEvent: (publishEvent: (event: DoctrineEvent) => unknown) => () => void = runtime.onEvent;

/** What a refused spawn or write throws. */
export interface DoctrineViolation extends Error {
  readonly code: ViolationCode;
}
export const DoctrineViolation: new (code: ViolationCode, message: string) => DoctrineViolation =
  runtime.DoctrineViolation;
