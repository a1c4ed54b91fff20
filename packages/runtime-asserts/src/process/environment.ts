// The environments that this process gives to others.
import path from 'node:path';
import { emit, traceParents } from '../core/events.js';
import { exchangeFile, exchangeFolder, makeExchangeFolder } from '../core/exchange.js';
import { HANDOFF_VARIABLE, inheritedHandoff, parseHandoff, type Handoff } from '../core/handoff.js';
import { spawnCount } from '../core/limits.js';
import { policy, runId, type Scope } from '../core/scope.js';
import { withoutCredentials } from './credentials.js';
import { cleanUpAtExit, journalFile } from './journal.js';
import { packageFolder } from './package-folder.js';

/** The environment of a process that belongs to the subagent. Any level in `base` is overwritten. */
export function memberEnvironment(scope: Scope, base: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { id, parentId, depth, badDepth } = scope;
  if (id === null) return base;
  if (policy().config.limits.total !== undefined) shareSpawnCount();
  const inherited = inheritedHandoff();
  const journal = inherited?.id === id ? inherited.journal : journalFile(scope);
  const register = path.join(packageFolder(), 'dist', 'register.js');
  const handoff: Handoff = {
    policy: policy(),
    run: runId(),
    exchange: exchangeFolder(),
    journal,
    register,
    id,
    parentId,
    depth,
    mayStartEngine: true,
  };
  return {
    ...base,
    ...(traceParents.has(id) && { TRACEPARENT: traceParents.get(id) }),
    [policy().config.depth.env]: badDepth ?? String(depth),
    [HANDOFF_VARIABLE]: JSON.stringify(handoff),
    NODE_OPTIONS: leadWith(`--require ${JSON.stringify(register)}`, ' ', base.NODE_OPTIONS),
    PYTHONPATH: leadWith(path.join(packageFolder(), 'python'), path.delimiter, base.PYTHONPATH),
  };
}

/** The environment of a new subagent, which leaves credentials behind. */
export function childEnvironment(child: Scope, base: NodeJS.ProcessEnv, allow: string[] = []): NodeJS.ProcessEnv {
  const { context, depth, enforce } = policy().config;
  const { env, withheld: names } = withoutCredentials(base, [
    ...context.allowEnv,
    ...allow,
    depth.env,
    HANDOFF_VARIABLE,
  ]);
  if (names.length > 0) {
    emit(
      child,
      enforce ? { type: 'context.withheld', names } : { type: 'violation.tolerated', code: 'CONTEXT_LEAK', names },
    );
  }
  return memberEnvironment(child, enforce ? env : base);
}

/** Adds what is known only as the process starts. */
export function withHandoff(env: NodeJS.ProcessEnv, facts: Partial<Handoff>): NodeJS.ProcessEnv {
  return { ...env, [HANDOFF_VARIABLE]: JSON.stringify({ ...parseHandoff(env[HANDOFF_VARIABLE]), ...facts }) };
}

/** The id of the child that `parent` made this environment for, if it came from `subagentEnv()`. */
export function intendedChild(parent: Scope, env: NodeJS.ProcessEnv): string | undefined {
  const handoff = parseHandoff(env[HANDOFF_VARIABLE]);
  return handoff?.parentId === parent.id && handoff.depth === parent.depth + 1 ? handoff.id : undefined;
}

function shareSpawnCount(): void {
  makeExchangeFolder();
  cleanUpAtExit();
  spawnCount().moveTo(exchangeFile(null, 'total'));
}

function leadWith(first: string, separator: string, list: string | undefined): string {
  if (!list) return first;
  return (list + separator).startsWith(first + separator) ? list : first + separator + list;
}
