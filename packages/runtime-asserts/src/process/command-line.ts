import { programName, spawnCommand } from '@subagent-doctrine/policy';
import { policy } from '../scope.js';

const SHELL = /^(?:(?:ba|z|da|k|a)?sh|cmd|powershell|pwsh)$/i;
const SCRIPT_FLAG = /^(?:-[a-z]*c|\/c|-command)$/i;
const COMMENT_WORD_OR_BREAK = /#.*|(?:"(?:\\[^]|[^"\\])*"|'[^']*'|\\[^]|[^\s"'\\;&|()`])+|[;&|()`\n]/g;
const BREAK = /^[#;&|()`\n]/;
const PREAMBLE = /^(?:\w+=|(?:if|then|elif|else|while|until|do|[{!])$)/;

/** The spawn commands that starting these words would run, also inside a `sh -c` script. */
export function spawnsIn(words: readonly string[]): string[] {
  const shell = words.findIndex((word) => SHELL.test(programName(word)));
  const flag = shell === -1 ? -1 : words.findIndex((word, index) => index > shell && SCRIPT_FLAG.test(word));
  const direct = spawnCommand(flag === -1 ? words : words.slice(0, flag), policy().config);
  if (direct !== undefined) return [direct];
  if (flag === -1) return [];
  const [script = '', ...parameters] = words.slice(flag + 1);
  return commandsIn(script, parameters).flatMap(spawnsIn);
}

/** Splits a script into its simple commands. It expands only `$@` and `$1`, so it cannot see `python3 $SCRIPT`. */
function commandsIn(script: string, parameters: string[]): string[][] {
  const commands: string[][] = [];
  let words: string[] = [];
  for (const token of [...(script.replaceAll('\\\n', '').match(COMMENT_WORD_OR_BREAK) ?? []), ';']) {
    const word = token.replace(/["']/g, '');
    if (BREAK.test(token)) {
      commands.push(words);
      words = [];
    } else if (word === '$@' || word === '$*') words.push(...parameters.slice(1));
    else if (/^\$\d$/.test(word)) words.push(parameters[Number(word[1])] ?? '');
    else if (words.length > 0 || !PREAMBLE.test(word))
      words.push(/^(["']).*\1$/s.test(token) ? token.slice(1, -1) : word);
  }
  return commands;
}
