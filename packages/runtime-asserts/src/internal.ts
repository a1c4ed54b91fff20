// For the adapters. Nothing here is a compatibility promise.
import { runtime } from './instance.js';
import type { EventFacts, SubagentResult } from './core/types.js';

export * from './hooks.js';
export type { EventFacts };

/** Publishes an event about a subagent that a framework runs, to the `onEvent` listeners. */
export function emit(subject: { id: string | null; parentId: string | null; depth: number }, facts: EventFacts): void {
  // The framework tells the model itself, so there is nothing to warn of.
  runtime.emit(subject, facts, true);
}

/** Warns of a result's ignored writes and changes to memory, unless a listener has heard of them. */
export const warnOfDropped: (result: SubagentResult<unknown>) => void = runtime.warnOfDropped;

/** Guards memory that a framework keeps off the disk. */
export const virtualMemory: () => typeof import('./memory/virtual.js') = runtime.memory;
