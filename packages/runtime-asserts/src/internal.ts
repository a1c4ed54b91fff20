// For the adapters and the CLI. Nothing here is a compatibility promise.
import type { Policy } from '@subagent-doctrine/policy';
import { runtime } from './instance.js';
import type { Subject } from './core/events.js';
import type { EventFacts, SubagentResult } from './core/types.js';

export * from './hooks.js';
export * from './memory/kept.js';
export { processesMarked } from './process/tree.js';
export type { EventFacts };

/** Publishes an event about a subagent that a framework runs, to the `onEvent` listeners and to its project's log. */
export function emit(subject: Subject, facts: EventFacts, project?: Policy): void {
  // The framework tells the model itself, so there is nothing to warn of.
  runtime.emit(subject, facts, true, project);
}

/** Warns of a result's ignored writes and changes to memory, unless a listener has heard of them. */
export const warnOfDropped: (result: SubagentResult<unknown>) => void = runtime.warnOfDropped;

export const { traceParents } = runtime;

/** Guards memory that a framework keeps off the disk. */
export const virtualMemory: () => typeof import('./memory/virtual.js') = runtime.memory;
