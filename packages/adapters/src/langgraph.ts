import { ToolMessage, type ToolCall } from '@langchain/core/messages';
import type { ToolRunnableConfig } from '@langchain/core/tools';
import type { AnySubAgent, CreateDeepAgentParams } from 'deepagents';
import { guardBackend, withoutMemoryChanges } from './deepagents-files.js';
import { delegate, eitherSignal, isForTheModel, type DelegationOptions } from './delegate.js';

interface Tool {
  name: string;
  schema?: unknown;
  invoke(input: unknown, config?: ToolRunnableConfig): Promise<unknown>;
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the caller's own types are inferred as T
type DeepAgentParameters = CreateDeepAgentParams<any, any, any, readonly AnySubAgent[], any, any, any>;

interface ToolCallRequest {
  toolCall: ToolCall;
  runtime?: { configurable?: { __pregel_scratchpad?: { currentTaskInput?: unknown } } };
}

interface AgentParts {
  middleware?: { name: string }[];
  subagents?: { name: string; mode?: string; runnable?: unknown }[];
  backend?: object;
}

const MIDDLEWARE_NAME = 'SubagentDoctrine';
/** The tool through which a deep agent starts every subagent, the built-in one included. */
const TASK_TOOL = 'task';
/** Stands for the conversation that a fork is given, so that the runtime judges it as it does any other. */
const FORK = { fork: [{ role: 'assistant', content: '' }] };

const delegating = new WeakSet<object>();

/** Returns a copy of a `tool()` that runs an agent, each call of which is a subagent. */
export function withDoctrine<T extends { name: string; invoke: unknown }>(tool: T, options?: DelegationOptions): T;
/** Returns the parameters for `createDeepAgent()` under which all its subagents run at their level. */
export function withDoctrine<const T extends DeepAgentParameters>(parameters: T, options?: DelegationOptions): T;
export function withDoctrine(subject: object, options: DelegationOptions = {}): object {
  const given = Object(subject) as object;
  if ('invoke' in given && 'schema' in given) return guardTool(given as Tool, options);
  // An agent or one subagent's definition would be returned with nothing enforced.
  if (given !== subject || 'invoke' in given || 'description' in given || Array.isArray(given)) {
    throw new TypeError('withDoctrine() takes a tool(...), or the whole parameter object of createDeepAgent().');
  }
  const { middleware = [], subagents = [], backend } = given as AgentParts;
  const others = middleware.filter(({ name }) => name !== MIDDLEWARE_NAME);
  return {
    ...subject,
    ...(backend && { backend: guardBackend(backend) }),
    middleware: [...others, taskMiddleware(subagents, options)],
  };
}

function guardTool(tool: Tool, options: DelegationOptions): Tool {
  if (delegating.has(tool)) return tool;
  const invoke: Tool['invoke'] = (given, config) => {
    const call = isToolCall(given) ? given : undefined;
    const result = delegate(call ? call.args : given, { name: tool.name, ...options }, ({ input, carrier, signal }) =>
      tool.invoke(call ? { ...call, args: input } : input, {
        ...config,
        configurable: { ...config?.configurable, ...carrier },
        signal: eitherSignal(signal, config?.signal),
      }),
    );
    return call ? answer(call, result) : result;
  };
  const copy = Object.assign(Object.create(Object.getPrototypeOf(tool) as object) as Tool, tool, { invoke });
  delegating.add(copy);
  return copy;
}

function taskMiddleware(subagents: NonNullable<AgentParts['subagents']>, options: DelegationOptions) {
  return {
    name: MIDDLEWARE_NAME,
    wrapToolCall(request: ToolCallRequest, handler: (request: ToolCallRequest) => unknown): unknown {
      const { toolCall } = request;
      if (toolCall.name !== TASK_TOOL) return handler(request);
      const name = String(toolCall.args.subagent_type);
      const { mode, runnable } = subagents.findLast((subagent) => subagent.name === name) ?? {};
      const task = { name, ...options, ...(mode === 'fork' && { context: FORK }) };
      // This is what the task tool hands down. A middleware's own `state` has only the keys that it declares.
      const state = request.runtime?.configurable?.__pregel_scratchpad?.currentTaskInput;
      const run = async ({ input: args }: { input: ToolCall['args'] }) =>
        withoutMemoryChanges(await handler({ ...request, toolCall: { ...toolCall, args } }), state, !runnable);
      return answer(toolCall, delegate(toolCall.args, task, run, ['description']));
    },
  };
}

/** Under middleware a thrown error ends the run, so a refusal is returned as the tool's error message. */
function answer({ id = '', name }: ToolCall, result: Promise<unknown>): Promise<unknown> {
  return result.catch((error: unknown) => {
    if (!isForTheModel(error)) throw error;
    return new ToolMessage({ status: 'error', name, tool_call_id: id, content: `Error: ${error.message}` });
  });
}

function isToolCall(value: unknown): value is ToolCall {
  return (value as Partial<ToolCall> | null | undefined)?.type === 'tool_call';
}
