// Runs a subagent from its task to its result.
import { setMaxListeners } from 'node:events';
import { readTask } from './contract.js';
import { claim, refusalOf, refuse, useClaim } from './depth.js';
import { begin, finish } from './life.js';
import { findBubblewrap } from './process/confine.js';
import { assertNameList, intendedChild } from './process/environment.js';
import { runProcess } from './process/run.js';
import { endTree, processesOf } from './process/tree.js';
import { currentScope, runInFrame, type Scope } from './scope.js';
import type { ChildCommand, Outcome, SubagentBody, SubagentResult, Task, TaskContract } from './types.js';
import { describeError } from './violation.js';

/** A longer delay would make the timer fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

type Work<T> = (scope: Scope, contract: TaskContract, signal: AbortSignal) => T | Promise<T>;

export function runBody<T>(task: Task, body: SubagentBody<T>): Promise<SubagentResult<T>> {
  if (typeof body !== 'function') throw new TypeError('runSubagent() needs a function to run.');
  return supervise(task, (scope, contract, signal) => runInFrame({ scope }, () => body(contract, { signal })));
}

export function runCommand(task: Task, child: ChildCommand): Promise<SubagentResult<unknown>> {
  const { command, env, allowEnv, confine } = (child as Partial<ChildCommand> | undefined) ?? {};
  if (typeof command !== 'string' || command === '') throw new TypeError('dispatchSubagent() needs a "command".');
  assertNameList(allowEnv, 'allowEnv');
  if (confine) findBubblewrap();
  const claimId = env && intendedChild(currentScope(), env);
  return supervise(task, (scope, contract) => runProcess(scope, contract, child), claimId);
}

function supervise<T>(task: Task, work: Work<T>, claimId?: string): Promise<SubagentResult<T>> {
  const parent = currentScope();
  const { brief, leak } = readTask(task);
  if (leak) refuse(parent, refusalOf(parent) ?? leak);
  const scope = (claimId === undefined ? undefined : useClaim(parent, claimId)) ?? claim(parent);
  const { id, parentId, depth, tempDir } = scope;
  const contract: TaskContract = { version: 1, id: id ?? '', parentId, subagent_depth: depth, ...brief, tempDir };

  const controller = new AbortController();
  scope.signal = controller.signal;
  scope.ignoredWrites = new Map();

  async function attempt(): Promise<Outcome<T>> {
    try {
      begin(scope);
      return { status: 'ok', value: await work(scope, contract, controller.signal) };
    } catch (error) {
      return { status: 'failed', error: describeError(error) };
    }
  }

  const children = (parent.children ??= new Set());
  const result: Promise<SubagentResult<T>> = untilStopped(task, parent.signal, attempt).then(async (outcome) => {
    if (outcome.status === 'timeout' || outcome.status === 'aborted')
      await stop(scope, controller, abortReason(task, outcome));
    children.delete(result);
    return finish(scope, outcome);
  });
  children.add(result);
  return result;
}

/** A subagent stops at its time-out, at its own signal, and when its parent stops. */
async function untilStopped<T>(
  { timeoutMs = Infinity, signal }: Task,
  parentSignal: AbortSignal | undefined,
  attempt: () => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const aborted: Outcome<T> = { status: 'aborted', error: { message: 'The subagent was aborted.', code: 'ABORT_ERR' } };
  const signals = [signal, parentSignal].filter((given) => given !== undefined);
  if (signals.some((given) => given.aborted)) return aborted;

  const disposers: (() => void)[] = [];
  const outcome = await new Promise<Outcome<T>>((resolve) => {
    const onAbort = () => resolve(aborted);
    for (const given of signals) {
      // One signal often serves many subagents, and each listener goes when its subagent does.
      if (given instanceof EventTarget) setMaxListeners(0, given);
      given.addEventListener('abort', onAbort);
      disposers.push(() => given.removeEventListener('abort', onAbort));
    }
    if (timeoutMs <= MAX_TIMER_MS) {
      const error = { message: `The subagent did not finish within ${timeoutMs} ms.`, code: 'ETIMEDOUT' };
      const timer = setTimeout(() => resolve({ status: 'timeout', error }), timeoutMs);
      disposers.push(() => clearTimeout(timer));
    }
    void attempt().then(resolve);
  });
  for (const dispose of disposers) dispose();
  return outcome;
}

/** Tells the body, and waits until the subagent's processes and its own subagents have ended. */
async function stop(scope: Scope, controller: AbortController, reason: unknown): Promise<void> {
  // The body's abort listeners are the subagent's code too.
  runInFrame({ scope }, () => controller.abort(reason));
  const members = [...(scope.members ?? [])];
  for (const worker of members) void worker.terminate?.();
  const pids = [...members.flatMap(({ pid }) => pid ?? []), ...(scope.shared ? processesOf(scope.id) : [])];
  await Promise.all([endTree(...pids), ...(scope.children ?? [])]);
}

function abortReason({ signal }: Task, { status, error }: Outcome<unknown>): unknown {
  if (signal?.aborted) return signal.reason;
  return new DOMException(error?.message, status === 'timeout' ? 'TimeoutError' : 'AbortError');
}
