import { Builder as Base, type Scope, type Self } from '../../ir/builder.js';
import { packageMember } from '../../ir/implied.js';
import type { AccessPath, Language } from '../../ir/language.js';
import type { Binding, Expr, Fn, Span } from '../../ir/nodes.js';
import { MAX_ACCESS_PATH } from '../../limits.js';
import type { PythonModules } from './modules.js';
import type { Node } from './parse.js';
import { dottedName, isBuiltinName } from './platform.js';

export abstract class Builder extends Base {
  /** The scopes of class bodies, which their methods do not see. */
  readonly classScopes = new Set<Scope>();
  /** The list that each generator's `yield` adds to. */
  readonly yields = new Map<Fn, Binding>();
  readonly #bodies: (() => void)[] = [];

  constructor(
    name: string,
    text: string,
    language: Language,
    readonly modules: PythonModules,
  ) {
    super(name, text, language);
  }

  /** `name` is what a lambda here would be called. */
  abstract expression(node: Node, name?: string): Expr;
  abstract statement(node: Node): void;
  abstract block(node: Node): void;

  /** Python declares nothing. A function's body waits for the code around it, and so finds every name that this assigns. */
  later(fn: Fn, self: Self, build: () => void): void {
    let { scope } = this;
    while (this.classScopes.has(scope) && scope.parent) scope = scope.parent;
    this.#bodies.push(() => {
      this.scope = scope;
      this.inFunction(fn, self, build);
    });
  }

  buildBodies(): void {
    const { scope } = this;
    for (const build of this.#bodies) build();
    this.scope = scope;
  }

  name(at: Span, name: string): Expr {
    const binding = this.lookup(name);
    const first = binding?.assignments[0];
    // `self` is a parameter, and so is given its value at the very start.
    if (first?.value.kind === 'this' && first.start === 0)
      return { ...first.value, start: at.start, end: at.end, into: undefined };
    if (binding) return this.ref(at, binding);
    if (name === '__file__') return this.global(at, '__filename');
    if (isBuiltinName(name)) return packageMember(this.unknown(at), 'python:builtins', name);
    // It comes from an `import *`, or from a `global` in a function further down.
    const own = this.import(at, this.file.name, false);
    own.resolution = { kind: 'file', file: this.file.name };
    return this.member(at, own, name);
  }

  /** A method's call that stands for an operator or a built-in. What lacks the method is left alone. */
  method(at: Span, receiver: Expr, name: string, args: Expr[]): Expr {
    return this.call(at, this.member(at, receiver, name), args, 'optional');
  }

  dict(at: Span, spreads: Expr[] = []): Extract<Expr, { kind: 'object' }> {
    const dict = this.object(at);
    dict.native = 'map';
    for (const source of spreads) this.addEntry(dict, undefined, source);
    return dict;
  }
}

/** What an expression stands for, past the variables that are only ever given one thing besides None. */
export function sourceOf(expr: Expr): Expr {
  let source = expr;
  for (let steps = 0; source.kind === 'ref' && steps < MAX_ACCESS_PATH; steps++) {
    const given = source.binding.assignments.filter(({ value }) => value.kind !== 'literal' || value.value !== null);
    if (!given[0] || given[1]) break;
    source = given[0].value;
  }
  return source;
}

/** The package and the dotted name of what this file's own imports show to be no part of the project. */
export function pathOf(expr: Expr): AccessPath | undefined {
  const names: string[] = [];
  let source = sourceOf(expr);
  for (; source.kind === 'member' && names.length < MAX_ACCESS_PATH; source = sourceOf(source.object))
    names.unshift(source.name);
  return source.kind === 'import' && source.resolution?.kind === 'package'
    ? { module: source.specifier, name: names.join('.') }
    : undefined;
}

/** The same for something standard, as in "os.path.join". Empty for all else. */
export function standardName(expr: Expr): string {
  const path = pathOf(expr);
  return (path && dottedName(path)) ?? '';
}
