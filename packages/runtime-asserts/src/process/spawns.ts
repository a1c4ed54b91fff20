// Which agents a process would start, by its command line.
import path from 'node:path';
import { lazy } from '@subagent-doctrine/policy';
import { agentCliIn, effectsOf, namesSpawner, spawnOf, type Spawn } from '@subagent-doctrine/shell';
import { policy } from '../core/scope.js';
import { physical } from '../memory/paths.js';

export interface CommandLine {
  /** Empty for a worker. */
  words: readonly string[];
  env: NodeJS.ProcessEnv;
  /** Set when it is given something on stdin. */
  input?: string;
  hasTerminal?: boolean;
}

export function spawnsIn({ words, env, input, hasTerminal }: CommandLine): Spawn[] {
  const { config } = policy();
  const line = words.join(' ');
  const variables = line.includes('$') ? Object.values(env) : [];
  // Most lines name no spawner, and need no parser.
  if (!namesSpawner([line, line.replace(/["'\\]/g, ''), ...variables].join(' '), config)) return [];
  return effectsOf(words, { variables: env }).commands.flatMap(
    (command) => spawnOf({ ...command, stdin: command.stdin ?? input }, config, hasTerminal) ?? [],
  );
}

/** The spawns that this process only launches, as `npx my-agent` does. They were claimed when it started. */
const launched = lazy(() => {
  const words = process.argv.slice(1);
  const isProgram = ({ name }: Spawn) => agentCliIn(words.slice(0, 1))?.cli.name === name;
  if (spawnsIn({ words: words.slice(0, 1), env: {} }).length > 0) return [];
  return spawnsIn({ words, env: {} }).filter((spawn) => !isProgram(spawn));
});

/** Whether a start only hands on the command that this process was started with. */
export function isPassedOn({ name }: Spawn, { words }: CommandLine): boolean {
  if (launched().some((own) => own.name === name)) return true;
  // A CLI's script starts its native program, or itself again with other options for Node.
  const [, script = '', ...args] = process.argv;
  const [program = ''] = words;
  const hasSameArguments = args.length > 0 && words.slice(-args.length).join('\0') === args.join('\0');
  return (
    hasSameArguments &&
    path.isAbsolute(program) &&
    physical(program) !== physical(script) &&
    agentCliIn([script, ...args])?.cli.name === name
  );
}
