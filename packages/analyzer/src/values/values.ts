// What an expression may evaluate to. An evaluation gives a list of these, one for each possibility.
import type { Call, Class, Entry, Expr, Fn, Primitive, SourceFile } from '../ir/nodes.js';

/** An expression, and the calls under which to read it. */
export interface Slot {
  expr: Expr;
  frame: Frame;
}

/** One call of a function. The base frame is no call at all: there every parameter is open. */
export interface Frame {
  fn: Fn | undefined;
  /** Undefined when a library makes the call. */
  args: Slot[] | undefined;
  self: Value | undefined;
  /** The frame in which the function was made. */
  outer: Frame | undefined;
  /** The frame that is evaluating this call's result. */
  caller: Frame | undefined;
  base: Frame;
  /** In a base frame: arguments for functions that are not on the stack, such as a constructor. */
  sides: Map<Fn, Expr[] | undefined> | undefined;
  memo: Map<object, Value[]>;
}

export type Value =
  Constant | ObjectValue | List | Closure | ClassValue | Instance | Module | External | Open | Label | Unknown;

/** A string may hold placeholders for the parts that are not known: see `Texts`. */
export interface Constant {
  kind: 'constant';
  value: Primitive;
  origin?: Expr;
}

export interface ObjectValue {
  kind: 'object';
  entries: Entry[];
  frame: Frame;
  /** What the entries were set on. */
  base?: Value;
  origin?: Expr;
}

/** An array, a Set, or a Map as its pairs. */
export interface List {
  kind: 'list';
  items: Slot[];
  /** What the items were added to. */
  base?: Value;
}

export interface Closure {
  kind: 'function';
  fn: Fn;
  frame: Frame;
  self?: Value;
}

export interface ClassValue {
  kind: 'class';
  node: Class;
  frame: Frame;
}

export interface Instance {
  kind: 'instance';
  node: Class;
  /** The constructor's call, when it was seen. Otherwise the instance may be of a subclass. */
  construction: Frame | undefined;
  origin?: Expr;
  frame: Frame;
}

export interface Module {
  kind: 'module';
  file: SourceFile;
  frame: Frame;
}

/** Something from a package, or with no module a global. `name` is dotted, with "()" for a call's result. */
export interface External {
  kind: 'external';
  module: string;
  name: string;
  /** The last call on the way to it. */
  made?: { call: Call; frame: Frame; callee: External };
  origin?: Expr;
}

/** A parameter, or something inside one, that only a caller can decide. */
export interface Open {
  kind: 'open';
  fn: Fn;
  index: number;
  path: string[];
}

/** What a name or the config says about a value. It rides along with the value's other possibilities. */
export interface Label {
  kind: 'label';
  label: 'history' | 'memory' | 'temp' | 'doctrine';
  name: string;
  origin?: Expr;
}

export interface Unknown {
  kind: 'unknown';
  /** The property that it was read from. */
  name?: string;
  /** The operation that computes it. */
  source?: Slot;
}

export const UNKNOWN: Unknown = { kind: 'unknown' };
/** The evaluation ran past its limits. */
export const GAVE_UP: Unknown = { kind: 'unknown' };
/** A property or argument that is not there. */
export const ABSENT: Constant = { kind: 'constant', value: undefined };

export const constant = (value: Primitive, origin?: Expr): Constant => ({ kind: 'constant', value, origin });

export const isNullish = (value: Value): boolean => value.kind === 'constant' && (value.value ?? null) === null;

export function isText(value: Value): value is Constant & { value: string } {
  return value.kind === 'constant' && typeof value.value === 'string';
}

/** Whether it could be anything. */
export function isOpaque(value: Value): value is Open | External | Unknown {
  return value.kind === 'open' || value.kind === 'external' || value.kind === 'unknown';
}

/** Whether it holds nothing that a caller could change. */
export function isInert(value: Value): boolean {
  if (value.kind === 'external') return !value.made || (value.module === '' && value.name.startsWith('JSON.'));
  return value.kind === 'label' || (value.kind === 'unknown' && !value.source);
}

export function isExternal(value: Value, module: string, name: string): value is External {
  return value.kind === 'external' && value.module === module && value.name === name;
}

export function baseFrame(sides?: Frame['sides']): Frame {
  const none = undefined;
  const frame = { fn: none, args: none, self: none, outer: none, caller: none, base: none, sides, memo: new Map() };
  return Object.assign(frame, { base: frame as unknown as Frame });
}

export function callFrame({ fn, frame, self }: Omit<Closure, 'kind'>, args: Slot[] | undefined, caller?: Frame): Frame {
  return { fn, args, self, outer: frame, caller, base: frame.base, sides: undefined, memo: new Map() };
}

/** The call of `fn` that `frame` lies in. */
export function frameOf(fn: Fn, frame: Frame): Frame | undefined {
  let current: Frame | undefined = frame;
  while (current && current.fn !== fn) current = current.outer;
  return current;
}

const MAX_POSSIBILITIES = 500;
const MAX_COPIES = 4;

/** Without repeats. Of the values that one piece of source makes under many calls, only the first few stay. */
export function distinct(values: Value[]): Value[] {
  if (values.length < 2) return values;
  if (values.length === 2 && values[0]?.kind !== values[1]?.kind) return values;
  const kept = new Set<Value>();
  const copies = new Map<unknown, number>();
  for (const value of values) {
    if (kept.has(value)) continue;
    const source = sourceOf(value);
    const count = copies.get(source) ?? 0;
    if (count >= (typeof source === 'object' ? MAX_COPIES : 1)) continue;
    copies.set(source, count + 1);
    if (kept.add(value).size > MAX_POSSIBILITIES) return [...kept, GAVE_UP];
  }
  return [...kept];
}

function sourceOf(value: Value): unknown {
  switch (value.kind) {
    case 'constant':
      return value === ABSENT ? '\0absent' : (value.value ?? '\0null');
    case 'open':
      return `\0${value.fn.start} ${value.fn.end} ${value.index} ${value.path.join('.')}`;
    case 'external':
      return value.made?.call ?? `\0${value.module}:${value.name}`;
    case 'unknown':
      return value.source?.expr ?? (value === GAVE_UP ? '\0gave up' : `\0?${value.name ?? ''}`);
    case 'object':
      return value.entries;
    case 'list':
      return value.items.at(-1)?.expr ?? value;
    case 'function':
      return value.fn;
    case 'class':
    case 'instance':
      return value.node;
    default:
      return value;
  }
}

/** An expression for what the source does implicitly, such as taking each element of a list. */
export function implied<T extends Expr>(
  { file, start, end }: Expr,
  fields: Omit<T, 'file' | 'start' | 'end' | 'into'>,
): T {
  return { file, start, end, into: undefined, ...fields } as T;
}
