import os from 'node:os';
import path from 'node:path';
import { readArguments } from './arguments.js';
import { locate, UNKNOWN, type Output, type Place } from './state.js';
import { textMatcher } from './words.js';

/** What a program prints, for the few whose output goes on to name files or to be run. */
export function outputOf(program: string, words: string[], input: Output, place: Place): Output {
  const { cwd, disk } = place;
  const args = readArguments(words, program === 'mktemp' ? 'p' : '');
  const { operands } = args;
  switch (program) {
    case 'echo':
      return args.rest.join(' ').split('\n');
    case 'printf':
      return operands[0]?.includes('%') ? operands.slice(1) : operands[0]?.split(/\\n|\n/);
    case 'cat':
      if (operands.length === 0) return input;
      return operands.flatMap((file) => disk?.readScript(locate(cwd, file))?.split('\n') ?? UNKNOWN);
    case 'ls':
      if (!disk) return undefined;
      return (operands.length > 0 ? operands : ['.']).flatMap((file) =>
        disk.isFolder(locate(cwd, file)) && !args.has('d') ? disk.namesIn(locate(cwd, file)) : file,
      );
    case 'grep':
    case 'rg':
      return grep(program, words, input, place);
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
      return [path.join(args.values('p')[0] ?? (disk ? os.tmpdir() : '/tmp'), `tmp.${UNKNOWN}`)];
    default:
      return undefined;
  }
}

/** The lines of its input that match, or with -l the files that do. */
function grep(program: string, words: string[], input: Output, { cwd, disk }: Place): Output {
  const args = readArguments(words, 'e include g glob');
  const places = [...args.operands];
  const pattern = looseRegExp(args.has('e') ? args.values('e').join('|') : (places.shift() ?? ''));
  if (!args.has('l', 'files-with-matches')) {
    return places.length > 0
      ? undefined
      : input?.filter((line) => line === UNKNOWN || pattern.test(line) !== args.has('v'));
  }
  if (!disk) return undefined;
  const included = args.values('include', 'g', 'glob').map((glob) => textMatcher(glob));
  const searchesFolders = program === 'rg' || args.has('r', 'R', 'recursive');
  return (places.length > 0 ? places : ['.'])
    .flatMap((place) => {
      const inside = searchesFolders ? [...disk.descendants(locate(cwd, place))] : [];
      return [place, ...inside.map((file) => `${place}/${file}`)];
    })
    .filter((file) => included.length === 0 || included.some((matches) => matches(path.basename(file))))
    .filter((file) => pattern.test(disk.readScript(locate(cwd, file)) ?? ''));
}

/** Errs towards a match. */
function looseRegExp(pattern: string): RegExp {
  try {
    return new RegExp(pattern.replaceAll('\\|', '|'), 'im');
  } catch {
    return /./;
  }
}
