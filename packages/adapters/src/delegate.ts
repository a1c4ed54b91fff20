// What the in-process frameworks share: a tool call becomes one subagent under the runtime.
import { findPolicy, type Config } from '@subagent-doctrine/policy';
import {
  announceFanOut,
  canSpawn,
  currentDepth,
  DoctrineViolation,
  runSubagent,
} from '@subagent-doctrine/runtime-asserts';
import type { Task } from '@subagent-doctrine/runtime-asserts';
import { warnOfDropped } from '@subagent-doctrine/runtime-asserts/internal';
import { howToAnnounce, intentIn, stampLevel } from './prompt.js';

export type DelegationOptions = Pick<Task, 'allow' | 'name' | 'timeoutMs'>;

export interface Child<Input> {
  /** The tool's input, with the level at the top of its task. */
  input: Input;
  /** `{ subagent_depth: 2 }` */
  carrier: Record<string, number>;
  /** Aborted at the time-out, and when the parent is stopped. */
  signal: AbortSignal;
}

/** The input fields that hold a child's task, by convention. */
const TASK_FIELDS = ['prompt', 'task', 'input'];

/** A subagent ran out of time, or the runtime could not start it. */
class SubagentStopped extends Error {}

let settings: Config['depth'] | undefined;
const depthSettings = (): Config['depth'] => (settings ??= findPolicy(process.cwd()).config.depth);

/** Rejects with a `DoctrineViolation` that is worded for the model, or with the very error that `work` threw. */
export async function delegate<Input, Output>(
  input: Input,
  options: DelegationOptions & Pick<Task, 'context'>,
  work: (child: Child<Input>) => Output | PromiseLike<Output>,
  taskFields = TASK_FIELDS,
): Promise<Output> {
  const { key, orchestrator, limit, maxLeaves } = depthSettings();
  const mayAnnounce = currentDepth() === limit && limit > orchestrator && maxLeaves > 0;
  const intent = intentIn(textsIn(input).join('\n'));
  if (mayAnnounce && intent !== undefined && !canSpawn()) announceFanOut({ intent });

  let thrown: { error: unknown } | undefined;
  const task = typeof input === 'string' ? input : serialise(input);
  const result = await runSubagent({ ...options, task }, async ({ subagent_depth: level }, { signal }) => {
    try {
      return await work({ input: stamp(input, taskFields, level), carrier: { [key]: level }, signal });
    } catch (error) {
      thrown = { error };
      throw error;
    }
  }).catch((error: unknown) => {
    if (!(error instanceof DoctrineViolation)) throw error;
    const advice =
      mayAnnounce && error.code === 'DEPTH_LIMIT' ? ` ${howToAnnounce(maxLeaves, "this tool's input")}` : '';
    throw new DoctrineViolation(error.code, `${error.code}: ${error.message}${advice}`);
  });
  warnOfDropped(result);
  if (result.status === 'ok') return result.value;
  // Frameworks steer by the class of an error: an interrupt, an abort, a tripped guardrail.
  if (result.status === 'failed' && thrown) throw thrown.error;
  throw new SubagentStopped(result.error.message);
}

/** Whether an error is the doctrine's own, and so something to tell the model. */
export function isForTheModel(error: unknown): error is Error {
  return error instanceof DoctrineViolation || error instanceof SubagentStopped;
}

export function eitherSignal(own: AbortSignal, given: AbortSignal | undefined): AbortSignal {
  return given ? AbortSignal.any([own, given]) : own;
}

function stamp<Input>(input: Input, taskFields: string[], level: number): Input {
  const { key } = depthSettings();
  if (typeof input === 'string') return stampLevel(input, key, level) as Input;
  const fields = input as Record<string, unknown> | undefined;
  const name = taskFields.find((field) => typeof fields?.[field] === 'string');
  return name === undefined ? input : { ...input, [name]: stampLevel(fields?.[name] as string, key, level) };
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function serialise(input: unknown): string {
  return JSON.stringify(input ?? {}, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value));
}
