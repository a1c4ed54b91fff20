import { AsyncLocalStorage } from 'node:async_hooks';
import path from 'node:path';
import { findPolicy, lazy, type Policy } from '@subagent-doctrine/policy';
import { inheritedHandoff } from './handoff.js';
import type { Counter } from './slots.js';
import type { Failure, IgnoredWrite } from './types.js';

/** The orchestrator or one subagent, as this process knows it. */
export interface Scope {
  id: string | null;
  parentId: string | null;
  depth: number;
  tempDir: string;
  name?: string;
  /** The text of a depth variable that made no sense. Such a scope has a leaf's rights. */
  badDepth?: string;
  /** Whether other processes belong to it, so that its leaves are counted in files. */
  shared?: boolean;
  announced?: number;
  leaves?: Counter;
  /** Children that it has claimed and no process has become yet, oldest first. */
  claims?: Map<string | null, Scope>;
  /** Present until its result is returned. */
  ignoredWrites?: Map<string, IgnoredWrite>;
  /** Canonical paths that it believes it has made or removed. */
  beliefs?: Map<string, 'made' | 'removed'>;
  /** Present once it has started a process or a worker. */
  processes?: { stop(): Promise<void>; settle(): void };
  /** The results that its own subagents still owe. */
  children?: Set<Promise<unknown>>;
  /** The last uncaught error in one of its processes. */
  failure?: Failure;
  signal?: AbortSignal;
}

/** What follows async work. */
export interface Frame {
  scope: Scope;
  /** Inside `commitMemory`: the canonical paths that it has written so far. */
  committing?: Set<string>;
  /** The files whose updates wait for this code. */
  updating?: ReadonlySet<string>;
  /** The types of the events whose listeners led here. */
  hearing?: readonly string[];
}

const frames = new AsyncLocalStorage<Frame>();

/** Fixed at first use. */
export const policy = lazy((): Policy => inheritedHandoff()?.policy ?? findPolicy(process.cwd()));

/** Names all that happens under one orchestrator. */
export const runId = lazy((): string => inheritedHandoff()?.run ?? crypto.randomUUID());

/** The frame of code that runs in no subagent of this process. */
export const processFrame = lazy((): Frame => ({ scope: scopeFromEnvironment() }));

export function currentFrame(): Frame {
  return frames.getStore() ?? processFrame();
}

export function currentScope(): Scope {
  return currentFrame().scope;
}

export function runInFrame<T>(frame: Frame, work: () => T): T {
  return frames.run(frame, work);
}

export function isOrchestrator(scope: Scope): boolean {
  return scope.id === null;
}

export function mayWriteMemory({ scope, committing }: Frame): boolean {
  return committing !== undefined || (isOrchestrator(scope) && !policy().config.memory.strict);
}

export function createChildScope(parent: Scope): Scope {
  return subagentScope(crypto.randomUUID(), parent.id, parent.depth + 1);
}

export function subagentScope(id: string, parentId: string | null, depth: number): Scope {
  return { id, parentId, depth, tempDir: path.join(policy().tempRoot, id) };
}

function scopeFromEnvironment(): Scope {
  const { env, orchestrator, limit } = policy().config.depth;
  const handoff = inheritedHandoff();
  const text = process.env[env] ?? String(orchestrator);
  const isValid = /^\d{1,15}$/.test(text) && Number(text) >= orchestrator;
  // A shell can change the variable on the way here, but only to give up rights.
  const depth = isValid ? Math.max(Number(text), handoff?.depth ?? 0) : limit + 1;
  if (depth === orchestrator) {
    const tempDir = path.join(policy().tempRoot, `orchestrator-${Date.now()}-${process.pid}`);
    return { id: null, parentId: null, depth, tempDir };
  }
  const scope = subagentScope(handoff?.id ?? crypto.randomUUID(), handoff?.parentId ?? null, depth);
  return { ...scope, shared: handoff !== undefined, badDepth: isValid ? undefined : text };
}
