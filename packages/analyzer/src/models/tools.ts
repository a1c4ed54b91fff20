// The shape of a tool, from any library or none.

export const NAME_KEYS = ['name', 'id'];
export const HANDLER_KEYS = ['execute', 'handler', 'func'];

/** These are a handler only beside a name. */
export const VAGUE_HANDLER_KEYS = ['_call', 'call', 'invoke', 'run'];

/** A command of a CLI or a chat has a name and one of these too. Only a tool tells a model about its input. */
export const COMMAND_KEYS = ['handler', 'run'];
export const SCHEMA_KEY = /^(?:parameters|(?:input|parameters?|args)_?(?:json)?_?schema|schema)$/i;

/** As in `tool()`, `server.registerTool()` and `new DynamicStructuredTool()`. */
export const TOOL_MAKER = /tool$/i;

/** A tool or a list that is built by these holds what they are given. */
export const ADDING = /^(?:push|unshift|add|set|register|(?:add|register)Tools?)$/;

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
  'description',
];

/** A spawn's options that list the tools of its child, those that it may not have, and its parent. */
export const TOOL_LIST = listNamed('(?:(?:allow|active|enable|include|white)[a-z]*)?');
export const DENY_LIST = listNamed('(?:disallow|den[yi]|exclude|block|black|disable|forbid|inactive)[a-z]*');
export const PARENT_KEY = /parent/i;

/** The word may stand on either side, as in `allowedToolNames`, `toolAllowlist` and `toolsToExclude`. */
function listNamed(word: string): RegExp {
  return new RegExp(`^(?:${word}_?tool(?:s|_?names)|tools?_?(?:to_?)?(?=[a-z]{4})${word})$`, 'i');
}
