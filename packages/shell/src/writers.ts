import path from 'node:path';
import { readArguments, type Arguments } from './arguments.js';
import type { Disk } from './disk.js';
import { effectsOfCode } from './inline-code.js';
import type { Syntax } from './snippet.js';
import { UNKNOWN, type Output, type Reach, type Write } from './state.js';

export interface Surroundings {
  input: Output;
  disk: Disk | undefined;
  home: string;
  locate: (file: string) => string;
  isFolder: (file: string) => boolean;
  /** The text of a file that the command itself has written. */
  madeText: (file: string) => string | undefined;
  /** Follows a shell script that the program runs. */
  follow: (script: string) => void;
}

type Writer = (args: string[], surroundings: Surroundings) => Write[];

const each = (reach: Reach, files: string[]): Write[] => files.map((file) => ({ file, reach }));
const contents = (files: string[]): Write[] => each('content', files);
/** For a program that chooses the names of its files. */
const somethingIn = (folders: string[]): Write[] => contents(folders.map((folder) => `${folder}/${UNKNOWN}`));

function writer(valued: string, writes: (args: Arguments, surroundings: Surroundings) => Write[]): Writer {
  return (args, surroundings) => writes(readArguments(args, valued), surroundings);
}

const everyOperand = (valued = '') => writer(valued, ({ operands }) => contents(operands));
const outputOption = (valued: string) => writer(valued, (args) => contents(args.values(...valued.split(' '))));
const operandsIf = (...flags: string[]) => writer('', (args) => (args.has(...flags) ? contents(args.operands) : []));

/** Where each source of a copy, move or link lands. */
function transfers(args: Arguments, { isFolder }: Surroundings): { from: string; to: string }[] {
  const sources = [...args.operands];
  const [folder] = args.values('t', 'target-directory');
  const target = folder ?? (sources.length > 1 ? sources.pop() : undefined) ?? '.';
  const goesInside = folder !== undefined || sources.length > 1 || /(?:^\.\.?|\/)$/.test(target) || isFolder(target);
  const keepsName = goesInside && !args.has('T', 'no-target-directory');
  return sources.map((from) => ({ from, to: keepsName ? `${target}/${path.basename(from)}` : target }));
}

function landed({ from, to }: { from: string; to: string }, { locate, disk }: Surroundings): Write[] {
  return contents([to, ...Array.from(disk?.descendants(locate(from)) ?? [], (inner) => `${to}/${inner}`)]);
}

const TRANSFER_OPTIONS = 't target-directory S suffix';

const copy = writer(`${TRANSFER_OPTIONS} m mode o owner g group`, (args, surroundings) => [
  ...transfers(args, surroundings).flatMap((transfer) => landed(transfer, surroundings)),
  ...(args.has('l', 'link', 's', 'symbolic-link') ? link(args, surroundings) : []),
]);

const makeFolders = writer('m mode o owner g group', ({ operands }, { isFolder }) =>
  contents(operands.filter((folder) => !isFolder(folder))),
);

const install: Writer = (words, surroundings) =>
  (readArguments(words, 'm o g t').has('d', 'directory') ? makeFolders : copy)(words, surroundings);

const mktemp = writer('p suffix', (args) => {
  if (args.has('u', 'dry-run', 't', 'tmpdir')) return [];
  return args.has('p') ? somethingIn(args.values('p')) : contents(args.operands);
});

const move = writer(TRANSFER_OPTIONS, (args, surroundings) =>
  transfers(args, surroundings).flatMap((transfer) => [
    ...each('tree', [transfer.from]),
    ...landed(transfer, surroundings),
  ]),
);

/** A link to memory counts too, since the same command could go on to write through it. */
function link(args: Arguments, surroundings: Surroundings): Write[] {
  return transfers(args, surroundings).flatMap(({ from, to }) => {
    const isRelativeToLink = args.has('s', 'symbolic') && !args.has('r', 'relative') && !path.isAbsolute(from);
    return [...each('name', [to]), ...contents([isRelativeToLink ? `${path.dirname(to)}/${from}` : from])];
  });
}

const rsync = writer('e rsh exclude include f filter', (args, surroundings) => {
  if (args.has('n', 'dry-run') || args.operands.length < 2) return [];
  const operands = args.operands.map((file) => file.replace(/\/$/, '/.'));
  return transfers({ ...args, operands, values: () => [] }, surroundings).flatMap((transfer) => [
    ...landed(transfer, surroundings),
    ...each('tree', args.has('delete') ? [transfer.to] : []),
    ...each('tree', args.has('remove-source-files') ? [transfer.from] : []),
  ]);
});

const changeMetadata: Writer = (words) => {
  // The mode or owner stays among the files: in `chmod -w file` it is not an operand at all.
  const args = readArguments(words, 'reference');
  return [...contents(args.operands), ...each('tree', args.has('R', 'recursive') ? args.operands : [])];
};

const sed = writer('e expression f file l', (args) => {
  const files = [...args.operands];
  const scripts = args.has('e', 'expression', 'f', 'file') ? args.values('e', 'expression') : files.splice(0, 1);
  const saved = scripts.flatMap((script) => /(?:^|[;{/\d$]|\/[gip]+)\s*w\s+(.+)$/m.exec(script)?.[1] ?? []);
  return contents([...saved, ...(args.has('i', 'in-place') ? files : [])]);
});

const awk = writer('i include v F f', (args) =>
  contents([
    ...effectsOfCode(args.operands[0] ?? '', 'awk').files,
    ...(args.values('i', 'include').includes('inplace') ? args.operands : []),
  ]),
);

function interpreter(syntax: Syntax, codeOptions: string): Writer {
  return writer(codeOptions, (args, { input, home, madeText, follow }) => {
    const inline = args.values(...codeOptions.split(' '));
    const [file = '-'] = args.operands;
    // An operand that is no file may be code, as after `node -p` or `deno eval`.
    const code = (inline.length > 0 ? inline : file === '-' ? (input ?? []) : [madeText(file) ?? file]).join('\n');
    const { files, scripts } = effectsOfCode(code, syntax);
    scripts.forEach(follow);
    return contents(files.map((written) => written.replace(/^~(?=\/)/, () => home)));
  });
}

/** Perl and Ruby run code too, and with -i they rewrite their operands. */
const streamEditor: Writer = (words, surroundings) => [
  ...interpreter('perl', 'e E')(words, surroundings),
  ...(words.some((word) => /^-[0-9alnpsw]*i/.test(word)) ? everyOperand('e E')(words, surroundings) : []),
];

function patchedFiles(patches: string[], { input, locate, disk }: Surroundings): string[] {
  const lines =
    patches.length > 0 ? patches.flatMap((file) => disk?.readScript(locate(file))?.split('\n') ?? []) : input;
  return (lines ?? []).flatMap((line) => /^(?:\+\+\+|---) (?:[ab]\/)?([^\t]+)/.exec(line)?.[1] ?? []);
}

const patch = writer('i input o output p strip', (args, surroundings) => {
  if (args.has('dry-run')) return [];
  const [named] = [...args.values('o', 'output'), ...args.operands];
  return contents(named === undefined ? patchedFiles(args.values('i', 'input'), surroundings) : [named]);
});

const compress = writer('S suffix', (args) =>
  args.has('c', 'stdout', 'k', 'keep', 'l', 'list', 't', 'test') ? [] : each('name', args.operands),
);

const decompress = writer('S suffix', (args) =>
  args.has('c', 'stdout', 'l', 'list', 't', 'test')
    ? []
    : contents(args.operands.map((file) => file.replace(/\.\w+$/, ''))),
);

const zip = writer('x i', (args) => [
  ...contents(args.operands.slice(0, 1)),
  ...each('tree', args.has('m', 'move') ? args.operands.slice(1) : []),
]);

const unzip = writer('d x P', (args) => {
  if (args.has('l', 'p', 'c', 't', 'v', 'Z')) return [];
  const [folder = '.'] = args.values('d');
  return [...somethingIn([folder]), ...contents(args.operands.slice(1).map((member) => `${folder}/${member}`))];
});

const wget = writer('O output-document P directory-prefix', (args) => [
  ...contents(args.values('O', 'output-document')),
  ...somethingIn(args.values('P', 'directory-prefix')),
]);

const tar: Writer = ([first = '', ...rest]) => {
  const args = readArguments([first.replace(/^(?!-)/, '-'), ...rest], 'f file C directory exclude');
  const [folder = '.'] = args.values('C', 'directory');
  const members = args.operands.map((member) => `${folder}/${member}`);
  if (args.has('x', 'extract'))
    return args.has('O', 'to-stdout') ? [] : [...somethingIn([folder]), ...each('tree', members)];
  if (args.has('t', 'list', 'd', 'diff')) return [];
  return [...contents(args.values('f', 'file')), ...each('tree', args.has('remove-files') ? members : [])];
};

const git: Writer = (words, surroundings) => {
  const global = readArguments(words, 'C c git-dir work-tree');
  const [verb = '', ...rest] = global.rest;
  const folders = readArguments(words.slice(0, words.length - global.rest.length), 'C c').values('C');
  const under = (file: string): string => [...folders, file].reduce((a, b) => (path.isAbsolute(b) ? b : `${a}/${b}`));
  return gitWrites(verb, rest, surroundings).map(({ file, reach }) => ({ file: under(file), reach }));
};

function gitWrites(verb: string, words: string[], surroundings: Surroundings): Write[] {
  const args = readArguments(words, 'b B e exclude m message s source output');
  const { operands } = args;
  const namedOrAll = (files: string[]) => each('tree', files.length > 0 ? files : ['.']);
  if (args.has('n', 'dry-run', 'cached', 'check', 'stat')) return [];
  switch (verb) {
    case 'mv':
      return move(words, surroundings);
    case 'rm':
      return each('tree', operands);
    case 'checkout':
      if (args.has('f', 'force')) return namedOrAll([]);
      if (args.has('b', 'B')) return [];
      // A word that is not a file names a branch. With no disk to ask, a file has a dot or follows `--`.
      return each(
        'tree',
        surroundings.disk || words.includes('--') ? operands : operands.filter((word) => word.includes('.')),
      );
    case 'restore':
      return args.has('S', 'staged') && !args.has('W', 'worktree') ? [] : each('tree', operands);
    case 'reset':
      return args.has('hard') ? namedOrAll([]) : [];
    case 'clean':
      return namedOrAll(operands);
    case 'stash':
      if (['list', 'show', 'create', 'drop'].includes(operands[0] ?? '')) return [];
      return namedOrAll(operands[0] === 'push' ? operands.slice(1) : []);
    case 'clone':
      return somethingIn(operands.length > 1 ? operands.slice(-1) : []);
    case 'apply':
      return contents(patchedFiles(operands, surroundings));
    default:
      return contents(args.values('output'));
  }
}

const WRITERS: Record<string, Writer> = {
  'tee sponge shred ed ex vi vim nvim nano emacs dos2unix unix2dos fallocate': everyOperand(),
  touch: everyOperand('r reference d date t'),
  truncate: everyOperand('r reference s size'),
  'rm rimraf trash': writer('', ({ operands }) => each('tree', operands)),
  'unlink rmdir': writer('', ({ operands }) => each('name', operands)),
  'mkdir mkfifo': makeFolders,
  mktemp,
  'cp scp': copy,
  install,
  mv: move,
  'ln link': writer(TRANSFER_OPTIONS, link),
  rsync,
  'chmod chown chgrp chattr setfacl': changeMetadata,
  'sed gsed': sed,
  'awk gawk mawk': awk,
  'perl ruby': streamEditor,
  'python pypy py': interpreter('python', 'c'),
  'node nodejs bun tsx': interpreter('javascript', 'e eval print'),
  deno: (args, surroundings) => interpreter('javascript', 'e')(args.slice(1), surroundings),
  php: interpreter('php', 'r'),
  dd: (args) => contents(args.flatMap((arg) => /^of=(.+)/s.exec(arg)?.[1] ?? [])),
  'sort curl iconv pandoc shuf': outputOption('o output'),
  wget,
  split: writer('a b C l n t', ({ operands }) => contents(operands.slice(1))),
  uniq: writer('f s w', ({ operands }) => contents(operands.slice(1))),
  yq: operandsIf('i', 'inplace', 'in-place'),
  prettier: operandsIf('w', 'write'),
  'gzip bzip xz': compress,
  'gunzip bunzip unxz': decompress,
  zip,
  unzip,
  patch,
  tar,
  git,
};

const BY_PROGRAM = new Map(
  Object.entries(WRITERS).flatMap(([names, writes]) => names.split(' ').map((name) => [name, writes] as const)),
);

/** What a known program changes, relative to its working directory. `python3.11` is looked up as `python`. */
export function writesOf(program: string, args: string[], surroundings: Surroundings): Write[] {
  return BY_PROGRAM.get(program.replace(/[\d.]+$/, ''))?.(args, surroundings) ?? [];
}
