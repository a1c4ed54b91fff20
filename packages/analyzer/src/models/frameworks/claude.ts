// The Claude Agent SDK, and Claude Code's agent files.
import type { View } from '../../values/view.js';
import { inText, type Agent, type Child, type Framework, type Keeps, type Use } from './framework.js';

const MAX_DEPTH = 'CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH';
const SETTINGS = ['.claude/settings.local.json', '.claude/settings.json'];

/** A list of tools may name the agents that the Agent tool can start. */
const isAgentTool = (name: string): boolean => /^(?:Agent|Task)(?:\(.*)?$/s.test(name.trim());

export const claude: Framework = {
  name: 'claude-agent-sdk',
  modules: /^@anthropic-ai\/(?:claude-agent-sdk|claude-code)(?:\/|$)/,
  run: { callee: /^(?:(?:startup\(\)\.)?query|prewarm\(\)\.claim|unstable_v2_prompt)$/, agent: run },
  children: { callee: /^(?:query|startup|prewarm|agentFile)$/, of: children },
  host: { program: /^claude(?:-code)?$/, loads },
  advice: 'put a line "KEY: <level>" in its prompt',
  adapter: 'claude',
};

function loads(words: string[]): Agent['reloads'] {
  const sources = words.flatMap((word, at) => (word === '--setting-sources' ? (words[at + 1] ?? '') : []));
  const isBare =
    words.some((word) => /^--(?:bare|safe-mode)$|disableAllHooks\W+true|^--setting-sources=(?!.*project)/.test(word)) ||
    sources.some((list) => !list.includes('project'));
  return isBare ? undefined : { keeps: () => true };
}

function run(use: Use): Agent {
  const first = use.argument(0);
  const isPositional = !/^query$|claim$/.test(use.callee);
  const warmed = use.self.options().get('options');
  const options = use.callee.startsWith('unstable') ? use.argument(1) : warmed.or(first.get('options'));
  const main = options.get('agent').texts()[0];
  const limits = main === undefined ? options : options.get('agents', main).or(options);
  const sources = options.get('settingSources');
  const hasHooks =
    (sources.isAbsent || sources.texts().includes('project')) && !options.get('settings', 'disableAllHooks').is(true);
  return {
    texts: [warmed.get('systemPrompt'), ...(isPositional ? [first] : []), limits.get('prompt')],
    options: [isPositional ? options : first],
    tools: mcpTools(options, (name) => !matches(options.get('disallowedTools'), name)),
    spawningTool: agentTool(limits.get('tools'), [options, limits]),
    resumes: [options.get('resume'), options.get('continue')],
    process: { cli: 'claude', env: options.get('env') },
    reloads: hasHooks ? { keeps: () => true } : undefined,
    carriers: [isPositional ? inText(0) : inText(0, ['prompt'], true)],
  };
}

function children(use: Use): Child[] {
  const isFile = use.callee === 'agentFile';
  const session = use.argument(0).get('options');
  const settings = (...path: string[]): unknown[] => SETTINGS.map((file) => use.setting(file, ...path));
  const mains = [
    ...session.get('agent').texts(),
    ...session.get('settings', 'agent').texts(),
    ...settings('agent'),
    ...(isFile ? [use.setting('settings.json', 'agent')] : []),
  ].map((name) => String(name).replace(/^.*:/, ''));
  const isFlat = session.get('env', MAX_DEPTH).is('1') || settings('env', MAX_DEPTH).map(String).includes('1');

  return (isFile ? [use.argument(0)] : session.get('agents').items()).flatMap((definition): Child | [] => {
    const name = definition.key ?? definition.get('name').texts()[0];
    if (name !== undefined && mains.includes(name)) return [];
    const tools = definition.get('tools');
    const keeps = (tool: string): boolean =>
      (tools.isAbsent || matches(tools, tool)) &&
      ![session, definition].some((each) => matches(each.get('disallowedTools'), tool));
    return {
      definition,
      name,
      options: [definition],
      tools: mcpTools(session, keeps),
      spawningTool: isFlat ? undefined : agentTool(tools, [definition, session]),
      carriers: [{ kind: 'adapter', path: ['options'] }, inText(0, ['prompt'], true)],
    };
  });
}

function agentTool(tools: View, deniers: View[]): Agent['spawningTool'] {
  const lists = deniers.map((each) => each.get('disallowedTools'));
  if (lists.some((list) => (list.isHidden && list.isWritten) || list.texts().some(isAgentTool))) return undefined;
  const given = tools.texts().find(isAgentTool);
  if (given !== undefined) return { name: given, how: 'given' };
  const isAll = tools.isAbsent || tools.texts().includes('*') || tools.get('type').is('preset');
  return isAll ? { name: 'Agent', how: 'inherited' } : undefined;
}

function mcpTools(options: View, keeps: Keeps): Agent['tools'] {
  const servers = options.get('mcpServers').items();
  return servers.map((list) => ({ list, keeps: (tool) => keeps(`mcp__${list.key}__${tool}`) }));
}

/** A list may also name a whole server, or all of them. */
function matches(list: View, tool: string): boolean {
  return list.texts().some((name) => name === tool || tool.startsWith(`${name.replace(/(?:__)?\*$/, '')}__`));
}
