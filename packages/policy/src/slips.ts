// Config values of the right type that can match nothing, and so would guard nothing.
import path from 'node:path';
import { DEFAULTS, type Config } from './config.js';

interface Slip {
  pattern: RegExp;
  cause: string;
  /** What takes the place of each match. A slip without one says in its cause what to do. */
  replacement?: string;
}

const WRAPPING: Slip[] = [
  { pattern: /^\s+|(?<!\\)\s+$/g, cause: 'starts or ends with white space', replacement: '' },
  { pattern: /[\u200B\u2060\uFEFF]/g, cause: 'holds an invisible character', replacement: '' },
  { pattern: /^['"`‘“]([^'"`]*)['"`’”]$/g, cause: 'has quotes of its own', replacement: '$1' },
];
const CONTROL: Slip = {
  pattern: /\p{Cc}/gu,
  cause: 'holds a control character, which is what JSON makes of "\\t" or "\\n". Separate folders with "/"',
};
const BACKSLASH = 'separates folders with a backslash';
/** Before other characters it is an escape. */
const GLOB_BACKSLASH: Slip = { pattern: /\\+(?=[\p{L}\p{N}_*]|$)/gu, cause: BACKSLASH, replacement: '/' };
const ON_WINDOWS = path.sep === '\\';
const VARIABLE_IN_PATH: Slip = {
  pattern: /\$\{\w+\}|^\$[A-Z_]+(?=[\\/]|$)|%[A-Z_]+%/g,
  cause: 'holds a variable, which is not expanded. Write the path itself',
};

const GLOB: Slip[] = [
  ...WRAPPING,
  CONTROL,
  VARIABLE_IN_PATH,
  { pattern: /^!?(?:~[\\/]|file:\/\/)/g, cause: 'is an absolute path. Write a relative one' },
  { pattern: /^!?\^/g, cause: 'is a regular expression. Write a glob, such as "notes/*.md"' },
  { pattern: /^[^{]*\.\w+ ?[,;] ?\S+\.\w+$/g, cause: 'is a list in one string. Give each item its own string' },
];

/** It is matched against a relative path, and never looked up. */
const FILE_PATTERN: Slip[] = [
  ...GLOB,
  { pattern: /^!?[a-z]:[\\/]/gi, cause: 'is an absolute path. Write a relative one' },
  GLOB_BACKSLASH,
  { pattern: /^!\s+/g, cause: 'has a space after "!"', replacement: '!' },
  { pattern: /\/(?:\.?\/)+/g, cause: 'has an empty step', replacement: '/' },
  { pattern: /(?<=\.[cm]?[jt]sx?)#.*/g, cause: 'names a symbol, but this key takes files', replacement: '' },
];

const CANONICAL: Slip[] = [
  ...FILE_PATTERN,
  { pattern: /(?:^!?|\/)\.\.(?:\/|$)/g, cause: 'has a ".." step. Set "memory.root" to a folder that holds the file' },
  { pattern: /^\.$/g, cause: 'names no file', replacement: '/' },
  {
    pattern: /(?<!\\)(?:\{.*,.*\}|\(.*\|.*\))(?=[./]|$)/g,
    cause: 'has alternatives, which .gitignore patterns lack. Give each its own pattern',
  },
];

const NAME: Slip[] = [
  ...WRAPPING,
  { pattern: /^(?:(?:await|new|async|function|class) +)+/g, cause: 'has a keyword before the name', replacement: '' },
  { pattern: /\s*(?:<.*>)?\([^()]*\);?/g, cause: 'is a call, not a name', replacement: '' },
  { pattern: /(?<=\w)(?:\?\.|::|->|#)/g, cause: 'does not join its parts with a dot', replacement: '.' },
  { pattern: /^\.+|\.+$|\.(?=\.)/g, cause: 'has a stray dot', replacement: '' },
  { pattern: /[\uFF01-\uFF5E]/g, cause: 'has full-width characters. Type it in ASCII' },
  { pattern: /[*?]/g, cause: 'has a wildcard in a name. List each name' },
  { pattern: /[\s,;|()[\]{}<>\\]/g, cause: 'is not one name. Write "name" or "Class.method", one to an entry' },
];

const BARE_NAME: Slip[] = [
  {
    pattern: /\/|\.(?:[cm]?[jt]s|py)$/g,
    cause: 'is a file or a package. Add "#name" for its function, or use "command" for a program',
  },
  ...NAME,
];

const SPACED_HASH: Slip = { pattern: / +# *|# +/g, cause: 'has a space beside "#"', replacement: '#' };

const COLON: Slip = { pattern: /(?<=\.[cm]?[jt]sx?):+(?=\D)/g, cause: 'has no "#" before the name', replacement: '#' };

/** Windows finds a file by a path with backslashes. */
const SOURCE: Slip[] = ON_WINDOWS ? GLOB : [...GLOB, GLOB_BACKSLASH];

const FOLDER: Slip[] = [
  ...WRAPPING,
  CONTROL,
  VARIABLE_IN_PATH,
  ...(ON_WINDOWS ? [] : [{ pattern: /\\+/g, cause: BACKSLASH, replacement: '/' }]),
  { pattern: /[*?]/g, cause: 'has a wildcard. Name one folder' },
];

const COMMAND: Slip[] = [
  { pattern: /^\s+$|^\s*\S*[\\/]\s*$/g, cause: 'names no program. Write its file name' },
  { pattern: /["'`]/g, cause: 'has quotes of its own', replacement: '' },
  { pattern: /\(\)$|(?<=\.\w+)#\w+$/g, cause: 'names a function. Name the program, or use "call"' },
  { pattern: /[*?][^\s\\/]*(?=\s|$)/g, cause: 'has a wildcard. Give each program its own entry' },
  { pattern: /\s(?:<.*>|\{.*\}|\.{3}|…)(?=\s|$)/g, cause: 'has a placeholder', replacement: '' },
  { pattern: /,\s|\s(?:&&|\|\|?)\s/g, cause: 'is more than one program. Give each its own entry' },
];

const VARIABLE: Slip[] = [
  ...WRAPPING,
  { pattern: /^(?:process\.env\.|\$env:|\$\{?|%)([\w*?]+)[}%]?$/g, cause: 'is more than a name', replacement: '$1' },
  { pattern: /=.*/gs, cause: 'has a value after the name', replacement: '' },
  { pattern: /[\s,;|{}[\]^]/g, cause: "is not one variable's name. Write one name to a string" },
];

const KEY: Slip[] = [...WRAPPING, { pattern: /\s*[:=]\s*\d*$/g, cause: 'is more than a name', replacement: '' }];

/** One sentence or two for each value that can match nothing. `root` is the config's folder. */
export function findSlips(config: Config, root: string): string[] {
  const { depth, memory, context, spawners } = config;
  const writers = memory.writers.map((writer) => (typeof writer === 'string' ? writer : writer.call));
  // The defaults are sound, and checking them would cost every guarded process a few milliseconds.
  const given = (values: string[], defaults: string[]) =>
    JSON.stringify(values) === JSON.stringify(defaults) ? [] : values;
  const single = (key: string, value: string, fallback: string, slips: Slip[]): string[] =>
    value === fallback ? [] : report(key, value, slipIn(value, slips));
  const each = (key: string, values: string[], check: (value: string) => string | undefined): string[] =>
    values.flatMap((value, index) => report(`${key}[${index}]`, value, check(value)));
  const patterns = (key: string, values: string[], slips: Slip[]): string[] => [
    ...each(key, values, (value) => slipIn(value, slips) ?? spellsRoot(value, root)),
    ...(values.length > 0 && values.every((value) => value.startsWith('!'))
      ? [`"${key}" has only exceptions, and a list replaces its default. Add the patterns that they except from`]
      : []),
  ];

  return [
    ...patterns('orchestrator', given(config.orchestrator, DEFAULTS.orchestrator), FILE_PATTERN),
    ...patterns('ignore', config.ignore, FILE_PATTERN),
    ...patterns('memory.canonical', given(memory.canonical, DEFAULTS.memory.canonical), CANONICAL),
    ...each('memory.canonical', memory.canonical, (value) => underTemp(value, memory.temp)),
    ...memory.also.flatMap((other, index) => [
      ...report(`memory.also[${index}].root`, other.root, slipIn(other.root, FOLDER)),
      ...patterns(`memory.also[${index}].canonical`, other.canonical, CANONICAL),
    ]),
    ...each('subagents', config.subagents, (value) => slipInSymbol(value, SOURCE)),
    ...each('guards', config.guards, (value) => slipInSymbol(value, SOURCE)),
    ...each('memory.paths', memory.paths, (value) => slipInSymbol(value, SOURCE)),
    ...each('memory.writers', writers, (value) => slipInSymbol(value, SOURCE)),
    ...each('notSpawners', config.notSpawners, (value) => slipInSymbol(value, BARE_NAME)),
    ...each('context.allowEnv', context.allowEnv, (value) => slipIn(value, VARIABLE)),
    ...single('memory.root', memory.root, DEFAULTS.memory.root, FOLDER),
    ...single('memory.temp', memory.temp, DEFAULTS.memory.temp, FOLDER),
    ...single('depth.key', depth.key, DEFAULTS.depth.key, KEY),
    ...single('depth.env', depth.env, DEFAULTS.depth.env, VARIABLE),
    ...spawners.flatMap((spawner, index) =>
      'command' in spawner
        ? report(`spawners[${index}].command`, spawner.command, slipIn(spawner.command, COMMAND))
        : [
            ...report(`spawners[${index}].call`, spawner.call, slipInSymbol(spawner.call, BARE_NAME)),
            ...report(`spawners[${index}].when`, spawner.when ?? '', slipIn(spawner.when ?? '', NAME)),
          ],
    ),
  ];
}

function report(key: string, value: string, slip: string | undefined): string[] {
  // What follows "NAME=" may be a secret.
  const shown = JSON.stringify(value.replace(/(?<=\w=).+/s, '…'));
  return slip === undefined ? [] : [`"${key}" can match nothing: ${shown} ${slip}`];
}

/** The first slip's cause, and the value as it should be. `whole` puts a part back into its value. */
function slipIn(value: string, slips: Slip[], whole = (part: string): string => part): string | undefined {
  let mended = value;
  let first: string | undefined;
  for (const { pattern, cause, replacement } of slips) {
    if (mended.search(pattern) === -1) continue;
    if (replacement === undefined) return cause;
    first ??= cause;
    mended = mended.replace(pattern, replacement);
  }
  return first && `${first}. ${mended === '' ? 'Remove it' : `Write ${JSON.stringify(whole(mended))}`}`;
}

/** For "source#name". `otherwise` is for a value without a "#". */
function slipInSymbol(value: string, otherwise: Slip[]): string | undefined {
  // A private method's own name starts with "#".
  const at = value.search(/(?<=[^.])#/);
  if (at === -1) return slipIn(value, [COLON]) ?? slipIn(value, otherwise);
  const [source, name] = [value.slice(0, at), value.slice(at + 1)];
  if (name === '') return 'has no name after "#". Add one';
  return (
    slipIn(value, [...WRAPPING, SPACED_HASH]) ??
    slipIn(source, SOURCE, (part) => `${part}#${name}`) ??
    slipIn(name, NAME, (part) => `${source}#${part}`)
  );
}

function spellsRoot(pattern: string, root: string): string | undefined {
  // Under a root such as /app, "/app/notes" may well mean a folder "app" in it.
  const isAbsolute = root.lastIndexOf('/') > 0 && pattern.replace(/^!/, '').startsWith(`${root}/`);
  return isAbsolute ? 'is an absolute path. Write a relative one' : undefined;
}

function underTemp(pattern: string, temp: string): string | undefined {
  const folder = path.posix.join(temp, '/');
  const isUnder = pattern.includes('/') && path.posix.join('.', pattern, '/').startsWith(folder);
  return isUnder ? 'is under "memory.temp", where nothing is canonical. Move one of the two' : undefined;
}
