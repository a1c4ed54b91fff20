import { programName, spawnCommand } from '@subagent-doctrine/policy';
import { policy } from '../core/scope.js';
import { commandsIn } from './shell-script.js';

const SHELL = /^(?:(?:ba|z|da|k|a)?sh|cmd|powershell|pwsh)$/i;
const SCRIPT_FLAG = /^(?:-[a-z]*c|\/c|-command)$/i;
const DEEPEST_NESTING = 8;

/** The spawn commands that starting these words would run, also inside a `sh -c` script. */
export function spawnsIn(words: readonly string[], env: NodeJS.ProcessEnv = {}, nesting = 0): string[] {
  const shell = words.findIndex((word) => SHELL.test(programName(word)));
  const flag = shell === -1 ? -1 : words.findIndex((word, index) => index > shell && SCRIPT_FLAG.test(word));
  const direct = spawnCommand(flag === -1 ? words : words.slice(0, flag), policy().config);
  if (direct !== undefined) return [direct];
  if (flag === -1) return [];
  const [script = '', ...parameters] = words.slice(flag + 1);
  // A variable can hold the very line that runs it.
  if (nesting >= DEEPEST_NESTING) return [];
  return commandsIn(script, parameters, env).flatMap((command) =>
    spawnsIn(command[0] === 'eval' ? ['sh', '-c', command.slice(1).join(' ')] : command, env, nesting + 1),
  );
}
