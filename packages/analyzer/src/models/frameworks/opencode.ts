// OpenCode: plugins, child sessions and agent files.
import type { View } from '../../values/view.js';
import { inText, type Agent, type Child, type Framework, type Use } from './framework.js';

const PROMPT = /session\.prompt(?:Async)?$/;
const HOOK = /^(?:tool|event|(?:chat|tool|command|permission|shell|experimental)\..*)$/;

export const opencode: Framework = {
  name: 'opencode',
  modules: /^@opencode-ai\/(?:plugin|sdk)(?:\/|$)/,
  // A plugin is handed its client.
  spelled: /(?:^|\.)session\.(?:create|fork|prompt|promptAsync)$/,
  run: {
    callee: /session\.(?:create|fork|prompt|promptAsync)$/,
    agent: run,
    isRootOtherwise: true,
    isChild: (use) => use.callee.endsWith('create') && bodyOf(use).get('parentID').isWritten,
  },
  children: { callee: /^agentFile$/, of: agentFile },
  host: {
    program: /^opencode$/,
    folder: /[\\/]\.opencode[\\/](?:plugin|tool)s?[\\/][^\\/]+$/,
    isPlugin: (_name, returned) => returned.keys().some((key) => HOOK.test(key)),
    shared: (returned) => returned.keys().flatMap((key) => (HOOK.test(key) ? returned.get(key) : [])),
    loads: (words) => (words.includes('--pure') ? undefined : { keeps: () => true }),
  },
  advice: 'put a line "KEY: <level>" in the system text of its prompt',
};

/** Version 2 of the SDK takes it flat. */
function bodyOf(use: Use): View {
  const body = use.argument(0).get('body');
  return body.isWritten ? body : use.argument(0);
}

/** A session is an agent with the prompts that it is sent. A prompt alone is a spawn only by the config. */
function run(use: Use): Agent | undefined {
  const isPrompt = PROMPT.test(use.callee);
  const body = bodyOf(use);
  const prompts = isPrompt ? [body] : use.nearest(PROMPT).map(bodyOf);
  const keepsIn = (prompt: View, tool: string): boolean => {
    const [name, other] = prompt.get('agent').isHidden ? [] : prompt.get('agent').texts();
    const definitions = name === undefined || other !== undefined ? [] : use.named(name);
    return ![prompt, body, ...definitions].some((each) => denies(each, tool));
  };
  const givesTask = prompts.some((prompt) => prompt.get('tools', 'task').is(true));
  return {
    options: [body],
    texts: isPrompt ? [] : prompts.flatMap((prompt) => [prompt.get('parts'), prompt.get('system')]),
    fork: use.callee.endsWith('fork') ? use.self : undefined,
    spawningTool: givesTask ? { name: 'task', how: 'given' } : undefined,
    reloads: { keeps: (tool) => prompts.some((prompt) => keepsIn(prompt, tool)) },
    doubt: prompts.length === 0 ? "The session's prompt is not in view, so neither are its tools." : undefined,
    carriers: isPrompt ? [inText(0, [...(body.key ? [body.key] : []), 'system'], true)] : [],
  };
}

function denies(options: View, tool: string): boolean {
  const [tools, permission] = [options.get('tools'), options.get('permission')];
  const isRule = (rule: View): boolean => rule.get('permission').is(tool) && rule.get('action').is('deny');
  return (
    tools.get(tool).or(tools.get('*')).is(false) ||
    permission.get(tool).or(permission.get('*')).is('deny') ||
    (permission.isWritten && permission.items().some(isRule))
  );
}

/** A subagent has the task tool only if its definition asks for it. */
function agentFile(use: Use): Child[] {
  const definition = use.argument(0);
  const name = definition.get('name').texts()[0];
  const isMain = definition.get('mode').is('primary') || use.setting('opencode.json', 'default_agent') === name;
  if (isMain || definition.get('disable').is(true)) return [];
  const rule = definition.get('permission', 'task');
  const isAllowed = [rule, ...rule.items()].some((each) => each.is('allow') || each.is('ask'));
  const hasTask = isAllowed || definition.get('tools', 'task').is(true);
  return [
    { definition, name, options: [definition], spawningTool: hasTask ? { name: 'task', how: 'given' } : undefined },
  ];
}
