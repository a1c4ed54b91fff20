// Runs a subagent from its task to its result.
import { setMaxListeners } from 'node:events';
import { readTask } from './contract.js';
import { admit, claim, refusalOf, refuse, useClaim } from './depth.js';
import { emit } from './events.js';
import { keepLevel } from './lazy-values.js';
import { begin, finish } from './life.js';
import { placeFor } from './limits.js';
import { parentOf, scopesByContract } from './parent.js';
import { currentScope, policy, runInFrame, type Scope } from './scope.js';
import { observe } from './settling.js';
import type { Outcome, Route, SettledResult, SubagentBody, Task, TaskContract } from './types.js';
import { describeError } from './violation.js';

/** A longer delay would make the timer fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

type Work<T> = (scope: Scope, contract: TaskContract, signal: AbortSignal) => Promise<T>;

export function runBody<T>(task: Task, body: SubagentBody<T>): Promise<SettledResult<T>> {
  if (typeof body !== 'function') throw new TypeError('runSubagent() needs a function to run.');
  // The await is inside the frame, because a thenable does its work only when it is awaited.
  return supervise(task, 'function', (scope, contract, signal) =>
    runInFrame({ scope }, async () => keepLevel(await body(contract, { signal }), { scope })),
  );
}

/** Runs a subagent that has no task and no result. */
export function runAtNextDepth<T>(start: (depth: number) => T): T {
  if (typeof start !== 'function') throw new TypeError('withNextDepth() needs a function to call.');
  const scope = claim(currentScope(), 'function');
  return observe(
    () => {
      begin(scope);
      return runInFrame({ scope }, () => keepLevel(start(scope.depth), { scope }));
    },
    (value) => finish(scope, { status: 'ok', value: keepLevel(value, { scope }) }),
    (error) => finish(scope, { status: 'failed', error: describeError(error) }),
  );
}

/** `claimId` names a spawn that the caller has claimed already. */
export function supervise<T>(task: Task, route: Route, work: Work<T>, claimId?: string): Promise<SettledResult<T>> {
  const { brief, leak } = readTask(task);
  const parent = parentOf(task.parent);
  if (leak) refuse(parent, (policy().config.enforce ? refusalOf(parent) : undefined) ?? leak);
  const claimed = claimId === undefined ? undefined : useClaim(parent, claimId);
  const scope = claimed ?? admit(parent);
  const { id, parentId, depth, tempDir } = scope;
  const contract: TaskContract = { version: 1, id: id ?? '', parentId, subagent_depth: depth, ...brief, tempDir };
  scopesByContract.set(contract, scope);

  const controller = new AbortController();
  Object.assign(scope, { name: brief.name, signal: controller.signal, ignoredWrites: new Map() });

  let isPublished = claimed !== undefined;
  function publishSpawn(): void {
    if (!isPublished) emit(scope, { type: 'subagent.spawned', route });
    isPublished = true;
  }

  async function attempt(): Promise<Outcome<T>> {
    try {
      publishSpawn();
      begin(scope);
      return { status: 'ok', value: await work(scope, contract, controller.signal) };
    } catch (error) {
      return { status: 'failed', error: describeError(error) };
    }
  }

  const children = (parent.children ??= new Set());
  const result: Promise<SettledResult<T>> = untilStopped(task, scope, parent, attempt).then(async (outcome) => {
    // It may have been aborted before it had a place.
    publishSpawn();
    if (outcome.status === 'timeout' || outcome.status === 'aborted') {
      // The body's abort listeners are the subagent's code too.
      runInFrame({ scope }, () => controller.abort(abortReason(task, outcome)));
      await Promise.all([scope.processes?.stop(), ...(scope.children ?? [])]);
    }
    children.delete(result);
    return finish(scope, outcome);
  });
  children.add(result);
  return result;
}

/** A subagent stops at its own signal, when its parent stops, and at its time-out, which starts when it does. */
async function untilStopped<T>(
  { timeoutMs = policy().config.limits.timeoutMs ?? Infinity, signal }: Task,
  scope: Scope,
  parent: Scope,
  attempt: () => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const aborted: Outcome<T> = { status: 'aborted', error: { message: 'The subagent was aborted.', code: 'ABORT_ERR' } };
  const signals = [signal, parent.signal].filter((given) => given !== undefined);
  const isAborted = () => signals.some((given) => given.aborted);
  if (isAborted()) return aborted;

  const disposers: (() => void)[] = [];
  const outcome = await new Promise<Outcome<T>>((resolve) => {
    const onAbort = () => resolve(aborted);
    for (const given of signals) {
      // One signal often serves many subagents, and each listener goes when its subagent does.
      if (given instanceof EventTarget) setMaxListeners(0, given);
      given.addEventListener('abort', onAbort);
      disposers.push(() => given.removeEventListener('abort', onAbort));
    }

    function start(): void {
      if (isAborted()) return;
      if (timeoutMs <= MAX_TIMER_MS) {
        const error = { message: `The subagent did not finish within ${timeoutMs} ms.`, code: 'ETIMEDOUT' };
        const timer = setTimeout(() => resolve({ status: 'timeout', error }), timeoutMs);
        disposers.push(() => clearTimeout(timer));
      }
      void attempt().then(resolve);
    }
    const place = placeFor(scope);
    if (place) void place.then(start);
    else start();
  });
  for (const dispose of disposers) dispose();
  return outcome;
}

function abortReason({ signal }: Task, { status, error }: Outcome<unknown>): unknown {
  if (signal?.aborted) return signal.reason;
  return new DOMException(error?.message, status === 'timeout' ? 'TimeoutError' : 'AbortError');
}
