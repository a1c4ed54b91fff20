import { MAX_NESTING } from '../limits.js';
import { plus } from '../maps.js';
import type { Extraction, Language } from './language.js';
import type * as S from './nodes.js';

export const TOO_DEEP = `is nested more than ${MAX_NESTING} levels deep, which is past the analyzer's limit`;

export interface Scope {
  names: Map<string, S.Binding>;
  parent: Scope | undefined;
}

/** What `this` means: the receiver of a function, or in a class's static code the class. */
export type Self = { of: S.Fn | S.Binding; home?: S.Class; isStatic?: boolean } | undefined;

/** Where the builder is inside the current function. */
interface Cursor {
  fn: S.Fn;
  self: Self;
  /** Where `var` declares. */
  varScope: Scope;
  path: S.Path | undefined;
  loop: S.Loop | undefined;
  isReachable: boolean;
  /** The end of the code that always runs once the current point has. */
  blockEnd: number;
  /** The paths on which `break` leaves the `switch` around here. */
  breaks?: (S.Path | undefined)[];
  /** The list that a generator's `yield` adds to. */
  yields?: S.Binding;
}

/** The state of one file's extraction, and the constructors of its nodes. */
export class Builder {
  readonly file: S.SourceFile;
  scope: Scope = { names: new Map(), parent: undefined };
  at: Cursor;
  #depth = 0;

  constructor(name: string, text: string, language: Language) {
    // The file and its nodes point at each other, so it is filled in afterwards.
    this.file = { name, text, language, functions: [] as S.Fn[] } as S.SourceFile;
    const top = this.newFunction({ start: 0, end: text.length }, '(top level)', undefined);
    this.at = this.cursorIn(top, undefined);
    Object.assign(this.file, {
      top,
      tagged: [],
      classes: [],
      imports: [],
      topLevel: this.scope.names,
      exports: new Map(),
      stars: [],
      commonjs: undefined,
      casts: new Map(),
      namesakes: [],
    });
  }

  cursorIn(fn: S.Fn, self: Self): Cursor {
    const [path, loop, breaks, yields] = [undefined, undefined, undefined, undefined];
    return { fn, self, varScope: this.scope, path, loop, isReachable: true, blockEnd: fn.end, breaks, yields };
  }

  inScope<T>(build: () => T): T {
    const parent = this.scope;
    this.scope = { names: new Map(), parent };
    const result = build();
    this.scope = parent;
    return result;
  }

  inFunction(fn: S.Fn, self: Self, build: () => void): void {
    const outside = this.at;
    this.inScope(() => {
      this.at = this.cursorIn(fn, self);
      build();
    });
    this.at = outside;
  }

  /** Call these around each expression and block. Past the limit, `descend` throws a RangeError. */
  descend(): void {
    if (++this.#depth > MAX_NESTING) throw new RangeError(TOO_DEEP);
  }

  ascend(): void {
    this.#depth--;
  }

  /** Builds code that may not run, and returns the path at its end, or null if it never gets there. */
  branch(end: number, path: S.Path | undefined, build: () => void): S.Path | undefined | null {
    const before = this.at;
    const { fn, self, varScope, loop, breaks, yields } = before;
    this.at = { fn, self, varScope, path, loop, isReachable: true, blockEnd: end, breaks, yields };
    build();
    const tail = this.at.isReachable ? this.at.path : null;
    this.at = before;
    return tail;
  }

  test(test: S.Expr, holds: boolean, path = this.at.path): S.Test {
    return { kind: 'test', test, holds, path };
  }

  /** Continues after branches that ended at `tails`. */
  join(tails: (S.Path | undefined | null)[]): void {
    const arms = tails.filter((tail) => tail !== null);
    if (arms.length === 0) this.at.isReachable = false;
    else this.at.path = arms.length === 1 ? arms[0] : { kind: 'join', arms, path: this.at.path };
  }

  binding(name: string, isExport = false, fn = this.at.fn): S.Binding {
    return { kind: 'binding', name, isExport, fn, assignments: [], refs: [], type: undefined, declares: undefined };
  }

  declare(name: string, scope = this.scope): S.Binding {
    let binding = scope.names.get(name);
    if (!binding) scope.names.set(name, (binding = this.binding(name)));
    return binding;
  }

  lookup(name: string): S.Binding | undefined {
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.parent) {
      const binding = scope.names.get(name);
      if (binding) return binding;
    }
    return undefined;
  }

  assign(binding: S.Binding, value: S.Expr, start = value.end): void {
    value.into = binding;
    const { fn, path, blockEnd } = this.at;
    // What is hoisted holds on every path.
    const assignment = { value, fn, path: start === 0 ? undefined : path, start, end: blockEnd };
    binding.assignments = plus(binding.assignments, assignment);
    if (fn !== binding.fn) fn.outerAssignments.push({ binding, assignment });
  }

  /** An export sees every value that the variable ever has, so its reference belongs to no point in the code. */
  export(name: string, source: S.Binding | S.Expr): void {
    const binding = this.binding(name, true);
    this.file.exports.set(name, binding);
    this.assign(binding, source.kind === 'binding' ? this.ref({ start: -1, end: -1 }, source) : source);
  }

  /** A nameless variable, for a value that goes to several places. */
  hold(value: S.Expr): S.Binding {
    const binding = this.binding('');
    this.assign(binding, value, 0);
    return binding;
  }

  unknown({ start, end }: S.Span): S.Unknown {
    return { kind: 'unknown', file: this.file, start, end, into: undefined };
  }

  literal({ start, end }: S.Span, value: S.Primitive): S.Literal {
    return { kind: 'literal', file: this.file, start, end, into: undefined, value };
  }

  global({ start, end }: S.Span, name: string): S.Global {
    return { kind: 'global', file: this.file, start, end, into: undefined, name };
  }

  ref({ start, end }: S.Span, binding: S.Binding): S.Ref {
    const { fn, loop } = this.at;
    const ref: S.Ref = { kind: 'ref', file: this.file, start, end, into: undefined, binding, fn, loop };
    binding.refs = plus(binding.refs, ref);
    return ref;
  }

  member({ start, end }: S.Span, object: S.Expr, name: string): S.Member {
    const member: S.Member = { kind: 'member', file: this.file, start, end, into: undefined, object, name };
    object.into = member;
    this.at.fn.reads = plus(this.at.fn.reads, member);
    return member;
  }

  index({ start, end }: S.Span, object: S.Expr, key?: S.Expr): S.Index {
    return adopt(
      { kind: 'index', file: this.file, start, end, into: undefined, object, key },
      key ? [object, key] : [object],
    );
  }

  spread({ start, end }: S.Span, value: S.Expr): S.Spread {
    return adopt({ kind: 'spread', file: this.file, start, end, into: undefined, value }, [value]);
  }

  array({ start, end }: S.Span, items: S.Expr[]): S.ArrayExpr {
    return adopt({ kind: 'array', file: this.file, start, end, into: undefined, items }, items);
  }

  template({ start, end }: S.Span, parts: S.Expr[]): S.Template {
    return adopt({ kind: 'template', file: this.file, start, end, into: undefined, parts }, parts);
  }

  operation({ start, end }: S.Span, operator: string, operands: S.Expr[]): S.Operation {
    return adopt({ kind: 'operation', file: this.file, start, end, into: undefined, operator, operands }, operands);
  }

  object({ start, end }: S.Span): S.ObjectExpr {
    return { kind: 'object', file: this.file, start, end, into: undefined, entries: [], native: undefined };
  }

  addEntry(owner: S.ObjectExpr | S.Class, key: S.Entry['key'], value: S.Expr): void {
    const entry: S.Entry = { kind: 'entry', key, value, owner };
    value.into = entry;
    if (typeof key === 'object') key.into = entry;
    owner.entries = plus(owner.entries, entry);
    this.#noteNamesake(entry);
  }

  store({ start, end }: S.Span, object: S.Expr, key: S.Store['key'], value: S.Expr): void {
    const { fn, path, loop } = this.at;
    const store: S.Store = { kind: 'store', file: this.file, start, end, fn, path, loop, object, key, value };
    object.into = value.into = store;
    if (typeof key === 'object') key.into = store;
    fn.stores = plus(fn.stores, store);
    this.#noteNamesake(store);
  }

  #noteNamesake(property: S.Entry | S.Store): void {
    if (typeof property.key === 'string' && this.file.language.methodKind(property.key))
      this.file.namesakes.push(property);
  }

  this({ start, end }: S.Span): S.Expr {
    const of = this.at.self?.of;
    if (of?.kind !== 'function') return of ? this.ref({ start, end }, of) : this.unknown({ start, end });
    of.usesThis = true;
    return { kind: 'this', file: this.file, start, end, into: undefined, fn: of };
  }

  call({ start, end }: S.Span, callee: S.Expr, args: S.Expr[], form: S.Call['form'] = 'call', self?: S.Expr): S.Call {
    const { file } = this;
    const { fn, path, loop } = this.at;
    const [into, written] = [undefined, undefined];
    const call: S.Call = { kind: 'call', file, start, end, into, callee, args, form, self, written, fn, path, loop };
    callee.into = call;
    fn.calls = plus(fn.calls, call);
    return adopt(call, args);
  }

  import({ start, end }: S.Span, specifier: string, runs = true): S.Import {
    const { file } = this;
    const { fn, path, loop } = this.at;
    const node: S.Import = { kind: 'import', file, start, end, into: undefined, specifier, runs, fn, path, loop };
    file.imports.push(node);
    return node;
  }

  exit(value?: S.Expr): void {
    const exit: S.Exit = { kind: 'exit', fn: this.at.fn, value, path: this.at.path };
    if (value) value.into = exit;
    this.at.fn.exits = plus(this.at.fn.exits, exit);
  }

  newFunction({ start, end }: S.Span, name: string, parent: S.Fn | undefined): S.Fn {
    const fn: S.Fn = {
      kind: 'function',
      file: this.file,
      start,
      end,
      into: undefined,
      name,
      parent,
      owner: undefined,
      params: [],
      exits: [],
      returns: undefined,
      calls: [],
      stores: [],
      reads: [],
      outerAssignments: [],
      accessor: undefined,
      usesThis: false,
      throws: false,
    };
    if (parent) this.file.functions.push(fn);
    return fn;
  }

  param({ start, end }: S.Span, isRest: boolean): S.Param {
    const { fn } = this.at;
    const index = fn.params.length;
    const param: S.Param = { kind: 'param', file: this.file, start, end, into: undefined, fn, index, isRest };
    fn.params = plus(fn.params, param);
    return param;
  }

  /** `bases` hold the classes that it inherits from, the nearest first. */
  newClass({ start, end }: S.Span, construct: S.Fn, bases: S.Ref[]): S.Class {
    const home: S.Class = {
      kind: 'class',
      file: this.file,
      start,
      end,
      into: undefined,
      name: construct.name,
      base: bases[0],
      construct,
      entries: [],
      prototype: this.object({ start, end }),
      fields: new Map(),
      implements: [],
    };
    construct.owner = construct.into = home;
    this.file.classes.push(home);
    for (const base of bases.toReversed()) {
      this.addEntry(home, undefined, this.ref(base, base.binding));
      this.addEntry(home.prototype, undefined, this.member(base, this.ref(base, base.binding), 'prototype'));
    }
    this.addEntry(home, 'prototype', home.prototype);
    return home;
  }

  source({ start, end }: S.Span): string {
    return this.file.text.slice(start, end);
  }
}

/** Why a file cannot be read. The message ends a sentence about it. */
export class SourceError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

export function extractWith<B extends Builder>(builder: B, build: (builder: B) => void): Extraction {
  try {
    build(builder);
    return { file: builder.file };
  } catch (error) {
    if (error instanceof SourceError) return unread(builder.file, error.message, error.offset);
    if (error instanceof RangeError) return unread(builder.file, TOO_DEEP, 0);
    throw error;
  }
}

/** A file that cannot be read calls something unknown, so it is unresolved wherever a subagent gets to it. */
export function unread({ name, text, language }: S.SourceFile, message: string, offset: number): Extraction {
  const builder = new Builder(name, text, language);
  const at = { start: offset, end: offset };
  builder.call(at, builder.unknown(at), []);
  return { file: builder.file, error: { offset, message } };
}

function adopt<T extends S.Expr>(parent: T, children: S.Expr[]): T {
  for (const child of children) child.into = parent;
  return parent;
}
