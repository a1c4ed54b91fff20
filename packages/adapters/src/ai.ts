import { types } from 'node:util';
import { delegate, eitherSignal, type Child, type DelegationOptions } from './delegate.js';

type Execute = (input: unknown, call?: { abortSignal?: AbortSignal }) => unknown;
type Start = (child: Child<unknown>) => unknown;

const delegating = new WeakSet<Execute>();

/** Returns a copy of a `tool()` that runs an agent, each call of which is a subagent. */
export function withDoctrine<T extends { execute?: (...args: never[]) => unknown }>(
  tool: T,
  options: DelegationOptions = {},
): T {
  const execute = (tool as T | undefined)?.execute as Execute | undefined;
  if (typeof execute !== 'function') throw new TypeError('withDoctrine() takes a tool({...}) that has an "execute".');
  if (delegating.has(execute)) return tool;

  const guarded: Execute = (given, call) => {
    const start: Start = ({ input, signal }) =>
      execute.call(tool, input, { ...call, abortSignal: eitherSignal(signal, call?.abortSignal) });
    if (types.isGeneratorFunction(execute)) return stream(given, options, start);
    return delegate(given, options, (child) => finalValue(start(child)));
  };
  delegating.add(guarded);
  return { ...tool, execute: guarded };
}

/** A plain function may return a stream too. Left to the SDK, it would be read at the parent's level. */
async function finalValue(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>);
  return last;
}

/** A generator runs at the level of whoever reads it, so the subagent does the reading and hands each value out. */
async function* stream(given: unknown, options: DelegationOptions, start: Start): AsyncGenerator {
  const { readable, writable } = new TransformStream<unknown, unknown>();
  const writer = writable.getWriter();
  delegate(given, options, async (child) => {
    for await (const value of start(child) as AsyncIterable<unknown>) await writer.write(value);
  })
    .then(
      () => writer.close(),
      (error: unknown) => writer.abort(error),
    )
    // Closing fails only when the reader has already left.
    .catch(() => undefined);
  yield* readable;
}
