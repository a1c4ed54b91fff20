// Decides what a process or a worker is when code starts it by itself: a spawn, a part of its starter, or neither.
import type { Spawn } from '@subagent-doctrine/shell';
import { claim, useClaim } from '../core/depth.js';
import { begin, finish } from '../core/life.js';
import { currentScope, isOrchestrator, policy, processFrame, type Scope } from '../core/scope.js';
import { describeError } from '../core/violation.js';
import { isEngine, mayStartEngine, startEngine } from './engine.js';
import { childEnvironment, intendedChild, memberEnvironment, withHandoff } from './environment.js';
import { adoptProcess, expectProcess, type Member } from './members.js';
import { packageFolder } from './package-folder.js';
import { isPassedOn, spawnsIn, type CommandLine } from './spawns.js';
import { tie } from './watchdog.js';

export interface Request extends CommandLine {
  isDetached?: boolean;
}

export interface Start {
  env: NodeJS.ProcessEnv;
  /** Call once it runs, and call the returned function when it has ended. */
  started(member?: Member): Ending;
}

type Ending = (succeeded: boolean) => void;

/** Throws when it is a spawn that must be refused. Undefined means that it is left alone. */
export function planStart(request: Request, seesOrchestrator: boolean): Start | undefined {
  const { env } = request;
  const parent = currentScope();
  const intended = intendedChild(parent, env);
  if (isOrchestrator(parent) && intended === undefined && (!seesOrchestrator || isRootSession(request))) return;
  const spawns = newSpawns(parent, request);
  if (isOrchestrator(parent) && intended === undefined && spawns.length === 0) return;

  packageFolder();
  const holdsClaimedLevel = parent.claims?.size && env[policy().config.depth.env] === String(parent.depth + 1);
  if (intended !== undefined || holdsClaimedLevel) return startChild(parent, request, spawns, intended);
  if (spawns.length === 0) return join(parent, memberEnvironment(parent, env), request, mayStartEngine(parent));
  if (!isEngine(spawns, request) || !mayStartEngine(parent)) return startChild(parent, request, spawns);
  const start = join(parent, memberEnvironment(parent, env), request, false);
  return { env: start.env, started: (member) => inTurn(start.started(member), startEngine(parent)) };
}

/** The Claude SDK runs its CLI for the orchestrator's own session too. */
function isRootSession({ words, env }: Request): boolean {
  return words.includes('--input-format') && env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk') === true;
}

function newSpawns(parent: Scope, request: Request): Spawn[] {
  const isOwnProcess = parent === processFrame().scope && !isOrchestrator(parent);
  return spawnsIn(request).filter((spawn) => !isOwnProcess || !isPassedOn(spawn, request));
}

function startChild(parent: Scope, request: Request, spawns: Spawn[], intended?: string): Start {
  const child = useClaim(parent, intended) ?? claim(parent, 'process');
  // One shell line can start several agents.
  for (let extra = 1; extra < spawns.length; extra++) if (!useClaim(parent)) claim(parent, 'process');
  try {
    begin(child);
    const clis = spawns.flatMap(({ route, cli }) => (route === 'agent-cli' && cli ? cli : []));
    const isAsGiven =
      intended !== undefined || (isOrchestrator(parent) && clis.length > 0 && clis.length === spawns.length);
    const keys = clis.flatMap((cli) => cli.keys);
    const env = isAsGiven ? memberEnvironment(child, request.env) : childEnvironment(child, request.env, keys);
    const start = join(child, env, request, !spawns.some(({ cli }) => cli));
    return {
      env: start.env,
      started: (member) => inTurn(start.started(member), adoptProcess(parent, member), finishing(child)),
    };
  } catch (error) {
    finish(child, { status: 'failed', error: describeError(error) });
    throw error;
  }
}

function join(scope: Scope, env: NodeJS.ProcessEnv, { isDetached = false }: Request, mayStartEngine: boolean): Start {
  expectProcess(scope);
  const { mark, started } = tie(isDetached);
  return {
    env: withHandoff(env, { tie: mark, mayStartEngine }),
    started: (member) => inTurn(started(member?.pid), adoptProcess(scope, member)),
  };
}

function finishing(child: Scope): Ending {
  return (succeeded) => {
    const error = child.failure ?? { message: 'Its process failed.' };
    finish(child, succeeded ? { status: 'ok', value: undefined } : { status: 'failed', error });
  };
}

function inTurn(...endings: Ending[]): Ending {
  return (succeeded) => endings.forEach((ending) => ending(succeeded));
}
