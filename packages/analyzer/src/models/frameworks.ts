// Agent frameworks. Callees are written as the analyzer names them: dotted, with "()" after each call.

export interface Framework {
  name: string;
  modules: RegExp;
  /** Defines a tool. Its handler is a function among its arguments, or under one of `HANDLER_KEYS`. */
  tool: RegExp;
  /** Runs an agent. It is a spawn when a tool's handler reaches it. */
  run: RegExp;
  /** What each argument of a run is. */
  runArguments: ('agent' | 'text' | 'options')[];
  /** Turns an agent into a tool, and so declares it as a child. */
  asTool?: RegExp;
  /** Takes child definitions, at this path in its first argument. */
  children?: { callee: RegExp; path: string[]; inheritsAgentTool: boolean };
  /** How to pass the depth, as the end of a sentence. KEY stands for the depth key. */
  carrier: string;
}

export const FRAMEWORKS: Framework[] = [
  {
    name: 'claude-agent-sdk',
    modules: /^@anthropic-ai\/(?:claude-agent-sdk|claude-code)(?:\/|$)/,
    tool: /^tool$/,
    run: /^query$/,
    runArguments: ['options'],
    children: { callee: /^query$/, path: ['options', 'agents'], inheritsAgentTool: true },
    carrier: 'put a line "KEY: <level>" in its prompt',
  },
  {
    name: 'openai-agents',
    modules: /^@openai\/agents(?:-core)?(?:\/|$)/,
    tool: /^tool$/,
    run: /^(?:Runner\(\)\.)?run$/,
    runArguments: ['agent', 'text', 'options'],
    asTool: /\.asTool$/,
    carrier: "put KEY in the run's context",
  },
  {
    name: 'ai',
    modules: /^ai$/,
    tool: /^(?:tool|dynamicTool)$/,
    run: /^(?:generate|stream)(?:Text|Object)$|Agent\(\)\.(?:generate|stream)$/,
    runArguments: ['options'],
    carrier: 'put KEY in experimental_context (runtimeContext from version 7)',
  },
  {
    name: 'langgraph',
    modules: /^(?:@langchain\/|langchain(?:\/|$)|deepagents(?:\/|$))/,
    tool: /^(?:tool|Dynamic(?:Structured)?Tool)$/,
    run: /(?:create\w*Agent|compile|entrypoint)\(\)(?:\.withConfig\(\))?\.(?:invoke|stream|streamEvents)$/,
    runArguments: ['text', 'options'],
    children: { callee: /^createDeepAgent$/, path: ['subagents'], inheritsAgentTool: false },
    carrier: 'put KEY in config.configurable, or a line "KEY: <level>" in its system prompt',
  },
];

export const HANDLER_KEYS = ['execute', 'handler', 'func'];

/** Parts of an agent's options that its child never reads as a task. */
export const PLUMBING_KEYS = [
  'model',
  'llm',
  'tools',
  'mcpServers',
  'agents',
  'subagents',
  'hooks',
  'headers',
  'handoffs',
];

/** Where an agent's definition holds its prompt. */
export const PROMPT_KEYS = ['instructions', 'system', 'systemPrompt', 'prompt'];

/** The Agent tool in a list of Claude's tools, where it may name the agents that it can start. */
export const isAgentTool = (name: string): boolean => /^(?:Agent|Task)(?:\(.*)?$/s.test(name.trim());
