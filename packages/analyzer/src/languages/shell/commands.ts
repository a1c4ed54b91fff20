// A simple command: an assignment, a built-in, a function's call, or a process.
import { programIndex, programName } from '@subagent-doctrine/policy';
import type * as Sh from 'unbash';
import { SourceError } from '../../ir/builder.js';
import { member, packageMember } from '../../ir/implied.js';
import type { Binding, Expr, Span } from '../../ir/nodes.js';
import { SHELL_COMMAND, SHELL_FILES } from '../../models/shell.js';
import type { Builder, Outcome } from './builder.js';
import { buildTestWords } from './conditions.js';
import { buildText, buildWords, currentFolder } from './words.js';

interface Given {
  at: Span;
  args: readonly Sh.CommandArgument[];
  /** The arguments that are no options. */
  operands: Sh.Word[];
  input: Expr | undefined;
}

type Builtin = (b: Builder, given: Given) => Partial<Outcome> | undefined;

const INTERPRETER = /^(?:python[\d.]*|node|(?:ba|da|k|z)?sh)$/;

const OWN_ARGUMENT = /^"?\$(?:[@1]|\{[@1](?::?-.*)?\})"?$/;

const first = (b: Builder, { at, operands: [word] }: Given): Expr => (word ? buildText(b, word) : b.unknown(at));

const declare =
  (keyword: string): Builtin =>
  (b, { at, args }) => {
    const has = (option: string): boolean => args.some(({ text }) => text.startsWith('-') && text.includes(option));
    const isLocal = /^(?:local|declare|typeset)$/.test(keyword) && b.at.fn.parent !== undefined && !has('g');
    for (const arg of args.filter(({ text }) => !text.startsWith('-'))) {
      const name = arg.type === 'Word' ? arg.value : arg.name;
      const value = arg.type === 'Word' ? undefined : assignedValue(b, arg);
      if (isLocal) b.declare(name, b.at.varScope);
      if (value) b.set(name, value, at.end);
      if (keyword === 'export' || has('x')) b.exported.add(name);
    }
    return undefined;
  };

const leave: Builtin = (b) => void (b.at.isReachable = false);

const print: Builtin = (b, { at, operands }) => ({
  output: b.template(
    at,
    operands.flatMap((word, position) => [b.literal(at, position > 0 ? ' ' : ''), buildText(b, word)]),
  ),
});

const printFormatted: Builtin = (b, { at, operands: [format, ...values] }) => {
  const pieces =
    format?.value
      .replace(/\\n$/, '')
      .replaceAll('\\n', '\n')
      .split(/%[-\d.]*[a-z]/) ?? [];
  if (format?.text.includes('$')) return print(b, { at, args: [], operands: [format, ...values], input: undefined });
  const parts = [...values.map((word) => buildText(b, word)), b.literal(at, '')];
  return {
    output: b.template(
      at,
      parts.flatMap((value, position) => [b.literal(at, pieces[position] ?? ' '), value]),
    ),
  };
};

const changeFolder =
  (pushes: boolean): Builtin =>
  (b, given) => {
    const { at, args, operands } = given;
    const { folder } = b;
    const isBack =
      operands.length === 0 ? args.at(-1)?.text === '-' : /^"?\$\{?OLDPWD\}?"?$/.test(operands[0]?.text ?? '');
    const path = isBack
      ? folder.previous?.path
      : b.hold(b.invoke(at, 'path', 'resolve', [b.located(at, first(b, given))]));
    b.folder = { path, previous: folder, pushed: pushes ? folder : folder.pushed };
    return undefined;
  };

const read: Builtin = (b, { at, operands }) => {
  for (const { value } of operands) if (/^[A-Za-z_]\w*$/.test(value)) b.set(value, b.unknown(at), at.end);
  return undefined;
};

const resolved: Builtin = (b, given) => ({
  output: b.invoke(given.at, 'path', 'resolve', [b.located(given.at, first(b, given))]),
});

/** The built-ins, and the programs that only work out a path. */
const BUILTINS = new Map<string, Builtin>([
  ...['export', 'local', 'declare', 'typeset', 'readonly'].map((name) => [name, declare(name)] as const),
  ['exit', (b, given) => ((b.at.fn.throws = true), leave(b, given))],
  ['break', leave],
  ['continue', (b, given) => (b.at.loop && (b.at.loop.repeats = true), leave(b, given))],
  [
    'return',
    (b, given) => {
      const { at, operands } = given;
      finish(
        b,
        at,
        b.outcome(at, operands[0] && { status: b.operation(at, '===', [first(b, given), b.literal(at, 0)]) }),
      );
      return leave(b, given);
    },
  ],
  ['true', (b, { at }) => ({ status: b.literal(at, true) })],
  ['false', (b, { at }) => ({ status: b.literal(at, false) })],
  ['test', (b, { at, args }) => ({ status: buildTestWords(b, at, args.filter(isWord)) })],
  ['[', (b, { at, args }) => ({ status: buildTestWords(b, at, args.slice(0, -1).filter(isWord)) })],
  ['echo', print],
  [':', print],
  ['printf', printFormatted],
  ['read', read],
  ['mapfile', read],
  ['getopts', read],
  [
    'shift',
    (b, { operands }) => {
      if (b.positionals) b.positionals.shifted += b.at.loop ? NaN : Number(operands[0]?.value ?? 1);
      return undefined;
    },
  ],
  [
    'unset',
    (b, { at, operands }) => {
      for (const { value } of operands) b.set(value, b.literal(at, undefined), at.end);
      return undefined;
    },
  ],
  ['source', source],
  ['.', source],
  ['cd', changeFolder(false)],
  ['pushd', changeFolder(true)],
  ['popd', (b) => void (b.folder = { ...b.folder.pushed, previous: b.folder })],
  ['pwd', (b, { at }) => ({ output: currentFolder(b, at) })],
  ['dirname', (b, given) => ({ output: b.member(given.at, first(b, given), 'parent') })],
  ['basename', (b, given) => ({ output: b.invoke(given.at, 'path', 'basename', [first(b, given)]) })],
  ['realpath', resolved],
  ['readlink', resolved],
  ['which', (b, given) => ({ output: first(b, given) })],
  ['mktemp', (b, { at }) => ({ output: b.invoke(at, 'os', 'tmpdir', []) })],
]);

const isWord = (arg: Sh.CommandArgument): arg is Sh.Word => arg.type === 'Word';

/** Ends a function with an outcome. */
export function finish(b: Builder, at: Span, { status, output }: Outcome): void {
  const outcome = b.object(at);
  b.addEntry(outcome, 'status', status);
  b.addEntry(outcome, 'output', output);
  b.exit(outcome);
}

export function buildCommand(b: Builder, node: Sh.Command, piped: Expr | undefined): Outcome {
  const { name, args } = node;
  const at = b.span(node);
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  const input = buildRedirects(b, node.redirects) ?? piped;
  if (!name) {
    for (const each of assignments) b.set(each.name, assignedValue(b, each), b.span(each).end);
    return b.outcome(at);
  }
  // A trap that names a function calls it.
  const callee = b.functions.get(name.value === 'trap' ? (args[0]?.text ?? '') : name.value);
  if (callee) {
    // What stands before a function's call is in the environment of the programs that it starts.
    for (const each of assignments) b.set(each.name, assignedValue(b, each), at.start);
    const call = b.call(at, b.ref(b.span(name), callee), wordsOf(b, args));
    if (name.value !== 'trap') b.at.path = call;
    if (b.fatal.has(name.value)) b.at.isReachable = false;
    const result = b.hold(call);
    return { status: b.member(at, b.ref(at, result), 'status'), output: b.member(at, b.ref(at, result), 'output') };
  }
  const operands = args.filter(isWord).filter(({ text }) => !/^-[-\w]*$/.test(text));
  const given = { at, args, operands, input };
  const builtin = BUILTINS.get(name.value);
  if (builtin) return b.outcome(at, builtin(b, given));

  const chosen = functionsFitting(b, name);
  for (const each of chosen) b.branch(at.end, b.at.path, () => b.call(at, b.ref(b.span(name), each), wordsOf(b, args)));
  // A name that is all computed may be a program's too.
  if (chosen.length > 0 && !OWN_ARGUMENT.test(name.text)) return b.outcome(at);

  const line = [name, ...args].map((word) => (isWord(word) ? word.value : word.text));
  if (line.join(' ') === 'git rev-parse --show-toplevel')
    return b.outcome(at, { output: b.invoke(at, 'process', 'cwd', []) });
  if (name.value === 'command' && line[1] === '-v') return b.outcome(at, { output: first(b, given) });
  if (line.join(' ') === 'cat') return b.outcome(at, { output: input });
  buildProcess(b, node, line, input);
  if (name.value === 'exec' && args.length > 0) b.at.isReachable = false;
  return b.outcome(at);
}

/** The functions that a computed command may name, as `"cmd_$1"` does, or `"$@"` at a script's top level. */
function functionsFitting(b: Builder, { text, parts = [] }: Sh.Word): Binding[] {
  const pieces = parts.flatMap((part) => (part.type === 'DoubleQuoted' ? part.parts : part));
  const isChosen = pieces.some(({ type }) => type === 'Literal') || (!b.positionals && OWN_ARGUMENT.test(text));
  if (!isChosen) return [];
  const source = pieces.map((part) => ('value' in part ? part.value.replace(/\W/g, '\\$&') : '.*')).join('');
  const pattern = new RegExp(`^${source}$`);
  return [...b.functions].flatMap(([name, binding]) => (pattern.test(name) ? binding : []));
}

function wordsOf(b: Builder, words: readonly Sh.CommandArgument[]): Expr[] {
  return words.flatMap((word) =>
    isWord(word)
      ? buildWords(b, word)
      : b.template(b.span(word), [b.literal(b.span(word), `${word.name}=`), assignedValue(b, word)]),
  );
}

/** The words go to the shell package, which knows what each program starts and writes. */
function buildProcess(b: Builder, node: Sh.Command, line: string[], input: Expr | undefined): void {
  const at = b.span(node);
  const written = [...(node.name ? [node.name] : []), ...node.args];
  const position = programIndex(line);
  const interpreter = programName(line[0] ?? '');
  const isInline = input !== undefined && INTERPRETER.test(interpreter) && (line[1] ?? '-') === '-';
  const code = isInline ? [interpreter, interpreter === 'node' ? '-e' : '-c'].map((word) => b.literal(at, word)) : [];
  const words = b.array(at, isInline ? [...code, input] : wordsOf(b, written));
  // Of a program on the standard input only the plain writes are seen. A call of something unknown says so.
  if (isInline && !interpreter.endsWith('sh')) b.call(at, b.unknown(at), []);
  const launchers = line.slice(0, position);
  const isCleared = launchers.includes('env') && launchers.some((word) => /^(?:-i?|--ignore-environment)$/.test(word));

  const env = b.object(at);
  if (!isCleared) {
    b.addEntry(env, undefined, b.environment(at));
    for (const name of b.exported) {
      const value = b.variable(at, name);
      if (value.kind === 'ref') b.addEntry(env, name, value);
    }
    for (const each of node.prefix) if (each.type === 'Assignment') b.addEntry(env, each.name, assignedValue(b, each));
  }
  const options = b.object(at);
  b.addEntry(options, 'env', env);
  if (input) b.addEntry(options, 'input', input);
  if (b.folder.path) b.addEntry(options, 'cwd', b.ref(at, b.folder.path));
  const callee = b.unknown(b.span({ pos: written[0]?.pos ?? node.pos, end: written[position]?.end ?? node.end }));
  b.call(at, member(packageMember(callee, SHELL_COMMAND, 'run'), programName(line[position] ?? '')), [words, options]);
}

function assignedValue(b: Builder, node: Sh.Assignment): Expr {
  const at = b.span(node);
  const { name, value, append, index } = node;
  const before = append || index ? [b.variable({ start: at.start - 1, end: at.start - 1 }, name)] : [];
  if (value.type === 'Word' && !index)
    return append ? b.template(at, [...before, buildText(b, value)]) : buildText(b, value);
  const items = value.type === 'Word' ? [buildText(b, value)] : wordsOf(b, value.elements);
  return b.array(at, [...before.map((list) => b.spread(at, list)), ...items]);
}

/** Builds the writes, and gives what becomes the standard input. */
export function buildRedirects(b: Builder, redirects: readonly Sh.Redirection[]): Expr | undefined {
  let input: Expr | undefined;
  for (const node of redirects) {
    const at = b.span(node);
    if (node.type === 'HereDoc' && !node.closing)
      throw new SourceError('does not parse: this here-document has no end', at.start);
    const word = node.type === 'HereDoc' ? node.body : node.target;
    if (!word) continue;
    const text = buildText(b, word);
    if (node.type !== 'Redirect') input = text;
    else if (node.operator.includes('>') && !(node.operator === '>&' && /^"?(?:\$.*|\d*-?)$/.test(word.text)))
      b.invoke(at, SHELL_FILES, 'redirect', [b.located(at, text)]);
  }
  return input;
}

/** The other script's variables and functions become this one's. */
function source(b: Builder, { at, operands: [word] }: Given): undefined {
  if (!word) return;
  const tail = word.value.replace(/^.*(?:[)}`]|\$\w+)\/?/s, '');
  const other = b.findScript(tail);
  if (!other && (!/\.(?:ba)?sh$/.test(tail) || /^[/~]|^\$\{?(?:HOME|NVM)/.test(word.value))) return;
  const node = b.import(at, tail);
  node.resolution = other
    ? { kind: 'file', file: other.name }
    : { kind: 'unresolved', reason: `The script "${tail}" is not found, so what it does is not checked.` };
  const module = b.hold(node);
  for (const name of other?.exports.keys() ?? []) {
    const value = b.member(at, b.ref(at, module), name);
    const [, key = name, kind] = /^(.*?)(\(\)|=)?$/s.exec(name) ?? [];
    if (kind === '()') b.functions.set(key, b.hold(value));
    else b.set(key, value, at.end);
    if (kind === '=') b.exported.add(key);
  }
  for (const { name, exits } of other?.functions ?? []) {
    if (exits.length === 0) b.fatal.add(name);
    else b.fatal.delete(name);
  }
}
