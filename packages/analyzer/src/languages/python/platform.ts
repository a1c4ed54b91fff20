// The names that Python comes with. A standard module is called "python:os", which keeps it apart from Node's.
import type { AccessPath, Language } from '../../ir/language.js';
import { RUNTIME } from '../../models/spawners.js';
import * as node from '../javascript/platform.js';

const setOf = (names: string): Set<string> => new Set(names.trim().split(/\s+/));

/** What these do is known, so a copy of one in the project is not read in its place. */
const MODELLED = setOf(`asyncio builtins collections concurrent contextlib copy dataclasses functools glob importlib io
  itertools json logging multiprocessing os pathlib queue runpy shlex shutil subagent_doctrine subprocess sys tempfile
  textwrap threading typing`);

const OTHER_MODULES = setOf(`__future__ __main__ _thread abc argparse array ast atexit base64 bdb binascii bisect bz2
  cProfile calendar cgi cmath cmd code codecs codeop colorsys compileall configparser contextvars copyreg csv ctypes
  curses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl
  filecmp fileinput fnmatch fractions ftplib gc getopt getpass gettext graphlib grp gzip hashlib heapq hmac html http
  imaplib imp inspect ipaddress keyword linecache locale lzma mailbox marshal math mimetypes mmap msvcrt netrc ntpath
  numbers operator optparse pdb pickle pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd
  py_compile pydoc quopri random re readline reprlib resource sched secrets select selectors shelve signal site smtplib
  socket socketserver sqlite3 ssl stat statistics string struct sysconfig syslog tarfile termios time timeit tkinter
  token tokenize tomllib trace traceback tracemalloc tty types unicodedata unittest urllib uuid venv warnings wave
  weakref webbrowser winreg wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`);

const BUILTINS =
  setOf(`abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile
  complex delattr dict dir divmod enumerate exit filter float format frozenset getattr hasattr hash help hex id input
  int isinstance issubclass iter len list map max memoryview min next object oct open ord pow print property quit range
  repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip __import__`);
const EXCEPTION = /^(?:\w*(?:Error|Warning|Exception|ExceptionGroup)|Stop\w*Iteration|\w+Exit|KeyboardInterrupt)$/;

/** The methods of texts, collections, files, paths, matches and loggers. */
const METHODS = setOf(`__enter__ __exit__ add append as_posix capitalize casefold center clear close copy count critical
  debug decode difference discard encode endswith error exception exists extend find flush format get group groups
  index info insert intersection is_dir is_file isalnum isalpha isdigit isoformat isspace items join keys ljust lower
  lstrip partition pop read read_bytes read_text readline readlines relative_to remove removeprefix removesuffix replace
  reverse rfind rjust rpartition rsplit rstrip seek setdefault sort split splitlines startswith stat strftime strip
  title union update upper values warning write writelines zfill includes`);

const INERT_MODULE = /^python:(?:copy|dataclasses|inspect|json|logging|os|pathlib|pickle|pprint|typing|warnings)$/;
const INERT_BUILTIN = /^(?:callable|hasattr|id|isinstance|issubclass|print|repr|type|vars|wraps|update_wrapper)$/;
const INERT_METHOD = /^(?:add|append|count|debug|discard|error|extend|index|info|insert|remove|warning)$/;

export const isModelled = (name: string): boolean => MODELLED.has(name);
export const isStandard = (name: string): boolean => MODELLED.has(name) || OTHER_MODULES.has(name);
export const isBuiltinName = (name: string): boolean => BUILTINS.has(name) || EXCEPTION.test(name);

export const specifierOf = (name: string): string =>
  name === 'subagent_doctrine' ? RUNTIME : isStandard(name) ? `python:${name}` : name;

/** The name of something standard as Python spells it, such as "os.path.join" or "open". */
export function dottedName({ module, name }: AccessPath): string | undefined {
  if (module === RUNTIME) return `subagent_doctrine.${name}`;
  return module.startsWith('python:') ? `${module.slice(7)}.${name}`.replace(/^builtins\./, '') : undefined;
}

export function memberOf(owner: AccessPath, name: string): AccessPath {
  const { module } = owner;
  if (module === 'python:os' && name === 'environ') return { module: 'process', name: 'env' };
  if (module === 'process' && owner.name === 'env' && METHODS.has(name))
    return { module: 'python:os', name: `environ.${name}` };
  // Our module has the Node runtime's functions, in snake case.
  const isOurs = module === RUNTIME && owner.name === '';
  return node.memberOf(owner, isOurs ? name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()) : name);
}

export const isBuiltin = (path: AccessPath): boolean => path.module.startsWith('python:') || node.isBuiltin(path);

export const runsNothing: Language['runsNothing'] = (callee) => {
  if (typeof callee === 'string') return INERT_METHOD.test(callee);
  if (!callee.module.startsWith('python:')) return node.runsNothing(callee);
  return INERT_MODULE.test(callee.module) || INERT_BUILTIN.test(callee.name);
};

export const methodKind: Language['methodKind'] = (name) => (METHODS.has(name) ? 'standard' : undefined);
