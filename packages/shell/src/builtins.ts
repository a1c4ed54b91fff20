// The commands that change the shell's own state.
import path from 'node:path';
import { readArguments } from './arguments.js';
import { exportVariable, locate, UNKNOWN, type ShellState } from './state.js';

/** False if the words are some other command. Assignments among them have been made already. */
export function runBuiltin([name = '', ...args]: string[], state: ShellState): boolean {
  switch (name) {
    case 'cd':
    case 'pushd':
    case 'popd':
      changeFolder(name, args, state);
      return true;
    case 'export':
    case 'declare':
    case 'typeset':
    case 'local':
    case 'readonly':
      if (name !== 'export' && !readArguments(args).has('x')) return true;
      for (const word of readArguments(args).operands) {
        const [variable = '', ...value] = word.split('=');
        exportVariable(state, variable, value.length > 0 ? value.join('=') : (state.variables[variable] ?? UNKNOWN));
      }
      return true;
    case 'unset':
      for (const variable of readArguments(args).operands) exportVariable(state, variable, undefined);
      return true;
    case 'set':
      if (args[0] === '--') state.positionals = ['sh', ...args.slice(1)];
      return true;
    case 'shift':
      state.positionals = state.positionals.toSpliced(1, Number(args[0] ?? 1));
      return true;
    default:
      return false;
  }
}

function changeFolder(program: string, args: string[], state: ShellState): void {
  const { variables, cwd, pushed = [] } = state;
  const [named = variables.HOME ?? UNKNOWN] = readArguments(args).operands;
  const previous = program === 'popd' ? pushed.at(-1) : variables.OLDPWD;
  const target = program === 'popd' || named === '-' ? (previous ?? UNKNOWN) : locate(cwd, named);
  if (program !== 'cd') state.pushed = program === 'pushd' ? [...pushed, cwd] : pushed.slice(0, -1);
  state.cwd = target.includes(UNKNOWN) ? target : path.join(target, '.');
  variables.OLDPWD = cwd;
}
