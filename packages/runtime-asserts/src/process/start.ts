// Decides what a process or a worker is when code starts it by itself: a spawn, a part of its starter, or neither.
import { lazy } from '@subagent-doctrine/policy';
import { claim, useClaim } from '../depth.js';
import { adoptProcess, begin, expectProcess, finish } from '../life.js';
import { currentScope, isOrchestrator, policy, processFrame, type Member, type Scope } from '../scope.js';
import { describeError } from '../violation.js';
import { spawnsIn } from './command-line.js';
import { childEnvironment, intendedChild, memberEnvironment } from './environment.js';

export interface Start {
  env: NodeJS.ProcessEnv;
  /** Call once it runs, and call the returned function when it has ended. */
  started(member?: Member): (succeeded: boolean) => void;
}

let seesOrchestratorSpawns = false;

/** Under `register` the orchestrator's unmodified code spawns too. */
export function interceptOrchestratorSpawns(): void {
  seesOrchestratorSpawns = true;
}

/** The spawn command that this process only passes on, as `npx my-agent` does. Its spawn was claimed already. */
const launchedCommand = lazy(() => {
  const words = process.argv.slice(1);
  return spawnsIn(words.slice(0, 1)).length === 0 ? spawnsIn(words) : [];
});

/** Throws when it is a spawn that must be refused. Undefined means that it is left alone. */
export function planStart(words: readonly string[], env: NodeJS.ProcessEnv): Start | undefined {
  const parent = currentScope();
  const intended = intendedChild(parent, env);
  const spawns = countSpawns(parent, words, env);
  const holdsClaimedLevel = parent.claims?.size && env[policy().config.depth.env] === String(parent.depth + 1);
  if (intended === undefined && spawns === 0) {
    if (isOrchestrator(parent)) return undefined;
    if (!holdsClaimedLevel) return join(parent, memberEnvironment(parent, env));
  }

  const child = useClaim(parent, intended) ?? claim(parent);
  // One shell line can run the dispatcher several times.
  for (let extra = 1; extra < spawns; extra++) if (!useClaim(parent)) claim(parent);
  try {
    begin(child);
    const start = join(child, intended === undefined ? childEnvironment(child, env) : memberEnvironment(child, env));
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
  if (isOrchestrator(parent)) return seesOrchestratorSpawns ? spawnsIn(words, env).length : 0;
  const passedOn = parent === processFrame().scope ? launchedCommand() : [];
  return spawnsIn(words, env).filter((command) => !passedOn.includes(command)).length;
}

function join(scope: Scope, env: NodeJS.ProcessEnv): { env: NodeJS.ProcessEnv; started(member?: Member): () => void } {
  expectProcess(scope);
  return { env, started: (member) => adoptProcess(scope, member) };
}

function endingOf(child: Scope, releases: (() => void)[]): (succeeded: boolean) => void {
  return (succeeded) => {
    for (const release of releases) release();
    finish(child, succeeded ? { status: 'ok' } : { status: 'failed', error: child.failure });
  };
}
