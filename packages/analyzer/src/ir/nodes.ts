// One file with its syntax boiled away: names are bound, sugar is gone, and every value knows where it goes.

export interface SourceFile {
  name: string;
  text: string;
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
  stars: Binding;
  /** CommonJS's `module.exports`. */
  commonjs: Binding;
  /** Property reads and globals by name, and functions and imports under the names below. */
  mentions: Map<string, Expr[]>;
}

export const functionMention = (name: string): string => `function ${name}`;
export const moduleMention = (specifier: string): string => `module ${specifier}`;

/** The mention of anything that may be the Agent tool's name or input. */
export const AGENT_TOOL_MENTION = 'the Agent tool';

export interface Span {
  start: number;
  end: number;
}

interface Node<Kind> extends Span {
  kind: Kind;
  file: SourceFile;
  /** Where the value goes next. */
  into: Holder | undefined;
}

export type Holder = Expr | Binding | Entry | Exit;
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

/** `object[key]`, or with no key any element, as in `for...of`. */
export interface Index extends Node<'index'> {
  object: Expr;
  key: Expr | undefined;
}

/** A point at which other code runs. */
interface Step {
  fn: Fn;
  path: Path | undefined;
  loop: Loop | undefined;
}

export interface Call extends Node<'call'>, Step {
  callee: Expr;
  args: Expr[];
  form: 'call' | 'new' | 'tag';
  /** The collection that this call adds its arguments to, as `list.push(x)` does. */
  stores: Binding | undefined;
}

export interface Import extends Node<'import'>, Step {
  specifier: string;
  /** False when TypeScript erases it. */
  runs: boolean;
}

export interface ObjectExpr extends Node<'object'> {
  entries: Entry[];
}

export interface ArrayExpr extends Node<'array'> {
  items: Expr[];
}

export interface Spread extends Node<'spread'> {
  value: Expr;
}

/** A unary, binary or logical operator, or "?:". */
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
  params: Binding[];
  exits: Exit[];
  /** Every call in the body, without those of nested functions. */
  calls: Call[];
  isGetter: boolean;
  throws: boolean;
}

export interface Class extends Node<'class'> {
  name: string;
  base: Expr | undefined;
  construct: Fn;
  superCall: Call | undefined;
  members: Map<string, Binding>;
  statics: Map<string, Binding>;
  /** The uses of `this` in static code, which stand for the class itself. */
  selves: Expr[];
}

export interface This extends Node<'this'> {
  owner: Class | ObjectExpr;
  isStatic: boolean;
  isSuper: boolean;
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

/** A property. A spread has no key. */
export interface Entry extends Span {
  kind: 'entry';
  key: string | Expr | undefined;
  value: Expr;
  owner: ObjectExpr | Binding;
}

/** A `return`, a `yield`, or with no value the end of the body. */
export interface Exit {
  kind: 'exit';
  fn: Fn;
  value: Expr | undefined;
  path: Path | undefined;
}

/** A variable, a class member or an export. */
export interface Binding {
  kind: 'binding';
  name: string;
  role: 'variable' | 'member' | 'export';
  fn: Fn;
  assignments: Assignment[];
  refs: Ref[];
  /** Properties set on the value afterwards. */
  patches: Entry[] | undefined;
  /** Elements added to the value afterwards. A Map's are [key, value] pairs. */
  additions: Expr[] | undefined;
  /** What its type annotation names, such as a class. A literal stands for `string`. */
  type: Expr | undefined;
}

/** Between `start` and `end`, in `fn`, this assignment has certainly happened. */
export interface Assignment extends Span {
  value: Expr;
  fn: Fn;
}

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

export function functionAround({ file, start, end }: Span & { file: SourceFile }): Fn {
  const around = file.functions.filter((fn) => fn.start <= start && end <= fn.end);
  return around.reduce((outer, fn) => (fn.end - fn.start < outer.end - outer.start ? fn : outer), file.top);
}
