// Decides what a process or a worker is when code starts it by itself: a spawn, a part of its starter, or neither.
import { lazy } from '@subagent-doctrine/policy';
import { claim, useClaim } from '../core/depth.js';
import { begin, finish } from '../core/life.js';
import { currentScope, isOrchestrator, policy, processFrame, type Scope } from '../core/scope.js';
import { describeError } from '../core/violation.js';
import { spawnsIn } from './command-line.js';
import { childEnvironment, intendedChild, memberEnvironment, withHandoff } from './environment.js';
import { adoptProcess, expectProcess, type Member } from './members.js';
import { tie } from './watchdog.js';

export interface Request {
  /** Empty for a worker. */
  words: readonly string[];
  env: NodeJS.ProcessEnv;
  isDetached?: boolean;
}

export interface Start {
  env: NodeJS.ProcessEnv;
  /** Call once it runs, and call the returned function when it has ended. */
  started(member?: Member): (succeeded: boolean) => void;
}

/** The spawn command that this process only passes on, as `npx my-agent` does. Its spawn was claimed already. */
const launchedCommand = lazy(() => {
  const words = process.argv.slice(1);
  return spawnsIn(words.slice(0, 1)).length === 0 ? spawnsIn(words) : [];
});

/** Throws when it is a spawn that must be refused. Undefined means that it is left alone. */
export function planStart(request: Request, seesOrchestrator: boolean): Start | undefined {
  const { words, env } = request;
  const parent = currentScope();
  const intended = intendedChild(parent, env);
  const spawns = isOrchestrator(parent) && !seesOrchestrator ? 0 : countSpawns(parent, words, env);
  const holdsClaimedLevel = parent.claims?.size && env[policy().config.depth.env] === String(parent.depth + 1);
  if (intended === undefined && spawns === 0) {
    if (isOrchestrator(parent)) return undefined;
    if (!holdsClaimedLevel) return join(parent, memberEnvironment(parent, env), request);
  }

  const child = useClaim(parent, intended) ?? claim(parent);
  // One shell line can run the dispatcher several times.
  for (let extra = 1; extra < spawns; extra++) if (!useClaim(parent)) claim(parent);
  try {
    begin(child);
    const childEnv = intended === undefined ? childEnvironment(child, env) : memberEnvironment(child, env);
    const start = join(child, childEnv, request);
    return {
      env: start.env,
      started: (member) => endingOf(child, [start.started(member), adoptProcess(parent, member)]),
    };
  } catch (error) {
    finish(child, { status: 'failed', error: describeError(error) });
    throw error;
  }
}

function countSpawns(parent: Scope, words: readonly string[], env: NodeJS.ProcessEnv): number {
  const passedOn = parent === processFrame().scope && !isOrchestrator(parent) ? launchedCommand() : [];
  return spawnsIn(words, env).filter((command) => !passedOn.includes(command)).length;
}

function join(scope: Scope, env: NodeJS.ProcessEnv, { isDetached = false }: Request): Start {
  expectProcess(scope);
  const { mark, started } = tie(isDetached);
  return {
    env: withHandoff(env, { tie: mark }),
    started(member) {
      const [untie, release] = [started(member?.pid), adoptProcess(scope, member)];
      return (succeeded) => {
        untie(succeeded);
        release();
      };
    },
  };
}

function endingOf(child: Scope, releases: ((succeeded: boolean) => void)[]): (succeeded: boolean) => void {
  return (succeeded) => {
    for (const release of releases) release(succeeded);
    const error = child.failure ?? { message: 'Its process failed.' };
    finish(child, succeeded ? { status: 'ok', value: undefined } : { status: 'failed', error });
  };
}
