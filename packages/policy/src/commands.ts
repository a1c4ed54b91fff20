// Which program a list of words runs. The shell package reads whole lines on top of this.
import type { Config } from './config.js';

export const HERMES_SCRIPT = 'hermes_dispatch.py';

/** A program that runs another one, which its arguments name. Lists are parted by spaces, and options have no dashes. */
export interface Launcher {
  names: string;
  /** An interpreter runs a file. Any other launcher runs a command. */
  isInterpreter?: boolean;
  /** Its options that take a value. */
  valued?: string;
  /** Those of them whose value is a shell line. */
  line?: string;
  /** Those of them whose value is the folder to run in. */
  folder?: string;
  /** It runs a command only after one of these, as in `uv run`. */
  verbs?: string;
  /** Whether an operand of its own comes before the command, as in `timeout 5`. */
  hasOperand?: boolean;
}

export const LAUNCHERS: readonly Launcher[] = [
  { names: 'builtin busybox command nohup setsid' },
  { names: 'env cross-env', valued: 'u unset C chdir S split-string', line: 'S split-string', folder: 'C chdir' },
  { names: 'exec', valued: 'a' },
  { names: 'flock', valued: 'w timeout E c command', line: 'c command', hasOperand: true },
  { names: 'ionice nice', valued: 'c n adjustment' },
  { names: 'stdbuf', valued: 'i o e' },
  { names: 'sudo doas', valued: 'u user g group C D chdir', folder: 'D chdir' },
  { names: 'time', valued: 'f o' },
  { names: 'timeout gtimeout', valued: 's signal k kill-after', hasOperand: true },
  { names: 'xargs', valued: 'I n P L d a s E' },
  { names: 'npx pnpx bunx', valued: 'p package c call', line: 'c call' },
  { names: 'npm pnpm yarn', valued: 'C dir cwd prefix filter package', verbs: 'exec dlx x' },
  { names: 'uvx', valued: 'from with p python project directory env-file' },
  {
    names: 'uv pipx poetry pipenv pdm',
    valued: 'C with p python project directory package env-file extra group spec',
    folder: 'directory',
    verbs: 'run',
  },
  { names: 'conda mamba micromamba', valued: 'n name p prefix r', verbs: 'run' },
  { names: 'sh bash zsh dash ksh ash source .', isInterpreter: true, valued: 'o O' },
  { names: 'python pypy py', isInterpreter: true, valued: 'W X' },
  {
    names: 'node nodejs tsx ts-node bun',
    isInterpreter: true,
    valued: 'r require import loader C conditions env-file project tsconfig',
  },
  { names: 'deno', isInterpreter: true, valued: 'c config' },
  { names: 'ruby perl', isInterpreter: true, valued: 'r C' },
];

/** Words that are never the program: a verb, a variable, or the number that an unlisted option takes. */
const SETTING = /^(?:(?:run|exec|dlx|x|[\d.]+[smhd]?)$|\w+=)/;

const lists = (list: string | undefined, word: string): boolean => list?.split(' ').includes(word) ?? false;

/** The file name in a command word, without a Windows executable's extension. */
export function programName(word: string): string {
  return word.replace(/^.*[\\/]/s, '').replace(/\.(?:exe|cmd|bat)$/i, '');
}

/** `python3.12` is looked up as `python`. */
export function launcherNamed(word: string): Launcher | undefined {
  const name = programName(word).replace(/(?<=[a-z])[\d.]+$/, '');
  return LAUNCHERS.find(({ names }) => lists(names, name));
}

/** Where the program stands that the launcher at `index` runs. Past the last word if it runs none. */
export function launchedIndex(words: readonly string[], index: number, { valued, hasOperand }: Launcher): number {
  // `command -v` only looks a program up.
  if (words[index] === 'command' && /^-v$/i.test(words[index + 1] ?? '')) return words.length;
  let next = index + 1;
  for (let word, awaitsOperand = hasOperand; (word = words[next]) !== undefined; next++) {
    if (word.startsWith('-')) next += Number(takesNextWord(word, valued));
    else if (awaitsOperand) awaitsOperand = false;
    else if (!SETTING.test(word)) break;
  }
  return next;
}

/** In `-euo pipefail` the last letter takes the next word, and in `-n5` the value is attached. */
function takesNextWord(option: string, valued: string | undefined): boolean {
  if (option.startsWith('--')) return lists(valued, option.slice(2));
  return option.split('').findIndex((letter) => lists(valued, letter)) === option.length - 1;
}

/**
 * Where in a command line the program that does the work stands, past interpreters and launchers:
 * 2 for `python3 -u hermes_dispatch.py`, and 0 for `cat hermes_dispatch.py`.
 */
export function programIndex(words: readonly string[]): number {
  let index = 0;
  for (let launcher; (launcher = launcherNamed(words[index] ?? ''));) {
    const next = launchedIndex(words, index, launcher);
    if (next >= words.length) break;
    index = next;
  }
  return index;
}

/** The dispatcher or the configured `command` that a command line runs, if it runs one. */
export function spawnCommand(words: readonly string[], config: Config): string | undefined {
  const commands = config.spawners.flatMap((spawner) => ('command' in spawner ? spawner.command : []));
  const last = programIndex(words);
  return [HERMES_SCRIPT, ...commands].find((command) => {
    const [program = '', ...rest] = command.trim().split(/\s+/);
    const name = programName(program);
    return words.slice(0, last + 1).some((word, index) => {
      const isModule = words[index - 1] === '-m' && `${word.replace(/^.*\./, '')}.py` === name;
      const later = words.slice(index + 1).map(programName);
      return (isModule || programName(word) === name) && rest.every((part) => later.includes(programName(part)));
    });
  });
}
