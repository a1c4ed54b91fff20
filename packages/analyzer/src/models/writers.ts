// The calls that create, change, move or remove a path.
import { PYTHON_WRITERS } from './python.js';
import { SHELL_FILES } from './shell.js';
import { RUNTIME } from './spawners.js';

export interface Writer {
  /** The arguments that name a path that changes. */
  paths: number[];
  /** Whether a folder at the first of them goes away with all that it holds. */
  removes?: boolean;
  /** It only makes a folder. */
  isFolder?: boolean;
  /** The argument that says whether it writes at all. */
  flags?: number;
  flagsInOptions?: boolean;
  /** The options of which any one makes it write. */
  switches?: string[];
  /** The option that names the path. */
  key?: string;
  /** The path is what its receiver was made with. */
  ofReceiver?: boolean;
}

const first: Writer = { paths: [0] };
const folder: Writer = { paths: [0], isFolder: true };
const second: Writer = { paths: [1] };
const removal: Writer = { paths: [0], removes: true };
const move: Writer = { paths: [0, 1], removes: true };

function table(groups: [string, Writer][]): Map<string, Writer> {
  const entries = groups.flatMap(([names, writer]) => names.split(' ').map((name) => [name, writer] as const));
  return new Map(entries.flatMap(([name, writer]) => [name, `${name}Sync`].map((each) => [each, writer] as const)));
}

const FS = table([
  ['writeFile appendFile truncate createWriteStream', first],
  ['mkdir ensureDir mkdirp mkdirs', folder],
  ['chmod lchmod chown lchown utimes lutimes', first],
  ['copyFile cp symlink', second],
  ['link', { paths: [0, 1] }],
  ['rm rmdir unlink', removal],
  ['rename', move],
  ['open', { paths: [0], flags: 1 }],
  ['readFile', { paths: [0], flags: 1, flagsInOptions: true }],
  ['Utf8Stream', { paths: [0], key: 'dest' }],
  // fs-extra
  ['outputFile outputJson outputJSON writeJson writeJSON ensureFile createFile', first],
  ['copy ensureLink createLink ensureSymlink createSymlink', second],
  ['remove emptyDir emptydir', removal],
  ['move', move],
]);

const DENO = table([
  ['Deno.writeFile Deno.writeTextFile Deno.create Deno.truncate Deno.chmod', first],
  ['Deno.mkdir', folder],
  ['Deno.copyFile Deno.symlink', second],
  ['Deno.remove', removal],
  ['Deno.rename', move],
  ['Deno.open', { paths: [0], flags: 1, switches: ['write', 'append'] }],
]);

/** By module, then by export. The empty name is the module itself, and the empty module holds the globals. */
export const WRITERS: Partial<Record<string, Map<string, Writer>>> = {
  fs: FS,
  'fs/promises': FS,
  'fs-extra': FS,
  'fs-extra/esm': FS,
  'graceful-fs': FS,
  [RUNTIME]: new Map([['updateMemory', first]]),
  'write-file-atomic': new Map([
    ['', first],
    ['sync', first],
  ]),
  bun: table([
    ['write', first],
    ['file().write file().writer file().delete file().unlink', { paths: [0], ofReceiver: true }],
  ]),
  zx: new Map([...FS].map(([name, writer]) => [`fs.${name}`, writer])),
  '': DENO,
  ...PYTHON_WRITERS,
  [SHELL_FILES]: new Map([['redirect', first]]),
};

export const WRITE_FLAG_CONSTANT = /O_(?:WRONLY|RDWR|CREAT|TRUNC|APPEND)$/;
