// Calls, and the built-ins that are written out where they stand, because loops are counted by their form.
import { packageMember } from '../../ir/implied.js';
import type { Call, Expr, Span } from '../../ir/nodes.js';
import { KEYWORD_PARAMETERS } from '../../models/python.js';
import { inOrder, splitArguments } from './arguments.js';
import { sourceOf, standardName, type Builder } from './builder.js';
import { basesOf } from './classes.js';
import { buildParameters } from './functions.js';
import { importByName } from './imports.js';
import type { Node } from './parse.js';
import { forEach, listOf } from './targets.js';

type Idiom = (b: Builder, at: Span, args: [Expr, ...Expr[]], callee: Expr) => Expr | undefined;

const POOL = /(?:Executor|Pool)$/;

const callGlobal = (b: Builder, at: Span, dotted: string, args: Expr[]): Call =>
  b.call(at, packageMember(b.unknown(at), '', dotted), args);

const copied: Idiom = (b, at, [list]) => callGlobal(b, at, 'Array.from', [list]);

const mapped: Idiom = (b, at, args) => {
  const [[fn, first, ...others]] = splitArguments(args);
  if (!fn || !first) return undefined;
  let result!: Expr;
  const rest = others.map((list) => b.index(list, list));
  forEach(b, at, first, (element) => (result = b.call(at, fn, [element, ...rest])));
  return listOf(b, at, first, result);
};

const range: Idiom = (b, at, [first, second]) => {
  const isFromZero = first.kind === 'literal' && first.value === 0;
  const count = second && !isFromZero ? b.operation(at, '-', [second, first]) : (second ?? first);
  return b.method(at, callGlobal(b, at, 'Array', [count]), 'keys', []);
};

/** A function that calls another with these arguments before its own. */
const partial: Idiom = (b, at, [target, ...args]) => {
  const [placed, named] = splitArguments(args);
  const [callee, ...given] = [target, ...placed].map((arg) => b.hold(arg.kind === 'spread' ? arg.value : arg));
  const fixed = named.map(({ key, value }) => ({ key, held: b.hold(value) }));
  const fn = b.newFunction(at, '', b.at.fn);
  b.later(fn, b.at.self, () => {
    buildParameters(
      b,
      (['**', '*'] as const).map((kind) => ({ start: at.start, end: at.end, name: kind, kind })),
    );
    const keywords = Object.assign(b.object(at), { native: 'keywords' });
    for (const { key, held } of fixed) b.addEntry(keywords, key, b.ref(at, held));
    b.addEntry(keywords, undefined, b.name(at, '**'));
    const before = given.map((held, position) =>
      placed[position]?.kind === 'spread' ? b.spread(at, b.ref(at, held)) : b.ref(at, held),
    );
    if (callee) b.exit(b.call(at, b.ref(target, callee), [...before, b.spread(at, b.name(at, '*')), keywords]));
  });
  return fn;
};

const record = (b: Builder, at: Span, fields: Record<string, Expr | undefined>): Expr => {
  const object = b.object(at);
  for (const [key, value] of Object.entries(fields)) if (value) b.addEntry(object, key, value);
  return object;
};

const IDIOMS = new Map<string, Idiom>([
  ...['list', 'tuple', 'set', 'frozenset', 'sorted', 'reversed', 'iter'].map((name) => [name, copied] as const),
  ['len', (b, at, [list]) => b.member(at, list, 'length')],
  ['min', (b, at, args) => (splitArguments(args)[0].length > 1 ? callGlobal(b, at, 'Math.min', args) : undefined)],
  ['range', range],
  ['enumerate', (b, at, [list]) => b.method(at, list, 'entries', [])],
  ['map', mapped],
  ['filter', (b, at, [, list]) => list && callGlobal(b, at, 'Array.from', [list])],
  [
    'zip',
    (b, at, lists) =>
      listOf(
        b,
        at,
        lists[0],
        b.array(
          at,
          lists.map((list) => b.index(list, list)),
        ),
      ),
  ],
  [
    'itertools.islice',
    (b, at, [list, ...bounds]) => b.method(at, list, 'slice', [b.literal(at, 0), ...bounds].slice(-2)),
  ],
  ['functools.partial', partial],
  ['importlib.import_module', (b, at, [name]) => importByName(b, at, name)],
  ['__import__', (b, at, [name]) => importByName(b, at, name)],
  [
    'subagent_doctrine.announce_fan_out',
    (b, at, args, callee) => {
      const [intent, leaves] = inOrder(callee, args, 'intent leaves');
      return b.call(at, callee, [record(b, at, { intent, leaves })]);
    },
  ],
  [
    'subagent_doctrine.subagent_env',
    (b, at, args, callee) => {
      const [base, names] = inOrder(callee, args, 'base allow') as [Expr, Expr];
      return b.call(at, callee, [base, record(b, at, { allow: b.array(names, [b.spread(names, names)]) })]);
    },
  ],
]);

export function buildCall(b: Builder, node: Node): Expr {
  const written = node.child(0);
  const callee = b.expression(written);
  const args = buildArguments(b, node.child(1));
  const name = standardName(callee);
  const idiom = IDIOMS.get(name) ?? (callee.kind === 'member' && isPoolMap(callee) ? mapped : undefined);
  const [first, ...rest] = args;
  const result = first && first.kind !== 'spread' ? idiom?.(b, node, [first, ...rest], callee) : undefined;
  if (result) return result;

  const parameters = KEYWORD_PARAMETERS.get(name);
  if (parameters !== undefined) return b.call(node, callee, inOrder(callee, args, parameters));
  if (callee.kind !== 'member') return b.call(node, callee, args);
  const { object } = callee;
  // What a dictionary holds is not its method.
  if (written.kind === 'subscript') return b.call(node, b.index(callee, object, b.literal(callee, callee.name)), args);
  const source = sourceOf(object);
  // The solver keeps nothing on what a package made, so the store is written out.
  if (callee.name === 'update' && source.kind === 'call' && standardName(source.callee).endsWith('.subagent_env')) {
    for (const arg of args) b.store(node, object, undefined, arg);
    return b.unknown(node);
  }
  if (callee.name === 'join' && first && source.kind === 'literal') return b.method(node, first, 'join', [object]);
  return callBase(b, node, callee, args) ?? b.call(node, callee, args);
}

function isPoolMap({ name, object }: Extract<Expr, { kind: 'member' }>): boolean {
  const pool = sourceOf(object);
  return /^i?map(?:_unordered)?$/.test(name) && pool.kind === 'call' && POOL.test(standardName(pool.callee));
}

/** `super().method(...)`, and `Base.method(self, ...)`. */
function callBase(b: Builder, at: Span, callee: Extract<Expr, { kind: 'member' }>, args: Expr[]): Expr | undefined {
  const { object, name } = callee;
  const isSuper = object.kind === 'call' && standardName(object.callee) === 'super';
  const isNamed = (base: Expr): boolean => args[0]?.kind === 'this' && b.source(base) === b.source(object);
  const bases = basesOf(b).filter((base) => isSuper || isNamed(base));
  if (bases.length === 0) return undefined;
  const base = b.operation(
    object,
    'either',
    bases.map(({ binding }) => b.ref(object, binding)),
  );
  const method = name === '__init__' ? base : b.member(callee, b.member(object, base, 'prototype'), name);
  return b.call(at, method, isSuper ? args : args.slice(1), 'call', b.this(object));
}

function buildArguments(b: Builder, list: Node): Expr[] {
  if (list.kind !== 'argument_list') return [b.expression(list)];
  const args: Expr[] = [];
  const keywords = Object.assign(b.object(list), { native: 'keywords' });
  for (const item of list.children) {
    const key = item.kind === 'keyword_argument' ? b.source(item.child(0)) : undefined;
    if (key === undefined && item.kind !== 'dictionary_splat') args.push(b.expression(item));
    else b.addEntry(keywords, key, b.expression(item.child(-1), key));
  }
  return keywords.entries.length > 0 ? [...args, keywords] : args;
}
