// What an expression may evaluate to. An evaluation gives a list of these, one for each possibility.
import type { Activation, Allocation, Closure as ClosureToken } from '../graph/tokens.js';
import type { Call, Expr, Fn, Primitive, SourceFile } from '../ir/nodes.js';
import { MAX_VALUES } from '../limits.js';
import type { Frame } from './frames.js';

/** An expression, and the calls under which to read it. */
export interface Slot {
  expr: Expr;
  frame: Frame;
}

export type Value = Constant | ObjectValue | List | Closure | Instance | Module | External | Open | Label | Unknown;

/** A string may hold placeholders for the parts that are not known: see `Texts`. */
export interface Constant {
  kind: 'constant';
  value: Primitive;
  origin?: Expr;
}

/** A property that an object is written with, or that is stored on it. A spread has no key. */
export interface Part extends Slot {
  key: string | Expr | undefined;
  isStored: boolean;
}

/** An object or a Map. */
export interface ObjectValue {
  kind: 'object';
  parts: Part[];
  frame: Frame;
  token?: Allocation;
  /** What the parts were stored on. */
  base?: Value;
  origin?: Expr;
}

/** An array or a Set. */
export interface List {
  kind: 'list';
  items: Slot[];
  token?: Allocation;
  /** Items are added or moved after it is made, so their count and their places are not known. */
  isChanged?: boolean;
}

/** A function or a class. */
interface Closure {
  kind: 'function';
  fn: Fn;
  token: ClosureToken;
  frame: Frame;
}

interface Instance {
  kind: 'instance';
  token: Allocation;
  /** The constructor's call, when it was seen. */
  frame: Frame;
  origin?: Expr;
}

export interface Module {
  kind: 'module';
  file: SourceFile;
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
  activation: Activation;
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
  /** The operation that computes it. */
  source?: Slot;
}

export const UNKNOWN: Unknown = { kind: 'unknown' };
/** The evaluation ran past its limits. */
export const GAVE_UP: Unknown = { kind: 'unknown' };
/** What is being computed already, further out. */
export const CYCLE: Unknown = { kind: 'unknown' };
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

export function isExternal(value: Value, module: string, name: string): value is External {
  return value.kind === 'external' && value.module === module && value.name === name;
}

/** Without repeats. Too many are all unknown, so that which ones would stay cannot matter. */
export function distinct(values: Value[]): Value[] {
  if (values.length < 2 || (values.length === 2 && values[0]?.kind !== values[1]?.kind)) return values;
  const kept = new Map<unknown, Value>();
  for (const value of values) {
    const identity = identityOf(value);
    if (!kept.has(identity)) kept.set(identity, value);
  }
  return kept.size > MAX_VALUES ? [GAVE_UP] : [...kept.values()];
}

function identityOf(value: Value): unknown {
  switch (value.kind) {
    case 'constant':
      return value === ABSENT ? value : (value.value ?? `\0${value.value}`);
    case 'open':
      return `\0${value.activation.id} ${value.index} ${value.path.join('.')}`;
    case 'external':
      return value.made && !value.name.includes('().')
        ? value.made.call
        : `\0${value.module}:${value.name}:${value.made?.call.start}`;
    case 'unknown':
      return value.source?.expr ?? value;
    case 'label':
      return `\0${value.label} ${value.name}`;
    case 'function':
      return value.token;
    case 'instance':
      return value.origin ? value : value.token;
    case 'module':
      return value.file;
    default:
      return value;
  }
}
