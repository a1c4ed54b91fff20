// A generator, a stream or a thenable does its work when it is read, and so would run at its reader's level.
import type { EventEmitter } from 'node:events';
import { currentFrame, runInFrame, type Frame } from './scope.js';
import { isPlainPromise } from './settling.js';

type Method = (...args: unknown[]) => unknown;

/** What an iterator, or a web stream's reader, is driven by. */
const STEPS = ['next', 'return', 'throw', 'read', 'cancel'];
const NODE_STREAM_HOOKS = ['_read', '_write', '_writev', '_final', '_destroy'];

const kept = new WeakSet<object>();

/** Whether the value still has a subagent's work to do. */
export function isLazy(value: unknown): boolean {
  return kept.has(value as object);
}

/** Makes such a value do its work in `frame`, by methods of its own that hide the ones it has. */
export function keepLevel<T>(value: T, frame: Frame): T {
  if (typeof value !== 'object' || value === null || isData(value) || kept.has(value)) return value;
  const has = (name: PropertyKey) => methodOf(value, name) !== undefined;
  const isIterable = has(Symbol.asyncIterator) || has(Symbol.iterator);
  if (!isIterable && !has('then') && !has('_write')) return value;
  const target = Object.isExtensible(value) ? value : (Object.create(value) as T & object);
  kept.add(target);

  const replace = (object: object, names: PropertyKey[], call: (original: Method, args: unknown[]) => unknown) => {
    for (const name of names) {
      const original = methodOf(object, name)?.bind(object === target ? value : object);
      if (original) define(object, name, (...args) => call(original, args));
    }
  };
  const inFrame = (original: Method, args: unknown[]) => runInFrame(frame, () => original(...args));
  const withCallbacks = (original: Method, args: unknown[]) => inFrame(original, args.map(atCallersLevel));

  if (has('then')) {
    replace(target, ['catch', 'finally'], withCallbacks);
    // What it resolves to can be lazy too, as the stream of a model's client is.
    replace(target, ['then'], (original, [use, ...rest]) => {
      const useKept = (result: unknown) => (use as Method)(keepLevel(result, frame));
      return withCallbacks(original, [typeof use === 'function' ? useKept : use, ...rest]);
    });
  }
  if (has('next') && isIterable) {
    replace(target, STEPS, inFrame);
  } else if (has('_read') || has('_write')) {
    replace(target, NODE_STREAM_HOOKS, withCallbacks);
    if (has('_read')) keepListenerLevels(target as unknown as EventEmitter, frame);
  } else {
    replace(target, [Symbol.asyncIterator, Symbol.iterator, 'values', 'getReader'], (original, args) => {
      const reader = inFrame(original, args) as object;
      replace(reader, STEPS, inFrame);
      return reader;
    });
  }
  if (has('pipeTo') && isIterable) {
    replace(target, ['cancel'], inFrame);
    // Node's own readers, such as Readable.fromWeb(), call no method at all.
    replace(stateOf(stateOf(value).controller), ['pullAlgorithm'], inFrame);
    // These read without any method of the stream's, so they get a stream that reads through them.
    for (const name of ['pipeTo', 'pipeThrough', 'tee']) {
      define(target, name, (...args) => {
        const relay = (ReadableStream as unknown as { from(source: object): object }).from(target);
        return methodOf(relay, name)?.apply(relay, args);
      });
    }
  }
  return target;
}

/** A stream emits from inside its own work. Each listener runs as whoever added it instead. */
function keepListenerLevels(stream: EventEmitter, frame: Frame): void {
  const owners = new WeakMap<object, Frame>();
  const emit = stream.emit.bind(stream) as Method;
  stream.on('newListener', (_, listener: object) => owners.set(listener, currentFrame()));
  define(stream, 'emit', (type, ...args) => {
    const listeners = stream.rawListeners(type as string) as (Method & { listener?: Method })[];
    if (listeners.length === 0 || type === 'newListener') return emit(type, ...args);
    for (const each of listeners)
      runInFrame(owners.get(each.listener ?? each) ?? frame, () => each.apply(stream, args));
    return true;
  });
}

/** Where Node keeps a web stream's parts. Empty where it does not. */
function stateOf(object: object = {}): { controller?: object } {
  const key = Object.getOwnPropertySymbols(object).find(({ description }) => description === 'kState');
  return key ? (Reflect.get(object, key) as object) : {};
}

function atCallersLevel(argument: unknown): unknown {
  if (typeof argument !== 'function') return argument;
  const caller = currentFrame();
  return (...args: unknown[]) => runInFrame(caller, () => (argument as Method)(...args));
}

function isData(value: object): boolean {
  const isCollection =
    Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof Map || value instanceof Set;
  // It can take no methods, and a stand-in would lack its fields.
  const isFrozenCollection = !Object.isExtensible(value) && Symbol.iterator in value && !('next' in value);
  return isCollection || isFrozenCollection || isPlainPromise(value);
}

function methodOf(object: object, name: PropertyKey): Method | undefined {
  const method: unknown = name in object ? Reflect.get(object, name) : undefined;
  return typeof method === 'function' ? (method as Method) : undefined;
}

function define(object: object, name: PropertyKey, value: Method): void {
  Reflect.defineProperty(object, name, { value, configurable: true, writable: true });
}
