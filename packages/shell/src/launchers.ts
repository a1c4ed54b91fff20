// What a launcher such as `env`, `flock` or `xargs` runs, and in which surroundings.
import { launchedIndex, launcherNamed, programName } from '@subagent-doctrine/policy';
import { readArguments } from './arguments.js';
import { exportVariable, forkState, locate, UNKNOWN, type Output, type ShellState } from './state.js';

export interface Launch {
  /** The launcher's own words. */
  own: string[];
  commands: string[][];
  state: ShellState;
  input: Output;
}

/** Undefined if the words do not start with a launcher that runs a command. */
export function launchOf(words: string[], outer: ShellState, input: Output): Launch | undefined {
  const program = programName(words[0] ?? '');
  const launcher = launcherNamed(program);
  if (!launcher || launcher.isInterpreter) return undefined;
  const at = launchedIndex(words, 0, launcher);
  const own = words.slice(0, at);
  const args = readArguments(own.slice(1), launcher.valued);
  if (launcher.verbs?.split(' ').some((verb) => args.operands.includes(verb)) === false) return undefined;

  const valueOf = (options = ''): string | undefined => args.values(...options.split(' '))[0];
  const line = valueOf(launcher.line);
  const command = line === undefined ? words.slice(at) : ['sh', '-c', [line, ...words.slice(at)].join(' ')];
  if (command.length === 0) return undefined;

  const state = program === 'command' || program === 'builtin' ? outer : forkState(outer);
  const folder = valueOf(launcher.folder);
  if (folder !== undefined) state.cwd = locate(state.cwd, folder);
  if (program === 'env') {
    if (args.has('i', 'ignore-environment')) Object.assign(state, { variables: {}, exported: [], inheritsEnv: false });
    for (const name of args.values('u', 'unset')) exportVariable(state, name, undefined);
  }
  for (const [, name, value] of args.operands.map((word) => /^(\w+)=(.*)$/s.exec(word) ?? [])) {
    if (name !== undefined) exportVariable(state, name, value);
  }
  if (program !== 'xargs') return { own, commands: [command], state, input };

  // Item by item, which for files comes to the same as all at once.
  const placeholder = valueOf('I');
  const lines = (input ?? [UNKNOWN]).filter((each) => each !== '');
  const items = placeholder || args.has('0') ? lines : lines.flatMap((each) => each.trim().split(/\s+/));
  const commands = items.map((item) =>
    placeholder ? command.map((word) => word.replaceAll(placeholder, () => item)) : [...command, item],
  );
  return { own, commands, state, input: undefined };
}
