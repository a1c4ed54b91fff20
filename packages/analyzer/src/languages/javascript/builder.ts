import type * as ES from 'oxc-parser';
import { canonicalSpecifier, SPAWNER_NAME } from '../../models/spawners.js';
import type * as S from '../../ir/nodes.js';
import { moduleMention } from '../../ir/nodes.js';

export interface Scope {
  names: Map<string, S.Binding>;
  parent: Scope | undefined;
}

/** What `this` means. It is asked for lazily, because a plain function is a class only once it uses `this`. */
export type Self = { owner: () => S.Class | S.ObjectExpr; isStatic: boolean } | undefined;

/** Where the builder is inside the current function. */
export interface Cursor {
  fn: S.Fn;
  self: Self;
  /** Where `var` declares. */
  varScope: Scope;
  path: S.Path | undefined;
  loop: S.Loop | undefined;
  isReachable: boolean;
  /** The end of the code that always runs once the current point has. */
  blockEnd: number;
}

/** The state of one file's extraction, and the constructors of its nodes. */
export abstract class Builder {
  readonly file: S.SourceFile;
  scope: Scope = { names: new Map(), parent: undefined };
  at: Cursor;
  /** The classes made for constructor functions, by the function's variable. */
  readonly prototypes = new Map<S.Binding, S.Class>();

  constructor(name: string, text: string) {
    // The summary and its nodes point at each other, so it is filled in afterwards.
    this.file = { name, text, functions: [] as S.Fn[] } as S.SourceFile;
    const top = this.newFunction({ start: 0, end: text.length }, '(top level)', undefined);
    this.at = this.cursorIn(top, undefined);
    Object.assign(this.file, {
      top,
      tagged: [],
      classes: [],
      imports: [],
      topLevel: this.scope.names,
      exports: new Map(),
      stars: this.binding('*', 'export'),
      commonjs: this.binding('module.exports', 'export'),
      mentions: new Map(),
    });
  }

  /** `name` is what an anonymous function or class here would be called. */
  abstract expression(node: ES.Node, name?: string): S.Expr;
  abstract statements(nodes: ES.Node[]): void;

  cursorIn(fn: S.Fn, self: Self): Cursor {
    return { fn, self, varScope: this.scope, path: undefined, loop: undefined, isReachable: true, blockEnd: fn.end };
  }

  inScope<T>(build: () => T): T {
    const parent = this.scope;
    this.scope = { names: new Map(), parent };
    const result = build();
    this.scope = parent;
    return result;
  }

  /** Builds code that may not run, and returns the path at its end, or null if it never gets there. */
  branch(end: number, path: S.Path | undefined, build: () => void): S.Path | undefined | null {
    const before = this.at;
    this.at = { ...before, path, blockEnd: end, isReachable: true };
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

  binding(name: string, role: S.Binding['role'] = 'variable', fn = this.at.fn): S.Binding {
    const unset = undefined;
    return {
      kind: 'binding',
      name,
      role,
      fn,
      assignments: [],
      refs: [],
      patches: unset,
      additions: unset,
      type: unset,
    };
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
    binding.assignments.push({ value, fn: this.at.fn, start, end: this.at.blockEnd });
  }

  /** A nameless variable, for a value that goes to several places. */
  hold(value: S.Expr): S.Binding {
    const binding = this.binding('');
    this.assign(binding, value, 0);
    return binding;
  }

  mention<T extends S.Expr>(name: string, node: T): T {
    const list = this.file.mentions.get(name);
    if (list) list.push(node);
    else this.file.mentions.set(name, [node]);
    return node;
  }

  unknown({ start, end }: S.Span): S.Unknown {
    return { kind: 'unknown', file: this.file, start, end, into: undefined };
  }

  literal({ start, end }: S.Span, value: S.Primitive): S.Literal {
    return { kind: 'literal', file: this.file, start, end, into: undefined, value };
  }

  global({ start, end }: S.Span, name: string): S.Global {
    return this.mention(name, { kind: 'global', file: this.file, start, end, into: undefined, name });
  }

  ref({ start, end }: S.Span, binding: S.Binding): S.Ref {
    const { fn, loop } = this.at;
    const ref: S.Ref = { kind: 'ref', file: this.file, start, end, into: undefined, binding, fn, loop };
    binding.refs.push(ref);
    return ref;
  }

  member({ start, end }: S.Span, object: S.Expr, name: string): S.Member {
    const member: S.Member = { kind: 'member', file: this.file, start, end, into: undefined, object, name };
    object.into = member;
    return this.mention(name, member);
  }

  index({ start, end }: S.Span, object: S.Expr, key?: S.Expr): S.Index {
    return adopt({ kind: 'index', file: this.file, start, end, into: undefined, object, key }, [object]);
  }

  spread({ start, end }: S.Span, value: S.Expr): S.Spread {
    return adopt({ kind: 'spread', file: this.file, start, end, into: undefined, value }, [value]);
  }

  array({ start, end }: S.Span, items: S.Expr[]): S.ArrayExpr {
    return adopt({ kind: 'array', file: this.file, start, end, into: undefined, items }, items);
  }

  template({ start, end }: S.Span, parts: S.Expr[]): S.Template {
    return { kind: 'template', file: this.file, start, end, into: undefined, parts };
  }

  operation({ start, end }: S.Span, operator: string, operands: S.Expr[]): S.Operation {
    return adopt({ kind: 'operation', file: this.file, start, end, into: undefined, operator, operands }, operands);
  }

  object({ start, end }: S.Span): S.ObjectExpr {
    return { kind: 'object', file: this.file, start, end, into: undefined, entries: [] };
  }

  /** Adds a property to an object literal, or to whatever a variable holds. */
  addEntry(owner: S.ObjectExpr | S.Binding, { start, end }: S.Span, key: S.Entry['key'], value: S.Expr): void {
    const entry: S.Entry = { kind: 'entry', start, end, key, value, owner };
    value.into = entry;
    (owner.kind === 'object' ? owner.entries : (owner.patches ??= [])).push(entry);
  }

  call({ start, end }: S.Span, callee: S.Expr, args: S.Expr[], form: S.Call['form'] = 'call'): S.Call {
    const { file } = this;
    const { fn, path, loop } = this.at;
    const into = undefined;
    const call: S.Call = {
      kind: 'call',
      file,
      start,
      end,
      into,
      callee,
      args,
      form,
      fn,
      path,
      loop,
      stores: undefined,
    };
    callee.into = call;
    fn.calls.push(call);
    if (callee.kind === 'ref' && SPAWNER_NAME.test(callee.binding.name)) this.mention(callee.binding.name, callee);
    return adopt(call, args);
  }

  import({ start, end }: S.Span, specifier: string, runs = true): S.Import {
    const { file } = this;
    const { fn, path, loop } = this.at;
    const node: S.Import = { kind: 'import', file, start, end, into: undefined, specifier, runs, fn, path, loop };
    file.imports.push(node);
    return specifier.startsWith('.') ? node : this.mention(moduleMention(canonicalSpecifier(specifier)), node);
  }

  exit(value?: S.Expr): void {
    const exit: S.Exit = { kind: 'exit', fn: this.at.fn, value, path: this.at.path };
    if (value) value.into = exit;
    this.at.fn.exits.push(exit);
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
      calls: [],
      isGetter: false,
      throws: false,
    };
    if (parent) this.file.functions.push(fn);
    return fn;
  }

  newClass({ start, end }: S.Span, name: string, construct: S.Fn): S.Class {
    const node: S.Class = {
      kind: 'class',
      file: this.file,
      start,
      end,
      into: undefined,
      name,
      base: undefined,
      construct,
      superCall: undefined,
      members: new Map(),
      statics: new Map(),
      selves: [],
    };
    construct.owner = node;
    this.file.classes.push(node);
    return node;
  }

  /** The binding of a class's member, made on first use. */
  field(owner: S.Class, name: string, isStatic: boolean): S.Binding {
    const table = isStatic ? owner.statics : owner.members;
    let binding = table.get(name);
    if (!binding) table.set(name, (binding = this.binding(name, 'member', owner.construct)));
    return binding;
  }

  /** A property's name, or its expression when it is computed. */
  key(node: ES.Node, computed: boolean): string | S.Expr {
    if (node.type === 'Literal') return String(node.value);
    if (node.type === 'PrivateIdentifier') return `#${node.name}`;
    return node.type === 'Identifier' && !computed ? node.name : this.expression(node);
  }
}

function adopt<T extends S.Expr>(parent: T, children: S.Expr[]): T {
  for (const child of children) child.into = parent;
  return parent;
}
