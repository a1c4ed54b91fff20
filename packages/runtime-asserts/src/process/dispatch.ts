// The two ways to give a program a level of its own.
import { claimForLater } from '../core/depth.js';
import { currentScope } from '../core/scope.js';
import { supervise } from '../core/subagent.js';
import type { ChildCommand, SettledResult, Task } from '../core/types.js';
import { findBubblewrap } from './confine.js';
import { childEnvironment, intendedChild } from './environment.js';
import { packageFolder } from './package-folder.js';
import { runProcess } from './run.js';
import { tieForTurn } from './watchdog.js';

export function runCommand(task: Task, child: ChildCommand): Promise<SettledResult<unknown>> {
  const { command, env, allowEnv, confine } = (child as Partial<ChildCommand> | undefined) ?? {};
  if (typeof command !== 'string' || command === '') throw new TypeError('dispatchSubagent() needs a "command".');
  assertNameList(allowEnv, 'allowEnv');
  packageFolder();
  if (confine) findBubblewrap();
  const claimId = env && intendedChild(currentScope(), env);
  return supervise(task, 'process', (scope, contract) => runProcess(scope, contract, child), claimId);
}

export function claimEnvironment(base: NodeJS.ProcessEnv, allow: string[] | undefined): NodeJS.ProcessEnv {
  assertNameList(allow, 'allow');
  packageFolder();
  const child = claimForLater(currentScope(), 'process');
  tieForTurn(child.id ?? '');
  return childEnvironment(child, base, allow);
}

function assertNameList(names: unknown, option: string): void {
  if (names === undefined || (Array.isArray(names) && names.every((name) => typeof name === 'string'))) return;
  throw new TypeError(`"${option}" must be a list of variable names or globs.`);
}
