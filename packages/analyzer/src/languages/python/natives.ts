// What Python's built-ins and its standard library do. Each model writes one out as IR, in the terms that the
// evaluator knows: Node's `path` and `process.env`, and JavaScript's lists. A Path is kept as its text.
import { anyProperty, array, index, literal, member, object, operation } from '../../ir/implied.js';
import { packageMember, spread, template, unknown, type Expansion } from '../../ir/implied.js';
import type { AccessPath, Model, Receiver } from '../../ir/language.js';
import type { Call, Expr } from '../../ir/nodes.js';
import * as javascript from '../javascript/natives.js';
import { inOrder, splitArguments } from './arguments.js';
import { dottedName } from './platform.js';

/** Gives the call's result. For a function, `self` is its first argument and `args` are the others. */
type Native = (x: Expansion, self: Expr, args: Expr[], call: Call) => Expr | undefined;

const invoke = (x: Expansion, at: Expr, module: string, name: string, args: Expr[]): Expr =>
  x.call(packageMember(at, module, name), args, 'call');
const method = (x: Expansion, self: Expr, name: string, args: Expr[]): Expr =>
  x.call(member(self, name), args, 'optional');
const environment = (at: Expr): Expr => packageMember(at, 'process', 'env');
const keyword = (call: Call, name: string): Expr | undefined =>
  splitArguments(call.args)[1].find(({ key }) => key === name)?.value;

/** It does what JavaScript's method of this name does. */
const like =
  (receiver: Receiver, name: string): Native =>
  (x, _self, _args, call) => (javascript.methodModel(receiver, name)?.(x, call), x.result);
/** It does what this function of JavaScript's, or of Node's, does. */
const as =
  (module: string, name: string): Native =>
  (x, self, _args, call) =>
    invoke(x, call, module, name, call.args.length > 0 ? [self] : []);

const same: Native = (_x, self) => self;
const copied: Native = (_x, self, _args, call) => array(call, [spread(self)]);
const element: Native = (_x, self) => index(self);
const joined: Native = (x, self, args, call) => invoke(x, call, 'path', 'resolve', [self, ...args]);
const parent: Native = (_x, self) => member(self, 'parent');
const words: Native = (x, self, _args, call) => invoke(x, call, 'python:shlex', 'split', [self]);
const atHome: Native = (x, self, _args, call) =>
  method(x, self, 'replace', [
    literal(call, '~/'),
    template(call, [invoke(x, call, 'os', 'homedir', []), literal(call, '/')]),
  ]);

const get: Native = (_x, self, [key = unknown(self), fallback], call) => {
  const isNamed = key.kind === 'literal' && typeof key.value === 'string';
  const value = isNamed ? { ...member(self, String(key.value)), end: call.end } : index(self, key);
  return fallback ? operation(call, '??', [value, fallback]) : value;
};

const extend: Native = (x, self, [list], call) => {
  const items = list?.kind === 'array' ? list.items : list ? [spread(list)] : [];
  for (const item of items) x.store(self, unknown(call), item.kind === 'spread' ? index(item.value) : item);
  return undefined;
};

const update: Native = (x, self, sources) => {
  for (const source of sources) x.store(self, undefined, source);
  return undefined;
};

/** It runs the function at a position with the arguments after that. */
const runs =
  (position: number): Native =>
  (x, _self, _args, call) => {
    const [fn, ...args] = call.args.slice(position);
    return fn && x.call(fn, args, 'callback');
  };

/** It runs a function that comes with a tuple of arguments, as a thread's target does. */
const runsWith =
  (parameters: string): Native =>
  (x, _self, _args, call) => {
    const [fn, args, named] = inOrder(call, call.args, parameters).filter(
      (_, at) => parameters.split(' ')[at] !== '_',
    ) as [Expr, Expr, Expr];
    x.call(
      fn,
      [...(args.kind === 'array' ? args.items : [spread(args)]), object(call, [[undefined, named]], 'keywords')],
      'callback',
    );
    return invoke(x, call, 'python:builtins', 'object', []);
  };

/** `path.write_text(...)` is `Path.write_text(path, ...)`, which the table of writers knows. */
const onPath: Native = (x, self, args, call) => {
  const name = call.callee.kind === 'member' ? call.callee.name : '';
  const given = name === 'open' ? inOrder(call, args, 'mode') : args;
  return invoke(x, call.callee, 'python:pathlib', `Path.${name}`, [self, ...given]);
};
const moved: Native = (x, self, args, call) => {
  const [placed, named] = splitArguments(args);
  // A text's `replace` takes two arguments, and a table's `rename` names them.
  return placed.length === 1 && named.length === 0 ? onPath(x, self, args, call) : template(call, [unknown(call)]);
};

const format: Native = (x, self, args, call) => {
  const [placed, named] = splitArguments(args);
  const fill = (text: Expr, name: string, blank: string, value: Expr): Expr =>
    method(x, text, name, [literal(call, blank), value]);
  let text = self;
  for (const [position, value] of placed.entries())
    text = fill(fill(text, 'replace', '{}', value), 'replaceAll', `{${position}}`, value);
  for (const { key, value } of named) if (typeof key === 'string') text = fill(text, 'replaceAll', `{${key}}`, value);
  return text;
};

const LIST = {
  'append add put put_nowait': (x, self, [item], call) => item && extend(x, self, [array(call, [item])], call),
  'insert appendleft': like('list', 'unshift'),
  'extend update': extend,
  'pop popleft get get_nowait': like('list', 'shift'),
  'copy slice': copied,
  'sort reverse': like('list', 'reverse'),
  entries: like('list', 'entries'),
  keys: (_x, self) => array(self, [spread(unknown(self))]),
  // A generator under `contextmanager`.
  '__enter__ __aenter__': element,
} satisfies Record<string, Native>;

const DICT = {
  'get pop': get,
  setdefault: (x, self, args, call) => {
    const [key, value] = args;
    if (key && value) x.store(self, key.kind === 'literal' ? String(key.value) : key, value);
    return get(x, self, args.slice(0, 1), call);
  },
  update,
  copy: (_x, self, _args, call) => object(call, [[undefined, self]], 'map'),
  items: (_x, self, _args, call) => array(call, [index(self)]),
  keys: LIST.keys,
  values: (_x, self, _args, call) => array(call, [anyProperty(self)]),
} satisfies Record<string, Native>;

/** Texts, paths, and whatever else cannot be seen into. */
const OPAQUE = {
  'strip lstrip rstrip encode decode copy resolve absolute as_posix __enter__ __aenter__': same,
  lower: (x, self) => method(x, self, 'toLowerCase', []),
  upper: (x, self) => method(x, self, 'toUpperCase', []),
  split: (x, self, args, call) =>
    args.every(isSpace) ? words(x, self, [], call) : array(call, [spread(unknown(call))]),
  format,
  get,
  slice: copied,
  entries: LIST.entries,
  keys: LIST.keys,
  joinpath: joined,
  expanduser: atHome,
  with_name: (x, self, args, call) => joined(x, member(self, 'parent'), args, call),
  'glob rglob iterdir': (x, self, [name], call) =>
    array(call, [joined(x, self, [name ?? unknown(call)], call) ?? self]),
  'write_text write_bytes open touch mkdir unlink rmdir chmod symlink_to hardlink_to with_suffix': onPath,
  'rename replace': moved,
  'submit call_soon call_soon_threadsafe': runs(0),
  'run_in_executor call_later': runs(1),
  'apply apply_async': runsWith('func args kwds'),
} satisfies Record<string, Native>;

const isSpace = (arg: Expr): boolean => arg.kind === 'literal' && arg.value === ' ';

const ANY = {
  // A comprehension is written as a `map` with its element in the place of the function. A pool's takes both.
  map: (x, _self, [first, list], call) => {
    if (call.form === 'element') return first && array(call, [first]);
    return array(call, [first ? x.call(first, [list ? index(list) : unknown(call)], 'callback') : unknown(call)]);
  },
} satisfies Record<string, Native>;

/** It starts the program that its arguments spell, from a position on. */
const starts =
  (position: number, isList: boolean): Native =>
  (x, _self, _args, call) => {
    const [placed, named] = splitArguments(call.args);
    const given = placed.slice(position);
    const name = call.callee.kind === 'member' ? call.callee.name : '';
    const env = /^(?:exec|spawn)\w*e$|^posix/.test(name) ? given.splice(isList ? 1 : -1, 1) : [];
    const options = object(call, [
      ...named.map(({ key, value }) => [key, value] as const),
      ...env.map((value) => ['env', value] as const),
    ]);
    return invoke(x, call.callee, 'python:subprocess', 'Popen', [(isList && given[0]) || array(call, given), options]);
  };

const dict: Native = (_x, _self, _args, call) =>
  object(
    call,
    call.args.map((source) => [undefined, source]),
    'map',
  );

const field: Native = (x, _self, _args, call) => {
  const factory = keyword(call, 'default_factory');
  return factory
    ? x.call(factory, [], 'callback')
    : (keyword(call, 'default') ?? inOrder(call, call.args, 'default')[0]);
};

/** `fileinput` writes only when it is told to edit in place. */
const editsInPlace: Native = (x, _self, _args, call) => {
  const [files, inplace] = inOrder(call, call.args, 'files inplace') as [Expr, Expr];
  if (inplace.kind !== 'literal' || inplace.value) {
    for (const file of files.kind === 'array' ? files.items : [files])
      invoke(x, call.callee, 'python:builtins', 'open', [file, literal(call, 'w')]);
  }
  return invoke(x, call, 'python:builtins', 'object', []);
};

const FUNCTIONS = {
  'os.fspath os.fsdecode os.path.abspath os.path.realpath os.path.normpath textwrap.dedent inspect.cleandoc': same,
  'asyncio.run asyncio.create_task asyncio.ensure_future asyncio.wait_for contextlib.closing copy.copy copy.deepcopy':
    same,
  'typing.cast': (_x, _self, [value]) => value,
  'str repr': as('', 'String'),
  'int float': as('', 'Number'),
  bool: as('', 'Boolean'),
  'json.dumps': as('', 'JSON.stringify'),
  'list tuple set collections.deque queue.Queue queue.SimpleQueue asyncio.Queue': (x, self, args, call) =>
    call.args.length > 0 ? copied(x, self, args, call) : array(call, []),
  'dict collections.OrderedDict': dict,
  'types.SimpleNamespace argparse.Namespace': (_x, self, _args, call) => object(call, [[undefined, self]]),
  'collections.defaultdict': (x, self, _args, call) =>
    object(call, [[unknown(call), x.call(self, [], 'callback')]], 'map'),
  'dataclasses.field': field,
  'next anext random.choice': element,
  'asyncio.gather': (_x, _self, _args, call) => array(call, call.args),
  'itertools.chain': (_x, _self, _args, call) => array(call, call.args.map(spread)),
  getattr: get,
  setattr: (x, self, [key, value]) => {
    if (key && value) x.store(self, key, value);
    return undefined;
  },

  'pathlib.Path pathlib.PurePath pathlib.PosixPath os.path.join': (x, _self, _args, call) =>
    joined(x, literal(call, '.'), call.args, call),
  'os.path.dirname': parent,
  'os.path.basename': as('path', 'basename'),
  'os.path.expanduser': atHome,
  'os.getcwd pathlib.Path.cwd': (x, _self, _args, call) => invoke(x, call, 'process', 'cwd', []),
  'pathlib.Path.home': (x, _self, _args, call) => invoke(x, call, 'os', 'homedir', []),
  'glob.glob glob.iglob': (_x, self, _args, call) => array(call, [self, spread(unknown(call))]),
  'os.walk': (_x, self, _args, call) => array(call, [array(call, [self, unknown(call), unknown(call)])]),
  'os.scandir': (x, self, _args, call) =>
    array(call, [object(call, [['path', invoke(x, call, 'path', 'resolve', [self, unknown(call)])]])]),
  'tempfile.gettempdir tempfile.mkdtemp tempfile.mkstemp tempfile.TemporaryDirectory tempfile.NamedTemporaryFile': (
    x,
    _self,
    _args,
    call,
  ) => invoke(x, call, 'os', 'tmpdir', []),
  'fileinput.input fileinput.FileInput': editsInPlace,
  'logging.basicConfig': (x, _self, _args, call) => {
    const file = keyword(call, 'filename');
    return file && invoke(x, call.callee, 'python:logging', 'FileHandler', [file]);
  },
  'os.getenv': (x, _self, _args, call) => get(x, environment(call), inOrder(call, call.args, 'key default'), call),

  'shutil.which': same,
  'shlex.quote': (_x, self, _args, call) => template(call, [literal(call, "'"), self, literal(call, "'")]),
  'shlex.join subprocess.list2cmdline': (x, self, _args, call) => method(x, self, 'join', [literal(call, ' ')]),
  'asyncio.create_subprocess_exec asyncio.subprocess.create_subprocess_exec': starts(0, false),
  'os.execl os.execle os.execlp os.execlpe': starts(1, false),
  'os.execv os.execve os.execvp os.execvpe os.posix_spawn os.posix_spawnp': starts(1, true),
  'os.spawnl os.spawnle os.spawnlp os.spawnlpe': starts(2, false),
  'os.spawnv os.spawnve os.spawnvp os.spawnvpe': starts(2, true),
  'runpy.run_path': (x, self, _args, call) =>
    invoke(x, call.callee, 'python:subprocess', 'Popen', [array(call, [literal(call, 'python3'), self])]),

  'asyncio.to_thread atexit.register': runs(0),
  'threading.Thread multiprocessing.Process': runsWith('_ target _ args kwargs'),
  'threading.Timer': runsWith('_ function args kwargs'),
  // What a subclass inherits.
  'threading.Thread().start multiprocessing.Process().start': (x, _self, _args, { callee }) =>
    callee.kind === 'member' ? method(x, callee.object, 'run', []) : undefined,
} satisfies Record<string, Native>;

function table(natives: Record<string, Native>, split: (call: Call) => Expr[]): Map<string, Model> {
  const entries = Object.entries(natives).flatMap(([names, native]) => {
    const model: Model = (x, call) => {
      const [self = literal(call, undefined), ...args] = split(call);
      x.result = native(x, self.kind === 'spread' ? index(self.value) : self, args, call);
    };
    return names.split(' ').map((name) => [name, model] as const);
  });
  return new Map(entries);
}

const onReceiver = ({ callee, args }: Call): Expr[] => [callee.kind === 'member' ? callee.object : callee, ...args];
const FUNCTION_MODELS = table(FUNCTIONS, ({ args }) => args);
const ENVIRON_MODELS = table(DICT, (call) => [environment(call.callee), ...call.args]);
const OPAQUE_MODELS = table(OPAQUE, onReceiver);
const METHOD_MODELS: Partial<Record<Receiver, Map<string, Model>>> = {
  any: table(ANY, onReceiver),
  list: table(LIST, onReceiver),
  map: table(DICT, onReceiver),
  opaque: OPAQUE_MODELS,
  package: OPAQUE_MODELS,
};

export const methodModel = (receiver: Receiver, name: string): Model | undefined => METHOD_MODELS[receiver]?.get(name);

export function functionModel(callee: AccessPath): Model | undefined {
  const name = dottedName(callee);
  if (name === undefined) return callee.module === '' ? javascript.functionModel(callee) : undefined;
  return name.startsWith('os.environ.') ? ENVIRON_MODELS.get(name.slice(11)) : FUNCTION_MODELS.get(name);
}
