import path from 'node:path';
import type { Options } from '@anthropic-ai/claude-agent-sdk';
import { ConfigError, DEFAULTS, findPolicy } from '@subagent-doctrine/policy';
import { currentDepth } from '@subagent-doctrine/runtime-asserts';
import { emit } from '@subagent-doctrine/runtime-asserts/internal';
import { decide, HOOKS } from './claude/decide.js';
import type { Host } from './claude/host.js';
import { withoutLevelLines } from './prompt.js';

const ownMatchers = new WeakSet<object>();

/** Returns the options for `query()` with the doctrine's hooks after the caller's own. */
export function withDoctrine<T extends Options = Options>(options: T = {} as T): T & Options {
  const root = path.resolve(options.cwd ?? '.');
  const host: Host = {
    name: 'sdk',
    root,
    env: { ...process.env, ...options.env },
    levelsDown: levelsDown(),
    plugins: options.plugins?.map((plugin) => path.resolve(root, plugin.path)) ?? [],
    settings: options.settings,
    allowsAnyCommand: options.allowedTools?.includes('Bash') ?? false,
    publish: (policy, subject, facts) => emit(subject, facts, policy),
  };
  const hook = (input: unknown) => decide(input, () => host);

  const hooks = { ...options.hooks };
  for (const [event, settings] of Object.entries(HOOKS)) {
    const matcher = { ...settings, hooks: [hook] };
    ownMatchers.add(matcher);
    // Options that are wrapped twice must not count each leaf twice.
    hooks[event] = [...(hooks[event] ?? []).filter((given) => !ownMatchers.has(given)), matcher];
  }
  return { ...options, ...(options.agents && { agents: withoutFixedLevels(options.agents) }), hooks };
}

/** A distance, since this process and `options.cwd` may count levels from different numbers. */
function levelsDown(): number {
  try {
    return currentDepth() - findPolicy(process.cwd()).config.depth.orchestrator;
  } catch (error) {
    // The session must start, or the orchestrator could not mend the config. The hooks report it.
    if (error instanceof ConfigError) return 0;
    throw error;
  }
}

/** One definition can run as a subagent and as a leaf, so only the hook knows its level. */
function withoutFixedLevels(agents: NonNullable<Options['agents']>): Options['agents'] {
  return Object.fromEntries(
    Object.entries(agents).map(([name, agent]) => {
      const prompt = withoutLevelLines(agent.prompt, DEFAULTS.depth.key);
      return [name, prompt.trim() === '' ? agent : { ...agent, prompt }];
    }),
  );
}
