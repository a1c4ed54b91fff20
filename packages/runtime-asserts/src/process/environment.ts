import { withoutCredentials } from '../credentials.js';
import { emit } from '../events.js';
import { policy, type Scope } from '../scope.js';
import { exchangeFile, exchangeFolder } from './exchange.js';
import { HANDOFF_VARIABLE, inheritedHandoff, parseHandoff, withHandoff } from './handoff.js';

/** The environment of a process that belongs to the subagent. Any level in `base` is overwritten. */
export function memberEnvironment(scope: Scope, base: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { id, parentId, depth, badDepth } = scope;
  if (id === null) return base;
  const inherited = inheritedHandoff();
  const journal = inherited?.id === id ? inherited.journal : exchangeFile(id, 'journal');
  const env = withHandoff(base, { policy: policy(), exchange: exchangeFolder(), journal, id, parentId, depth });
  env[policy().config.depth.env] = badDepth ?? String(depth);
  return env;
}

/** The environment of a new subagent, which leaves credentials behind. */
export function childEnvironment(child: Scope, base: NodeJS.ProcessEnv, allow: string[] = []): NodeJS.ProcessEnv {
  const { context, depth } = policy().config;
  const { env, withheld } = withoutCredentials(base, [...context.allowEnv, ...allow, depth.env, HANDOFF_VARIABLE]);
  if (withheld.length > 0) emit(child, { type: 'context.withheld', names: withheld });
  return memberEnvironment(child, env);
}

/** The id of the child that `parent` made this environment for, if it came from `subagentEnv()`. */
export function intendedChild(parent: Scope, env: NodeJS.ProcessEnv): string | undefined {
  const handoff = parseHandoff(env[HANDOFF_VARIABLE]);
  return handoff?.parentId === parent.id && handoff.depth === parent.depth + 1 ? handoff.id : undefined;
}

export function assertNameList(names: unknown, option: string): void {
  if (names === undefined || (Array.isArray(names) && names.every((name) => typeof name === 'string'))) return;
  throw new TypeError(`"${option}" must be a list of variable names or globs.`);
}
