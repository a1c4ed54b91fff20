// One file with its syntax boiled away: names are bound, sugar is gone, and every value knows where it goes.
import type { Language } from './language.js';

export interface SourceFile {
  name: string;
  text: string;
  language: Language;
  /** The file's top level, as a function that an import runs. */
  top: Fn;
  functions: Fn[];
  /** The functions, or the top level, tagged `@subagent`. */
  tagged: Fn[];
  classes: Class[];
  imports: Import[];
  topLevel: Map<string, Binding>;
  exports: Map<string, Binding>;
  /** The modules behind `export *`. */
  stars: Import[];
  /** CommonJS's `module.exports`, if the file uses it. */
  commonjs: Binding | undefined;
  /** The types that `as T` or `get<T>()` claim for expressions. */
  casts: Map<Expr, Type>;
  /** Its properties that are named like a built-in method. */
  namesakes: (Entry | Store)[];
}

export interface Span {
  start: number;
  end: number;
}

export interface Located extends Span {
  file: SourceFile;
}

interface Node<Kind> extends Located {
  kind: Kind;
  /** Where the value goes next. */
  into: Holder | undefined;
}

export type Holder = Expr | Binding | Entry | Store | Exit;
export type Primitive = string | number | boolean | null | undefined;

export interface Literal extends Node<'literal'> {
  value: Primitive;
}

export interface Template extends Node<'template'> {
  parts: Expr[];
}

export interface Ref extends Node<'ref'> {
  binding: Binding;
  fn: Fn;
  loop: Loop | undefined;
}

export interface Global extends Node<'global'> {
  name: string;
}

export interface Member extends Node<'member'> {
  object: Expr;
  name: string;
}

/** `object[key]`. With no key it is what `for...of` takes from the object. */
export interface Index extends Node<'index'> {
  object: Expr;
  key: Expr | undefined;
}

/** A point in a function at which something happens. */
interface Step {
  fn: Fn;
  path: Path | undefined;
  loop: Loop | undefined;
}

export interface Call extends Node<'call'>, Step {
  callee: Expr;
  args: Expr[];
  /** An "element" is JSX. A built-in such as `map` makes a "callback", and the use of a property an "accessor". */
  form: 'call' | 'optional' | 'new' | 'tag' | 'element' | 'callback' | 'accessor';
  /** The receiver, where it is not the callee's object: `super.m()`, `f.call(self)`. */
  self: Expr | undefined;
  /** For a call that another one implies, the one that is written. */
  written: Call | undefined;
}

export interface Import extends Node<'import'>, Step {
  specifier: string;
  /** False when TypeScript erases it. */
  runs: boolean;
  /** Where it leads, in a language that must know that to read the file. */
  resolution?: Resolution;
}

export type Resolution =
  | { kind: 'file'; file: string }
  /** A built-in module, or a package that is no part of the project. */
  | { kind: 'package' }
  /** Data, styles, an image or types: nothing that runs. */
  | { kind: 'asset' }
  /** `reason` is a whole sentence that names the import. */
  | { kind: 'unresolved'; reason: string };

export interface ObjectExpr extends Node<'object'> {
  entries: Entry[];
  /** The built-in that it stands for. The arguments that a call passes by name are its "keywords". */
  native: 'keywords' | 'map' | 'emitter' | 'bound' | 'promisified' | 'resolver' | 'symbol' | undefined;
}

/** An array, a Set, or what a generator yields. */
export interface ArrayExpr extends Node<'array'> {
  items: Expr[];
}

export interface Spread extends Node<'spread'> {
  value: Expr;
}

/** A unary, binary or logical operator, "?:", or "either" for a value that may be any of its operands. */
export interface Operation extends Node<'operation'> {
  operator: string;
  operands: Expr[];
}

export interface Fn extends Node<'function'> {
  /** Empty for an anonymous function. */
  name: string;
  parent: Fn | undefined;
  /** The class of a method or constructor. */
  owner: Class | undefined;
  params: Param[];
  exits: Exit[];
  returns: Type | undefined;
  /** What the body does, without what its nested functions do. */
  calls: Call[];
  stores: Store[];
  reads: Member[];
  /** Its assignments to the variables of the functions around it. */
  outerAssignments: { binding: Binding; assignment: Assignment }[];
  accessor: 'get' | 'set' | undefined;
  usesThis: boolean;
  throws: boolean;
}

/** Its entries are its static members, its `prototype` among them. Inheritance is a spread of the base's. */
export interface Class extends Node<'class'> {
  name: string;
  base: Expr | undefined;
  construct: Fn;
  entries: Entry[];
  prototype: ObjectExpr;
  /** The fields that its instances are given, with their types. */
  fields: Map<string, Type | undefined>;
  implements: Type[];
}

interface This extends Node<'this'> {
  fn: Fn;
}

export interface Param extends Node<'param'> {
  fn: Fn;
  index: number;
  isRest: boolean;
}

export type Unknown = Node<'unknown'>;

export type Expr =
  | Literal
  | Template
  | Ref
  | Global
  | Member
  | Index
  | Call
  | Import
  | ObjectExpr
  | ArrayExpr
  | Spread
  | Operation
  | Fn
  | Class
  | This
  | Param
  | Unknown;

/** A property. A spread has no key, and an accessor's is "get name" or "set name". */
export interface Entry {
  kind: 'entry';
  key: string | Expr | undefined;
  value: Expr;
  owner: ObjectExpr | Class;
}

/** `object[key] = value`. With no key it copies every property of the value. */
export interface Store extends Located, Step {
  kind: 'store';
  object: Expr;
  key: string | Expr | undefined;
  value: Expr;
}

/** A `return`, or with no value the end of the body. */
export interface Exit {
  kind: 'exit';
  fn: Fn;
  value: Expr | undefined;
  path: Path | undefined;
}

export interface Binding {
  kind: 'binding';
  name: string;
  isExport: boolean;
  fn: Fn;
  assignments: Assignment[];
  refs: Ref[];
  /** Its annotation. */
  type: Type | undefined;
  /** The interface or type alias of this name. */
  declares: Type | undefined;
}

/** Between `start` and `end`, in `fn`, this assignment has certainly happened. */
export interface Assignment extends Span {
  value: Expr;
  fn: Fn;
  path: Path | undefined;
}

/** As much of a type as tells which classes a value may be of. A "union" is also an intersection. */
export type Type =
  | { kind: 'name'; name: Ref | Member }
  | { kind: 'shape'; members: Map<string, Type> }
  | { kind: 'collection'; element: Type }
  | { kind: 'union'; arms: Type[] }
  | { kind: 'string' | 'scalar' };

/** What must have happened in a function before some point, newest first. A call stands for "it returned". */
export type Path = Call | Test | Join;

export interface Test {
  kind: 'test';
  test: Expr;
  holds: boolean;
  path: Path | undefined;
}

/** One of the arms was taken. Each arm leads back to `path`. */
export interface Join {
  kind: 'join';
  arms: (Path | undefined)[];
  path: Path | undefined;
}

export interface Loop extends Span {
  outer: Loop | undefined;
  /** The collection of a `for...of` or `for...in`. */
  over?: Expr;
  /** Whether a round can be followed by another. One that always returns or breaks cannot. */
  repeats?: boolean;
  counter?: { binding: Binding; from: Expr; step: number };
}
