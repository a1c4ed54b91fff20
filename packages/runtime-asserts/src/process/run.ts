// Runs one command as a subagent: the contract goes in on stdin, and the value comes out on stdout.
import childProcess, { type ChildProcessWithoutNullStreams as Child } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { unguarded } from '../core/bypass.js';
import { lstat } from '../memory/paths.js';
import type { Scope } from '../core/scope.js';
import type { ChildCommand, TaskContract } from '../core/types.js';
import { errorCode } from '../core/violation.js';
import { confinement, findBubblewrap } from './confine.js';
import { childEnvironment, withHandoff } from './environment.js';
import { adoptProcess, expectProcess } from './members.js';
import { startLeader, forgetLeader } from './orphans.js';
import { spawnsIn } from './spawns.js';
import { endTree, processesMarked, signal } from './tree.js';
import { tie } from './watchdog.js';

const MAX_STDOUT_BYTES = 16 * 1024 * 1024;
const STDERR_TAIL_BYTES = 2048;
/** How long to wait for a pipe that a daemon, which has left the process group, holds open. */
const PIPE_WAIT_MS = 250;

export async function runProcess(scope: Scope, contract: TaskContract, given: ChildCommand): Promise<unknown> {
  const { child, ended } = start(scope, given);
  if (child.pid === undefined) {
    ended();
    const [error] = (await once(child, 'error')) as [Error];
    throw startFailure(given, errorCode(error));
  }
  const release = adoptProcess(scope, child);
  const output = collect(child, child.pid, given.onStderr);
  // A child may exit without reading its contract.
  child.stdin.on('error', () => undefined).end(`${JSON.stringify(contract)}\n`);

  const closed = new Promise((resolve) => child.once('close', resolve));
  const [status, killedBy] = (await once(child, 'exit')) as [number | null, string | null];
  if (status !== 0) await endTree([child.pid, ...processesMarked([contract.id])]);
  else if (signal(-child.pid, 0)) await endTree([child.pid]);
  ended();
  await drain(child, closed);
  release();

  if (output.bytes > MAX_STDOUT_BYTES) {
    const advice = 'Have it write large output to its tempDir.';
    throw failure(`${given.command} wrote more than 16 MiB to stdout. ${advice}`, 'OUTPUT_LIMIT');
  }
  if (status === 0) return parseValue(Buffer.concat(output.stdout).toString());
  if (scope.failure) throw failure(scope.failure.message, scope.failure.code);
  const stderr = output.stderr.toString().trim();
  if (given.confine && stderr.startsWith('bwrap: execvp ')) {
    throw startFailure(given, stderr.endsWith('Permission denied') ? 'EACCES' : 'ENOENT');
  }
  const ending = killedBy ? `was killed by ${killedBy}` : `exited with status ${String(status)}`;
  throw failure(`${given.command} ${ending}${stderr ? `: ${stderr}` : '.'}`);
}

function start(scope: Scope, { command, args = [], cwd, env: base, allowEnv, confine }: ChildCommand) {
  expectProcess(scope);
  const env = childEnvironment(scope, base ?? process.env, allowEnv);
  const [program, words] = confine ? [findBubblewrap(), [...confinement(), command, ...args]] : [command, args];
  const mayStartEngine = !spawnsIn({ words: [command, ...args], env, input: '' }).some(({ cli }) => cli);
  const { mark, started } = tie(false);
  const options = { cwd, env: withHandoff(env, { tie: mark, mayStartEngine }), detached: process.platform !== 'win32' };
  try {
    const child = startLeader(() => unguarded(() => childProcess.spawn(program, words, options)));
    const untie = started(child.pid);
    // By then only a daemon is left of its tree.
    const ended = () => {
      forgetLeader(child);
      untie(true);
    };
    return { child, ended };
  } catch (error) {
    started()(true);
    throw error;
  }
}

function collect(child: Child, pid: number, onStderr: ChildCommand['onStderr']) {
  const output = { stdout: [] as Buffer[], bytes: 0, stderr: Buffer.alloc(0) };
  child.stdout.on('data', (chunk: Buffer) => {
    output.bytes += chunk.length;
    if (output.bytes <= MAX_STDOUT_BYTES) return void output.stdout.push(chunk);
    child.stdout.destroy();
    void endTree([pid]);
  });
  child.stderr.on('data', (chunk: Buffer) => {
    output.stderr = Buffer.concat([output.stderr, chunk]).subarray(-STDERR_TAIL_BYTES);
    onStderr?.(chunk);
  });
  return output;
}

async function drain(child: Child, closed: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  // The extra turn reads what is in the pipes when the timer was the first thing that a busy loop got to.
  const waited = new Promise((resolve) => (timer = setTimeout(resolve, PIPE_WAIT_MS))).then(() => nextTurn());
  await Promise.race([closed, waited]);
  clearTimeout(timer);
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
}

function parseValue(stdout: string): unknown {
  try {
    return JSON.parse(stdout.replace(/^\uFEFF/, ''));
  } catch {
    return stdout;
  }
}

function startFailure({ command, cwd }: ChildCommand, code = 'ENOENT'): Error {
  const missing = cwd !== undefined && !lstat(cwd) ? `its working directory ${cwd} does not exist` : 'no such command';
  return failure(`${command} cannot be started: ${code === 'ENOENT' ? `${missing} (ENOENT)` : code}.`, code);
}

function failure(message: string, code?: string): Error {
  return Object.assign(new Error(message), { code });
}
