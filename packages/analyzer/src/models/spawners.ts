// The names by which a spawn is known when its callee cannot be seen into.

export const AGENT_TOOL_NAMES: ReadonlySet<unknown> = new Set(['Agent', 'Task']);
export const AGENT_TYPE_KEY = 'subagent_type';
/** The type of agent that takes the whole conversation. */
export const FORK = 'fork';

/** Where a tool call that is one object keeps the tool's input. */
export const TOOL_INPUT_KEYS = ['input', 'arguments'];

/** Callees that run the tool that they are given by name, whatever its input looks like. */
export const TOOL_CALL =
  /(?:call|invoke|run|use|exec|execute|dispatch|send|request)_?(?:native_?)?tool|^tool_?(?:call|use)$|^(?:call|invoke|use)$/i;

/** Callees that look a tool up or compare its name, and run nothing. */
export const NOT_A_TOOL_CALL =
  /^(?:is|has|get|find|match|includes|assert|expect|log|debug|info|warn|error|trace|register|define|describe|format|render|record|track|emit|on|set|add|push|t)(?:$|[A-Z_])|^tool$/;

/** Callees that return only if their first argument holds. */
export const ASSERTION = /^(?:assert|ok|invariant)$/;

export const SPAWNER_NAME =
  /^(?:(?:spawn|create|dispatch)_?[sS]ub_?[aA]gent|spawn_?[aA]gent|hermes_?[dD]ispatch|Agent)$/;
export const COWORK = /cowork/i;
export const COWORK_METHOD = /^spawn/;

/** Packages whose `Agent` is a connection pool or a probe. */
export const NOT_AN_AI_AGENT =
  /^(?:https?2?|undici|agent-base|agentkeepalive|global-agent|tunnel|ssh2|newrelic|elastic-apm-node|@atproto\/api|@dfinity\/agent)(?:\/|$)|(?:proxy|keepalive|cookie|filtering|https?)-agent/;

/** Options that only an HTTP agent takes, for an `Agent` whose package cannot be traced. */
export const HTTP_AGENT_OPTION = /^(?:keepAlive\w*|maxSockets|rejectUnauthorized|connections|connect|ca|cert)$/;

/** The kit under its npm name, or as a subpath of the package that an install from git gives. */
const RUNTIME_SPECIFIER =
  /^(?:@subagent-doctrine|[^.].*subagent-doctrine[^/]*|subagent-doctrine[^/]*)\/runtime(?:-asserts)?$/;
const ADAPTER_SPECIFIER = /^(?!\.).*subagent-doctrine[^/]*\/adapters(?:\/|$)/;

export const RUNTIME = '@subagent-doctrine/runtime-asserts';
export const ADAPTERS = '@subagent-doctrine/adapters';

/** The one name of a package that has several. */
export function canonicalSpecifier(specifier: string): string {
  if (RUNTIME_SPECIFIER.test(specifier)) return RUNTIME;
  if (ADAPTER_SPECIFIER.test(specifier)) return ADAPTERS;
  return specifier.replace(/^(?:node|npm):/, '').replace(/(?<=.)@[\^~]?\d[^/]*/, '');
}

export const RUNTIME_SPAWNERS = ['runSubagent', 'dispatchSubagent', 'withNextDepth'];
