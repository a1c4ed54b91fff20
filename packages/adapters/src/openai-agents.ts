import { delegate, isForTheModel, type DelegationOptions } from './delegate.js';

type Invoke = (context: unknown, input: string, details?: unknown) => Promise<unknown>;

const delegating = new WeakSet<Invoke>();

/**
 * Makes each call of `agent.asTool()`, or of a `tool()` that runs an agent, a subagent.
 * The tool is changed in place, because the SDK finds a paused agent by the identity of its tool.
 */
export function withDoctrine<
  T extends { type: 'function'; name?: string; invoke: (...args: never[]) => Promise<unknown> },
>(tool: T, options: DelegationOptions = {}): T {
  const invoke = (tool as Partial<T> | undefined)?.invoke as Invoke | undefined;
  if (typeof invoke !== 'function') throw new TypeError('withDoctrine() takes agent.asTool({...}) or tool({...}).');
  if (delegating.has(invoke)) return tool;

  const guarded: Invoke = async (context, text, details) => {
    const given = parseArguments(text);
    try {
      return await delegate(given ?? text, { name: tool.name, ...options }, ({ input }) =>
        invoke.call(tool, context, given === undefined || input === given ? text : JSON.stringify(input), details),
      );
    } catch (error) {
      // A throw from here would end the whole run. The SDK hands its own tool errors to the model as text too.
      if (isForTheModel(error)) return `Error: ${error.message}`;
      throw error;
    }
  };
  delegating.add(guarded);
  return Object.assign(tool, { invoke: guarded });
}

/** Arguments that do not parse are left for the SDK to report. */
function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
