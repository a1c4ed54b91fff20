// What collections, promises, emitters and functions do with the values that they are handed.
// Each model writes a built-in out as calls and stores, so that the solver and the evaluator both understand it.
import { anyProperty, array, either, index, literal, member, object, spread, unknown } from '../../ir/implied.js';
import type { Expansion } from '../../ir/implied.js';
import type { AccessPath, Model, Receiver } from '../../ir/language.js';
import type { Call, Expr } from '../../ir/nodes.js';

/** Gives the call's result. For a function, `self` is its first argument and `args` are the others. */
type Native = (x: Expansion, self: Expr, args: Expr[], call: Call) => Expr | undefined;

const nothing = (at: Expr): Expr => literal(at, undefined);
const copy = (list: Expr): Expr => array(list, [spread(list)]);
const pairsOf = (values: Expr): Expr => array(values, [array(values, [unknown(values), values])]);

function callback(x: Expansion, fn: Expr | undefined, args: Expr[], call: Call): Expr {
  return fn ? x.call(fn, args, 'callback') : unknown(call);
}

const same: Native = (_x, self) => self;
const copied: Native = (_x, self) => copy(self);
const element: Native = (_x, self) => either(self, [index(self), nothing(self)]);
const visit: Native = (x, self, [fn], call) => callback(x, fn, [index(self), unknown(call), self], call);
const mapped: Native = (x, self, args, call) => array(call, [visit(x, self, args, call) ?? self]);

const add: Native = (x, self, args, call) => {
  for (const arg of args) x.store(self, unknown(call), arg.kind === 'spread' ? index(arg.value) : arg);
  return self;
};

/** After this, any element may be at any position. */
const shuffle: Native = (x, self, _args, call) => add(x, self, [index(self)], call);

const reduce: Native = (x, self, [fn, first], call) => {
  const total = either(call, [first ?? index(self)]);
  total.operands.push(callback(x, fn, [total, index(self), unknown(call)], call));
  return total;
};

const inTurn =
  (...natives: Native[]): Native =>
  (...given) =>
    natives.map((native) => native(...given)).at(-1);

const unknownResult: Native = (_x, self) => unknown(self);
const compare: Native = (x, self, [fn], call) => callback(x, fn, [index(self), index(self)], call);

/** These work the same on a list that cannot be seen. */
const ITERATING = {
  map: mapped,
  flatMap: (x, self, args, call) => array(call, [spread(visit(x, self, args, call) ?? self)]),
  'forEach some every findIndex findLastIndex': inTurn(visit, unknownResult),
  filter: inTurn(visit, copied),
  'find findLast': inTurn(visit, element),
  'reduce reduceRight': reduce,
  concat: (_x, self, args, call) => array(call, [self, ...args].map(spread)),
} satisfies Record<string, Native>;

const LIST = {
  ...ITERATING,
  'push add': add,
  unshift: inTurn(shuffle, add),
  'pop at': element,
  shift: inTurn(shuffle, element),
  splice: (x, self, args, call) => copy(add(x, self, [index(self), ...args.slice(2)], call) ?? self),
  fill: (x, self, args, call) => add(x, self, args.slice(0, 1), call),
  reverse: shuffle,
  sort: inTurn(compare, shuffle),
  toSorted: inTurn(compare, copied),
  'slice toReversed values toArray': copied,
  keys: (_x, self) => array(self, [unknown(self), spread(self)]),
  flat: (_x, self) => array(self, [spread(index(self))]),
  entries: (_x, self) => pairsOf(index(self)),
  next: (_x, self, _args, call) =>
    object(call, [
      [undefined, unknown(call)],
      ['value', index(self)],
    ]),
} satisfies Record<string, Native>;

const set: Native = (x, self, [key, value]) => {
  if (value) x.store(self, key, value);
  return self;
};
const get: Native = (_x, self, [key]) => index(self, key ?? unknown(self));

const MAP = {
  set,
  get,
  keys: (_x, self) => array(self, [unknown(self)]),
  values: (_x, self) => array(self, [anyProperty(self)]),
  entries: (_x, self) => pairsOf(anyProperty(self)),
  forEach: (x, self, [fn], call) => void callback(x, fn, [anyProperty(self), unknown(call), self], call),
} satisfies Record<string, Native>;

const listenersOf = (emitter: Expr): Expr => member(emitter, '[[listeners]]');

const EMITTER = {
  'on once addListener prependListener prependOnceListener addEventListener': (x, self, args, call) => {
    x.listener = args[1];
    // mitt's "*" hears every event.
    const event = args[0]?.kind === 'literal' && args[0].value === '*' ? unknown(call) : (args[0] ?? unknown(call));
    set(x, listenersOf(self), [event, ...args.slice(1)], call);
    return self;
  },
  emit: (x, self, [event = unknown(self), ...args]) => {
    const key = event.kind === 'spread' ? unknown(event) : event;
    x.call(index(listenersOf(self), key), event.kind === 'spread' ? [event] : args, 'optional', self);
    return unknown(self);
  },
  dispatchEvent: (x, self, args) => {
    const [event] = args;
    const name = event?.kind === 'call' && event.form === 'new' ? event.args[0] : undefined;
    x.call(index(listenersOf(self), name ?? unknown(self)), args, 'optional', self);
    return unknown(self);
  },
  'listeners rawListeners': (x, self, args, call) => array(call, [get(x, listenersOf(self), args, call) ?? self]),
} satisfies Record<string, Native>;

const apply: Native = (x, self, [receiver, list]) => x.call(self, list ? [spread(list)] : [], 'call', receiver);

const FUNCTION = {
  call: (x, self, [receiver, ...args]) => x.call(self, args, 'call', receiver),
  apply,
  bind: (_x, self, [receiver = nothing(self), ...args], call) =>
    object(
      call,
      [['[[target]]', self], ['[[this]]', receiver], ...args.map((arg, at): [string, Expr] => [`[[${at}]]`, arg])],
      'bound',
    ),
} satisfies Record<string, Native>;

/** A promise stands for its value. */
const PROMISE = {
  then: (x, self, [done, failed], call) =>
    either(call, [callback(x, done, [self], call), ...(failed ? [callback(x, failed, [unknown(call)], call)] : [])]),
  catch: (x, self, [failed], call) => either(call, [self, callback(x, failed, [unknown(call)], call)]),
  finally: (x, self, [last], call) => (callback(x, last, [], call), self),
} satisfies Record<string, Native>;

/** A package's cache or container gives back what it was given. */
const PACKAGE = {
  set: (x, self, args, call) => void set(x, member(self, '[[entries]]'), args, call),
  get: (x, self, args, call) => get(x, member(self, '[[entries]]'), args, call),
} satisfies Record<string, Native>;

function fromPairs(x: Expansion, pairs: Expr, call: Call, native?: 'map'): Expr {
  const made = object(call, [], native);
  const written = pairs.kind === 'array' ? pairs.items : [spread(pairs)];
  for (const item of written) {
    const pair = item.kind === 'spread' ? index(item.value) : item;
    x.store(made, index(pair, literal(pair, 0)), index(pair, literal(pair, 1)));
  }
  return made;
}

const assign: Native = (x, self, sources) => {
  for (const source of sources) x.store(self, undefined, source.kind === 'spread' ? index(source.value) : source);
  return self;
};

const later =
  (skipped: number): Native =>
  (x, self, args, call) => (callback(x, self, args.slice(skipped), call), unknown(call));

const emitter: Native = (_x, _self, _args, call) => object(call, [], 'emitter');

const FUNCTIONS = {
  'Object.freeze Object.seal structuredClone Promise.resolve Promise.all Symbol.for': same,
  'util:promisify': (_x, self, _args, call) =>
    object(
      call,
      [
        ['[[target]]', self],
        ['[[this]]', nothing(call)],
      ],
      'promisified',
    ),
  'Object.assign Object.setPrototypeOf': assign,
  'Object.create': (_x, self, _args, call) => object(call, [[undefined, self]]),
  'Object.values': MAP.values,
  'Object.entries': MAP.entries,
  'Object.fromEntries': (x, self, _args, call) => fromPairs(x, self, call),
  'Object.defineProperty Reflect.defineProperty': (x, self, [key, descriptor], call) => {
    if (!descriptor) return self;
    const got = x.call(member(descriptor, 'get'), [], 'accessor');
    x.store(self, key, either(call, [member(descriptor, 'value'), got]));
    return self;
  },
  'Reflect.get': get,
  'Reflect.set': set,
  'Reflect.apply': apply,
  'Reflect.construct': (x, self, [list]) => x.call(self, list ? [spread(list)] : [], 'new'),
  Proxy: (_x, self, _args, call) => either(call, [self, unknown(call)]),
  Symbol: (_x, _self, _args, call) => object(call, [], 'symbol'),
  'Map WeakMap': (x, self, _args, call) => fromPairs(x, self, call, 'map'),
  Set: copied,
  'Array Array.of': (_x, _self, _args, call) => array(call, call.args.map(spread)),
  'Array.from Array.fromAsync': (x, self, args, call) => (args[0] ? mapped : copied)(x, self, args, call),
  Promise: (x, self, _args, call) => {
    const resolver = object(call, [], 'resolver');
    callback(x, self, [resolver, object(call, [], 'resolver')], call);
    return anyProperty(resolver);
  },
  'Promise.withResolvers': (_x, _self, _args, call) => {
    const resolver = object(call, [], 'resolver');
    return object(call, [
      ['promise', anyProperty(resolver)],
      ['resolve', resolver],
      ['reject', object(call, [], 'resolver')],
    ]);
  },
  'Promise.race Promise.any': (_x, self) => index(self),
  'Promise.allSettled': (_x, self, _args, call) =>
    array(call, [
      object(call, [
        [undefined, unknown(call)],
        ['value', index(self)],
      ]),
    ]),
  'setTimeout setInterval': later(1),
  'setImmediate queueMicrotask process:nextTick': later(0),
  'util:inherits': (x, self, [base], call) =>
    base && assign(x, member(self, 'prototype'), [member(base, 'prototype')], call),
  'events: events:EventEmitter EventTarget eventemitter3: eventemitter3:EventEmitter mitt:': emitter,
} satisfies Record<string, Native>;

function table(natives: Record<string, Native>, isMethod: boolean): Map<string, Model> {
  const entries = Object.entries(natives).flatMap(([names, native]) => {
    const model: Model = (x, call) => {
      const { callee, args } = call;
      const [first = nothing(call), ...rest] = args;
      if (!isMethod) x.result = native(x, first.kind === 'spread' ? index(first.value) : first, rest, call);
      else if (callee.kind === 'member') x.result = native(x, call.self ?? callee.object, args, call);
    };
    return names.split(' ').map((name) => [name, model] as const);
  });
  return new Map(entries);
}

const FUNCTION_MODELS = table(FUNCTIONS, false);
const LIST_MODELS = table(LIST, true);
const FUNCTION_METHODS = table(FUNCTION, true);
const iterating = [...table(ITERATING, true).keys()];
const OPAQUE = new Map([...LIST_MODELS].filter(([name]) => iterating.includes(name)));
const METHOD_MODELS: Record<Receiver, Map<string, Model>> = {
  any: table(PROMISE, true),
  list: LIST_MODELS,
  map: table(MAP, true),
  emitter: table(EMITTER, true),
  function: FUNCTION_METHODS,
  package: new Map([...OPAQUE, ...table(PACKAGE, true)]),
  opaque: OPAQUE,
};

/** The built-ins that a project's class may extend, by the access path of their instances. */
const INHERITED: [RegExp, Receiver][] = [
  [/^(?:(?:events|eventemitter3):(?:EventEmitter)?|EventTarget)\(\)\./, 'emitter'],
  [/^(?:Weak)?Map\(\)\./, 'map'],
  [/^(?:Array|Set)\(\)\./, 'list'],
];

export const methodModel = (receiver: Receiver, name: string): Model | undefined => METHOD_MODELS[receiver].get(name);

export function functionModel({ module, name }: AccessPath): Model | undefined {
  const path = module === '' ? name : `${module}:${name}`;
  const [base, receiver] = INHERITED.find(([pattern]) => pattern.test(path)) ?? [];
  return base && receiver ? methodModel(receiver, path.replace(base, '')) : FUNCTION_MODELS.get(path);
}
