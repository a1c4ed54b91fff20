// How Python's standard library starts a process and changes a path.
import type { Launcher } from './processes.js';
import type { Writer } from './writers.js';

const words: Launcher = { library: 'python', form: 'words', wordsKey: 'args' };
const shell: Launcher = { library: 'python', form: 'shell' };

/** The other ways are written out as a call of `Popen`, in languages/python/natives.ts. */
export const PYTHON_LAUNCHERS: Record<string, Record<string, Launcher>> = {
  'python:subprocess': {
    run: words,
    call: words,
    check_call: words,
    check_output: words,
    Popen: words,
    getoutput: shell,
    getstatusoutput: shell,
  },
  'python:os': { system: shell, popen: shell },
  'python:asyncio': { create_subprocess_shell: shell, 'subprocess.create_subprocess_shell': shell },
  'python:pty': { spawn: words },
};

const first: Writer = { paths: [0] };
const second: Writer = { paths: [1] };
const both: Writer = { paths: [0, 1] };
const removal: Writer = { paths: [0], removes: true };
const move: Writer = { paths: [0, 1], removes: true };
const opening: Writer = { paths: [0], flags: 1 };

/** A module, its functions, what they change, and the names of their first parameters. */
const ROWS: [module: string, names: string, writer: Writer, parameters?: string][] = [
  ['builtins', 'open', opening, 'file mode'],
  ['io', 'open FileIO', opening, 'file mode'],
  ['codecs', 'open', opening, 'filename mode'],
  ['gzip', 'open GzipFile', opening, 'filename mode'],
  ['bz2', 'open', opening, 'filename mode'],
  ['lzma', 'open', opening, 'filename mode'],
  ['tarfile', 'open', opening, 'name mode'],
  ['zipfile', 'ZipFile', opening, 'file mode'],
  ['urllib', 'request.urlretrieve', second, 'url filename'],
  ['logging', 'FileHandler handlers.RotatingFileHandler handlers.TimedRotatingFileHandler', first, 'filename'],
  ['os', 'open', opening, 'path flags'],
  ['os', 'mkdir truncate chmod chown utime mkfifo', first, 'path'],
  ['os', 'makedirs', first, 'name'],
  ['os', 'remove unlink rmdir removedirs', removal, 'path'],
  ['os', 'rename renames replace', move, 'src dst'],
  ['os', 'symlink', second, 'src dst'],
  ['os', 'link', both, 'src dst'],
  ['shutil', 'copy copy2 copyfile copytree copymode copystat', second, 'src dst'],
  ['shutil', 'unpack_archive', second, 'filename extract_dir'],
  ['shutil', 'move', move, 'src dst'],
  ['shutil', 'rmtree', removal, 'path'],
  ['pathlib', 'Path.write_text Path.write_bytes Path.touch Path.mkdir Path.chmod Path.symlink_to', first],
  ['pathlib', 'Path.hardlink_to', both],
  ['pathlib', 'Path.unlink Path.rmdir', removal],
  ['pathlib', 'Path.rename Path.replace', move],
  ['pathlib', 'Path.open', opening],
];

export const PYTHON_WRITERS: Record<string, Map<string, Writer>> = { aiofiles: new Map([['open', opening]]) };

/** The parameters of the functions above that may be given their path by name. */
export const KEYWORD_PARAMETERS = new Map<string, string>();

for (const [module, names, writer, parameters] of ROWS) {
  for (const name of names.split(' ')) {
    (PYTHON_WRITERS[`python:${module}`] ??= new Map()).set(name, writer);
    if (parameters) KEYWORD_PARAMETERS.set(module === 'builtins' ? name : `${module}.${name}`, parameters);
  }
}
