import { findLeak, withoutSecret } from './leaks.js';
import { policy } from './scope.js';
import type { Task, TaskContract } from './types.js';
import { describeError, type DoctrineViolation } from './violation.js';

/** The part of a task that reaches the child. */
export type Brief = Pick<TaskContract, 'name' | 'task' | 'context'>;

/** Copies a task's brief, or says why it must stay behind. Throws a TypeError for a task that is malformed. */
export function readTask(task: Task): { brief: Brief; leak: DoctrineViolation | undefined } {
  assertWellFormed(task);
  const lost: string[] = [];
  const brief = { task: task.task, ...(task.context !== undefined && { context: copyJson(task.context, lost) }) };
  const leak = findLeak(brief, task.allow);
  if (!leak && lost[0]) throw new TypeError(`The task's context cannot be serialised as JSON: ${lost[0]}.`);
  return { brief: task.name === undefined ? brief : { name: withoutSecret(task.name), ...brief }, leak };
}

export function contractPrompt({ subagent_depth: depth, task, context, tempDir }: TaskContract): string {
  const { key, limit, maxLeaves } = policy().config.depth;
  const exception =
    depth === limit && maxLeaves > 0 ? ` unless you first announce why, and then at most ${maxLeaves}` : '';
  // A task that quotes another prompt must not give the model a second level to choose from.
  const quoted = task.replace(/^(?=[ \t]*subagent_depth\s*:)/gim, '> ');
  return [
    ...new Set([`subagent_depth: ${depth}`, `${key}: ${depth}`]),
    `You are a level-${depth} subagent.${depth < limit ? '' : ` Start no subagents${exception}.`}`,
    'You may read canonical memory, but only the orchestrator writes it.',
    `Put your files in ${tempDir} and return a structured response.`,
    '',
    `Task: ${quoted}`,
    ...(context === undefined ? [] : ['', `Context: ${JSON.stringify(context)}`]),
  ].join('\n');
}

function assertWellFormed(given: Partial<Record<keyof Task, unknown>> | null | undefined): void {
  const { task, name = '', parent, allow = [], timeoutMs = 0, signal } = given ?? {};
  if (typeof task !== 'string') throw new TypeError('A task is an object whose "task" is a string.');
  if (typeof name !== 'string') throw new TypeError('"name" must be a string.');
  if (parent !== undefined && !isContract(parent)) throw new TypeError(`"parent" must be a subagent's contract.`);
  if (!Array.isArray(allow) || allow.some((kind) => kind !== 'history' && kind !== 'credentials')) {
    throw new TypeError(`"allow" must be a list of 'history' and 'credentials', not ${JSON.stringify(allow)}.`);
  }
  if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0)) {
    throw new TypeError(`"timeoutMs" must be a number, 0 or more, not ${String(timeoutMs)}.`);
  }
  if (signal !== undefined && !(typeof signal === 'object' && signal && 'addEventListener' in signal)) {
    throw new TypeError('"signal" must be an AbortSignal.');
  }
}

function isContract(value: unknown): boolean {
  const { id, subagent_depth: depth } = (value ?? {}) as Partial<TaskContract>;
  // The id names files.
  return typeof id === 'string' && /^[\w-]+$/.test(id) && Number.isInteger(depth);
}

/** Adds to `lost` what JSON would drop without a word. */
function copyJson(context: unknown, lost: string[]): unknown {
  function replace(key: string, value: unknown): unknown {
    const isCollection = value instanceof Map || value instanceof Set;
    if (!isCollection && !(value instanceof Promise) && typeof value !== 'function' && typeof value !== 'symbol') {
      return value;
    }
    lost.push(
      `${key === '' ? 'it' : `"${key}"`} is a ${typeof value === 'object' ? value.constructor.name : typeof value}`,
    );
    return isCollection ? [...value] : null;
  }

  try {
    return JSON.parse(JSON.stringify(context, replace));
  } catch (cause) {
    throw new TypeError(`The task's context cannot be serialised as JSON: ${describeError(cause).message}`, { cause });
  }
}
