import childProcess, { type ChildProcess, type SpawnSyncOptions, type SpawnSyncReturns } from 'node:child_process';
import { isBypassed } from '../core/bypass.js';
import type { AnyFunction } from '../memory/functions.js';
import { patch } from './patch.js';
import { planStart } from './starts.js';

/** What `spawn`, `exec`, `execFile` and `fork` all come down to. */
interface NormalisedOptions {
  file: string;
  args?: string[];
  envPairs?: string[];
  detached?: boolean;
  stdio?: unknown;
}

export function guardProcesses(): void {
  patch(childProcess.ChildProcess.prototype, 'spawn', guardAsync);
  patch(childProcess, 'spawnSync', (original) => guardSync(original, false));
  patch(childProcess, 'execFileSync', (original) => guardSync(original, false));
  patch(childProcess, 'execSync', (original) => guardSync(original, true));
}

function guardAsync(spawn: AnyFunction): AnyFunction {
  return function (given) {
    const options = given as NormalisedOptions;
    const words = [options.file, ...(options.args?.slice(1) ?? [])];
    const start = isBypassed()
      ? undefined
      : planStart({ words, env: fromPairs(options.envPairs ?? []), ...surroundings(options) });
    if (!start) return spawn.call(this, options);

    const child = this as ChildProcess;
    const envPairs = Object.entries(start.env).map(([name, value = '']) => `${name}=${value}`);
    try {
      // Bun also holds the environment under a symbol, and Deno reads `env`.
      return spawn.call(child, { ...Object.fromEntries(Object.entries(options)), envPairs, env: start.env });
    } finally {
      const ended = start.started(child);
      if (child.pid === undefined) ended(false);
      else child.prependOnceListener('exit', (code) => ended(code === 0));
    }
  };
}

function guardSync(original: AnyFunction, alwaysShell: boolean): AnyFunction {
  return (...args) => {
    const [command, second] = args;
    if (isBypassed() || typeof command !== 'string') return original(...args);
    const optionsAt = alwaysShell || (typeof second === 'object' && second && !Array.isArray(second)) ? 1 : 2;
    const options = (args[optionsAt] ?? {}) as SpawnSyncOptions & { detached?: boolean };
    const words = [command, ...(Array.isArray(second) ? second.map(String) : [])];
    const start = planStart({
      words: alwaysShell || options.shell ? ['sh', '-c', words.join(' ')] : words,
      env: ownEnv(options.env),
      ...surroundings(options),
    });
    if (!start) return original(...args);

    args[optionsAt] = { ...options, env: start.env };
    const ended = start.started();
    let succeeded = false;
    try {
      // Only spawnSync returns a status. The others throw.
      const result = original(...args) as Partial<SpawnSyncReturns<unknown>> | null;
      succeeded = result?.status === undefined || result.status === 0;
      return result;
    } finally {
      ended(succeeded);
    }
  };
}

function surroundings({ detached, stdio, input }: { detached?: boolean; stdio?: unknown; input?: unknown }) {
  const inherits = (Array.isArray(stdio) ? (stdio[0] as unknown) : stdio) === 'inherit';
  const hasTerminal = inherits && process.getBuiltinModule('node:tty').isatty(0);
  return { isDetached: detached, hasTerminal, input: input === undefined ? undefined : '' };
}

function fromPairs(pairs: string[]): NodeJS.ProcessEnv {
  // On Windows a name can begin with "=".
  return Object.fromEntries(
    pairs.map((pair) => [pair.slice(0, pair.indexOf('=', 1)), pair.slice(pair.indexOf('=', 1) + 1)]),
  );
}

/** Node also passes on what an `env` object inherits from its prototype. */
function ownEnv(given: NodeJS.ProcessEnv | undefined): NodeJS.ProcessEnv {
  if (!given) return process.env;
  const env: NodeJS.ProcessEnv = {};
  for (const name in given) env[name] = given[name];
  return env;
}
