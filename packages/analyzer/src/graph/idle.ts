// An idle call does nothing but give its result, as `text.trim()` and `isRecord(value)` do. Most calls are idle, and
// the solver looks at one only when something reads that result.
import { Expansion } from '../ir/implied.js';
import type { AccessPath } from '../ir/language.js';
import type { Call, Entry, Expr, Fn, SourceFile } from '../ir/nodes.js';
import { alternativesOf, calleeName } from '../ir/queries.js';
import { MAX_ACCESS_PATH, MAX_IDLE_DEPTH } from '../limits.js';
import { append, cached, NONE } from '../maps.js';
import type { Modules } from './modules.js';

/** What the doctrine looks at, whatever it does: a stub of a spawner is still a spawner. */
export interface Wanted {
  call: (call: Call) => boolean;
  function: (fn: Fn) => boolean;
  /** Whether something from a package may be the callee of a site, or a module that holds one. */
  package: (path: AccessPath) => boolean;
}

/** The functions that something runs and that must be idle in their turn, or undefined if it does more. */
type Runs = Fn[] | undefined;

export class Idle {
  /** The project's functions under the names of built-in methods. One that `bind` makes is undefined. */
  readonly #namesakes = new Map<string, (Fn | undefined)[]>();
  /** The names of the namesakes that some idle call may really call. */
  readonly #skipped = new Set<string>();
  readonly #busyGetters = new Set<string>();
  readonly #runs = new Map<Fn, Runs>();
  readonly #verdicts = Array.from({ length: MAX_IDLE_DEPTH }, () => new Map<Fn, boolean>());
  readonly #busyCalls = new Map<Fn, Call[]>();

  /** `hotNames` are the names of built-in methods whose namesakes are known to lead to a site. */
  constructor(
    private readonly modules: Modules,
    files: Iterable<SourceFile>,
    private readonly wanted: Wanted,
    readonly hotNames: ReadonlySet<string>,
  ) {
    for (const file of files) {
      for (const [name, fn] of this.namesakesIn(file)) append(this.#namesakes, name, fn);
      for (const name of outlineOf(file).busyGetters) this.#busyGetters.add(name);
    }
  }

  namesakesIn(file: SourceFile): [name: string, Fn | undefined][] {
    const found: [string, Fn | undefined][] = [];
    for (const { key, value } of [...file.namesakes, ...outlineOf(file).exported]) {
      const fn = isFunction(value) ? value : this.#declared(value);
      if (fn || (value.kind === 'call' && calleeName(value) === 'bind')) found.push([key as string, fn]);
    }
    return found;
  }

  /** The names that were taken for a built-in's, though a function of that name has proved to lead to a site. */
  mistakenNames(hot: ReadonlySet<Fn>): string[] {
    return [...this.#namesakes].flatMap(([name, functions]) =>
      !this.hotNames.has(name) && this.#skipped.has(name) && functions.some((fn) => fn && hot.has(fn)) ? name : [],
    );
  }

  /** The calls that count whether or not anything reads their result. */
  busyCalls(fn: Fn): Call[] {
    return cached(this.#busyCalls, fn, () => fn.calls.filter((call) => !this.isIdle(call)));
  }

  isIdle(call: Call): boolean {
    return this.#areIdle(this.#runsOfCall(call), MAX_IDLE_DEPTH);
  }

  isIdleFunction(fn: Fn): boolean {
    return this.#areIdle([fn], MAX_IDLE_DEPTH);
  }

  /** Whether a function is written in an idle call, or inside one that is. Only that call can run it. */
  isAsleep({ into, parent }: Fn): boolean {
    if (!parent) return false;
    return (into?.kind === 'call' && this.isIdle(into)) || this.isAsleep(parent);
  }

  /** Whether reading a property of this name may do more than give a value. */
  isBusyGetter(name: string): boolean {
    return this.#busyGetters.has(name);
  }

  isShadowed(name: string): boolean {
    return this.#namesakes.has(name);
  }

  /** Whether a call's result is a text, a number or the like, which spares looking at the call. */
  givesScalar(call: Call): boolean {
    const { callee, file } = call;
    if (callee.kind === 'member' && file.language.givesScalar?.(callee.name)) return !this.isShadowed(callee.name);
    return call.form === 'call' && (this.#declared(callee)?.exits.every(({ value }) => isScalar(value)) ?? false);
  }

  #areIdle(functions: Runs, depth: number): boolean {
    if (!functions) return false;
    const verdicts = this.#verdicts[depth - 1];
    for (const fn of functions) {
      const runs = (): Runs => cached(this.#runs, fn, () => this.#runsOfFunction(fn));
      if (!verdicts || !cached(verdicts, fn, () => this.#areIdle(runs(), depth - 1))) return false;
    }
    return true;
  }

  #runsOfFunction(fn: Fn): Runs {
    if (fn.throws || fn.outerAssignments.length > 0 || outlineOf(fn.file).busy.has(fn)) return undefined;
    if (!fn.stores.every(({ object }) => isMadeIn(object, fn)) || this.wanted.function(fn)) return undefined;
    if (this.#busyGetters.size > 0 && fn.reads.some(({ name }) => this.#busyGetters.has(name))) return undefined;
    const all: Fn[] = [];
    for (const call of fn.calls) {
      const runs = fillsOwnList(call) ? NONE : this.#runsOfCall(call);
      if (!runs) return undefined;
      all.push(...runs);
    }
    return all;
  }

  #runsOfCall(call: Call): Runs {
    const runs = this.#runsOfMethod(call) ?? this.#runsOfNamed(call);
    return runs && !this.wanted.call(call) ? runs : undefined;
  }

  #runsOfMethod({ callee, args, form, file }: Call): Runs {
    if (callee.kind !== 'member' || form === 'new') return undefined;
    const kind = file.language.methodKind(callee.name);
    if (kind === undefined || kind === 'standard') return undefined;
    const namesakes = madeAs(callee.object)?.kind === 'array' ? undefined : this.#namesakes.get(callee.name);
    if (namesakes) {
      // The project's own method matters only for what it is handed, or for the site that it leads to.
      if (!args.every(isFunction) || namesakes.includes(undefined) || this.hotNames.has(callee.name)) return undefined;
      this.#skipped.add(callee.name);
    }
    const callbacks: Fn[] = [];
    for (const arg of args) {
      const callback = isFunction(arg) ? arg : kind === 'calling' ? this.#declared(arg) : undefined;
      if (callback) callbacks.push(callback);
      else if (kind === 'calling' && !this.#runsNothing(arg)) return undefined;
    }
    return callbacks;
  }

  /** Whether an argument is plainly no function, or is one such as `Boolean`. */
  #runsNothing(arg: Expr): boolean {
    const path = this.pathOf(arg);
    if (path) return arg.file.language.runsNothing(path) && !this.wanted.package(path);
    const value = this.#valueOf(arg) ?? arg;
    return isScalar(value) || value.kind === 'literal' || value.kind === 'array' || value.kind === 'object';
  }

  /** A call of a function that its name alone leads to: one of the project's, or a built-in. */
  #runsOfNamed(call: Call): Runs {
    const { callee, args, form, file } = call;
    if (args.some(isFunction)) return undefined;
    const own = this.#declared(callee);
    if (own) return form === 'call' ? [own] : undefined;
    const path = this.pathOf(callee);
    if (!path || !file.language.isBuiltin(path) || this.wanted.package(path)) return undefined;
    const model = file.language.functionModel(path);
    if (!model) return file.language.runsNothing(path) ? NONE : undefined;
    const made = new Expansion(call);
    model(made, call);
    return made.calls.length === 0 && made.stores.every(({ object }) => object.into === undefined) ? NONE : undefined;
  }

  #declared(name: Expr): Fn | undefined {
    const value = this.#valueOf(name);
    return value?.kind === 'function' ? value : undefined;
  }

  #valueOf(name: Expr): Expr | undefined {
    const assignments = this.modules.declarationOf(name)?.assignments;
    return assignments?.length === 1 ? assignments[0]?.value : undefined;
  }

  /** The global or the part of a package that an expression names. */
  pathOf(expr: Expr | undefined, steps = MAX_ACCESS_PATH): AccessPath | undefined {
    if (!expr || steps === 0) return undefined;
    const { language } = expr.file;
    switch (expr.kind) {
      case 'global':
        return language.memberOf({ module: '', name: '' }, expr.name);
      case 'import':
        return this.modules.isPackage(expr) ? { module: language.moduleName(expr.specifier), name: '' } : undefined;
      case 'member': {
        const owner = this.pathOf(expr.object, steps - 1);
        return owner && language.memberOf(owner, expr.name);
      }
      default:
        return expr.kind === 'ref' ? this.pathOf(this.#valueOf(expr), steps - 1) : undefined;
    }
  }
}

interface Outline {
  exported: Pick<Entry, 'key' | 'value'>[];
  busyGetters: string[];
  /** The functions that load a module, or that make a function which they do not hand straight to a call. */
  busy: Set<Fn | undefined>;
}

const outlines = new WeakMap<SourceFile, Outline>();

export function outlineOf(file: SourceFile): Outline {
  return cached(outlines, file, () => {
    const { functions, exports, imports, language } = file;
    const getters = functions.filter(
      ({ accessor, calls, stores }) => accessor === 'get' && calls.length + stores.length,
    );
    const made = functions.filter((fn) => fn.into?.kind !== 'call' || fn.into.callee === fn);
    return {
      exported: [...exports].flatMap(([key, { assignments }]) =>
        language.methodKind(key) ? assignments.map(({ value }) => ({ key, value })) : [],
      ),
      busyGetters: getters.map(({ name }) => name),
      busy: new Set([...imports.map(({ fn }) => fn), ...made.map(({ parent }) => parent)]),
    };
  });
}

const isFunction = (expr: Expr): expr is Fn => expr.kind === 'function';

/** What an expression is, or what its variable is given once and for all. */
function madeAs(expr: Expr): Expr | undefined {
  if (expr.kind !== 'ref') return expr;
  const { assignments } = expr.binding;
  return assignments.length === 1 ? assignments[0]?.value : undefined;
}

function isMadeIn(expr: Expr, fn: Fn): boolean {
  const kind = expr.kind === 'ref' && expr.binding.fn === fn ? madeAs(expr)?.kind : undefined;
  return kind === 'array' || kind === 'object';
}

function fillsOwnList({ callee, args, fn, file }: Call): boolean {
  if (callee.kind !== 'member' || !isMadeIn(callee.object, fn) || madeAs(callee.object)?.kind !== 'array') return false;
  return file.language.runsNothing(callee.name) && !args.some(isFunction);
}

/** A short text may be a key, so a literal one does not count. */
function isScalar(expr: Expr | undefined): boolean {
  if (expr?.kind === 'operation') return alternativesOf(expr.operator, expr.operands)?.every(isScalar) ?? true;
  return !expr || expr.kind === 'template' || (expr.kind === 'literal' && !/string|number/.test(typeof expr.value));
}
