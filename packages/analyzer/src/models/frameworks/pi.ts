// pi, its extensions and its forks.
import { inText, type Agent, type Framework, type Keeps, type Use } from './framework.js';

export const pi: Framework = {
  name: 'pi',
  modules: /^@[\w-]+\/pi-(?:coding-agent|agent-core)(?:\/|$)/,
  // Inside an extension pi is the root agent, so any other is a child.
  run: { callee: /^(?:Agent|createAgentSession|agentLoop)$/, agent: run, isChild: (use) => use.isInPlugin() },
  host: {
    program: /^(?:pi|omp)$/,
    folder: /[\\/]\.(?:pi|omp)[\\/](?:extensions|tools)[\\/][^\\/]+(?:[\\/]index\.\w+)?$/,
    manifest: /^(?:pi|omp)$/,
    isPlugin: (name) => name === 'default',
    loads,
    commands: /^register(?:Command|Shortcut)$/,
  },
  advice: 'put a line "KEY: <level>" in its system prompt',
};

/** A list that cannot be seen, or that only adds and removes, may hold any tool. */
function keeping(allowed: string[] | undefined, excluded: string[]): Keeps {
  const isClosed = allowed?.every((name) => /^\w[\w-]*$/.test(name)) ?? false;
  return (tool) => (!isClosed || allowed?.includes(tool) === true) && !excluded.includes(tool);
}

function loads(words: string[]): Agent['reloads'] {
  const has = (...flags: string[]): boolean => flags.some((flag) => words.includes(flag));
  const listed = (...flags: string[]): string[] | undefined =>
    has(...flags)
      ? words.flatMap((word, at) => (flags.includes(word) ? (words[at + 1] ?? '').split(',') : []))
      : undefined;
  if (has('--no-extensions', '-ne')) return undefined;
  const allowed = has('--no-tools', '-nt') ? [] : undefined;
  return { keeps: keeping(listed('--tools', '-t') ?? allowed, listed('--exclude-tools', '-xt') ?? []) };
}

function run(use: Use): Agent {
  const options = use.argument(use.callee === 'agentLoop' ? 1 : 0);
  if (use.callee !== 'createAgentSession') {
    const state = use.callee === 'Agent' ? options.get('initialState') : options;
    return {
      texts: [state.get('systemPrompt'), state.get('messages'), ...promptsOf(use)],
      tools: [{ list: state.get('tools') }],
      carriers: use.callee === 'Agent' ? [inText(0, ['initialState', 'systemPrompt'], true)] : [],
    };
  }
  const [tools, loader] = [options.get('tools'), options.get('resourceLoader')];
  const isListed = tools.isWritten && tools.items().every((each) => !each.isHidden && each.texts().length > 0);
  const keeps = keeping(isListed ? tools.texts() : undefined, options.get('excludeTools').texts());
  const loading = loader.options();
  // A loader of the project's own, or one that picks among the extensions, may leave any of them out.
  const discovers =
    (loader.isAbsent || loading.isWritten) &&
    !['noExtensions', 'extensionsOverride'].some((key) => loading.get(key).isWritten && !loading.get(key).is(false)) &&
    !options.get('disableExtensionDiscovery').is(true);
  return {
    texts: [
      options.get('systemPrompt'),
      ...['systemPrompt', 'appendSystemPrompt'].map((key) => loading.get(key)),
      loading.get('systemPromptOverride').result(),
      ...promptsOf(use),
    ],
    tools: [{ list: options.get('customTools'), keeps }],
    reloads: discovers ? { keeps } : undefined,
  };
}

const promptsOf = (use: Use): NonNullable<Agent['texts']> => use.nearest(/\.prompt$/).map((each) => each.argument(0));
