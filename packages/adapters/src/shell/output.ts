import os from 'node:os';
import path from 'node:path';
import { readArguments } from './arguments.js';
import { entriesOf, isFolder, readScript } from '../files.js';
import { locate, UNKNOWN, type Output } from './state.js';

/** What a program prints, for the few whose output goes on to name files or to be run. */
export function outputOf(program: string, words: string[], input: Output, cwd: string): Output {
  const args = readArguments(words, program === 'mktemp' ? 'p' : '');
  const { operands } = args;
  switch (program) {
    case 'echo':
      return args.rest.join(' ').split('\n');
    case 'printf':
      return operands[0]?.includes('%') ? operands.slice(1) : operands[0]?.split(/\\n|\n/);
    case 'cat':
      if (operands.length === 0) return input;
      return operands.flatMap((file) => readScript(locate(cwd, file))?.split('\n') ?? UNKNOWN);
    case 'ls':
      return (operands.length > 0 ? operands : ['.']).flatMap((file) =>
        isFolder(locate(cwd, file)) && !args.has('d') ? entriesOf(locate(cwd, file)).map(({ name }) => name) : file,
      );
    case 'grep':
      if (args.has('l')) return operands.slice(1);
      return operands.length === 1 ? input?.filter((line) => matches(line, operands[0]) !== args.has('v')) : undefined;
    case 'sort':
    case 'uniq':
    case 'head':
    case 'tail':
    case 'tee':
      return input;
    case 'pwd':
      return [cwd];
    case 'realpath':
    case 'readlink':
      return operands.map((file) => locate(cwd, file));
    case 'dirname':
      return operands.map((file) => (file === UNKNOWN ? file : path.dirname(file)));
    case 'basename':
      return operands.slice(0, 1).map((file) => path.basename(file, operands[1]));
    case 'mktemp':
      return [path.join(args.values('p')[0] ?? os.tmpdir(), `tmp.${UNKNOWN}`)];
    default:
      return undefined;
  }
}

function matches(line: string, pattern = ''): boolean {
  try {
    return new RegExp(pattern, 'i').test(line);
  } catch {
    return true;
  }
}
