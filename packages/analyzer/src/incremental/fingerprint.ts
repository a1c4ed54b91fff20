// All of a file that an analysis can have depended on. Two versions with the same fingerprint give the same findings.
// It leaves out positions, comments, unused helpers, and idle code whose result goes nowhere. In a function that only
// the solver has looked at, it also leaves out tests, texts and arithmetic.
import type { Policy } from '@subagent-doctrine/policy';
import { speaksOfLevels } from '../agents/guards.js';
import { DepthKey } from '../effects/depth-key.js';
import { definitionsIn } from '../effects/tool-index.js';
import { wantedBy } from '../effects/wanted.js';
import type { Detail } from '../graph/call-graph.js';
import type { Codebase } from '../graph/codebase.js';
import { Idle, outlineOf } from '../graph/idle.js';
import { KeyParameters } from '../graph/key-parameters.js';
import { Modules } from '../graph/modules.js';
import { isKeyText } from '../graph/points-to.js';
import type * as IR from '../ir/nodes.js';
import { alternativesOf, excerpt } from '../ir/queries.js';
import { cached } from '../maps.js';
import { unusedHelpers } from './unused.js';

export interface Fingerprint {
  parts: unknown[];
  /** Where those parts lie in the text. */
  offsets: number[];
  /** The functions that count, in the order of the source. */
  functions: IR.Fn[];
}

/** `detailOf` says how closely the analysis read each of the functions that count. */
export function fingerprint(
  policy: Policy,
  codebase: Codebase,
  hotNames: ReadonlySet<string>,
  file: IR.SourceFile,
  detailOf: (fn: IR.Fn, position: number) => Detail | undefined,
): Fingerprint {
  const modules = new Modules(codebase);
  const wanted = wantedBy(policy, modules);
  const idle = new Idle(modules, codebase.files.values(), wanted, hotNames);
  const unused = unusedHelpers(codebase, idle, file);
  const isUnused = (fn: IR.Fn): boolean => [...unused].some(({ assignments }) => assignments[0]?.value === fn);
  const functions = [file.top, ...file.functions.filter((fn) => !idle.isAsleep(fn) && !isUnused(fn))];
  const details = new Map(functions.map((fn, position) => [fn, detailOf(fn, position)]));
  const printer = new Printer(idle, new KeyParameters(modules), wanted.mentionsAgentTool, details);
  printer.put(speaksOfLevels(file, new DepthKey(policy.config.depth)));
  printer.file(file, functions, unused);
  return { parts: printer.parts, offsets: printer.offsets, functions };
}

/** What several places may lead to. It is printed once, and named by its number. */
type Shared = IR.Fn | IR.Class | IR.Call | IR.ObjectExpr | IR.Binding | IR.Test | IR.Join;

class Printer {
  readonly parts: unknown[] = [];
  readonly offsets: number[] = [];
  readonly #shared = new Map<Shared, { id: number; isRead: boolean }>();
  /** Whether more than the solver has looked at the code that is being printed. */
  #isRead = true;

  constructor(
    private readonly idle: Idle,
    private readonly keys: KeyParameters,
    private readonly mentionsAgentTool: (expr: IR.Expr) => boolean,
    private readonly details: ReadonlyMap<IR.Fn, Detail | undefined>,
  ) {}

  put(...parts: unknown[]): void {
    for (const part of parts) this.parts.push(part);
  }

  file(file: IR.SourceFile, functions: IR.Fn[], unused: ReadonlySet<IR.Binding>): void {
    const { commonjs, tagged, classes, imports, stars } = file;
    const used = (names: Map<string, IR.Binding>) => new Map([...names].filter(([, binding]) => !unused.has(binding)));
    const [topLevel, exports] = [used(file.topLevel), used(file.exports)];
    this.#each(this.idle.namesakesIn(file), ([name, fn]) => this.put(name, fn?.name));
    this.put(outlineOf(file).busyGetters.join());
    this.put([...topLevel.keys()].join(), [...exports.keys()].join());
    for (const nodes of [functions, tagged, classes, [...topLevel.values(), ...exports.values(), commonjs]])
      this.#each<Shared | undefined>(nodes, (node) => this.#name(node));
    for (const nodes of [imports, stars]) this.#exprs(nodes);
    this.#each(definitionsIn(file), ({ handler, names }) => this.#exprs([handler, ...names]));
    // The map grows as it is printed, which keeps a long chain of variables or statements off the stack.
    for (const [node, { isRead }] of this.#shared) {
      this.#isRead = isRead;
      this.#print(node);
    }
  }

  /** A callback in an idle call is read as closely as the function around it. */
  #enter(fn: IR.Fn | undefined): void {
    while (fn && !this.details.has(fn)) fn = fn.parent;
    this.#isRead = !fn || this.details.get(fn) !== undefined;
  }

  #each<T>(items: readonly T[], print: (item: T) => void): void {
    this.put(items.length);
    for (const item of items) print(item);
  }

  #span({ start, end }: IR.Span): void {
    this.offsets.push(start, end);
  }

  #name(node: Shared | undefined): void {
    this.put(node && cached(this.#shared, node, () => ({ id: this.#shared.size, isRead: this.#isRead })).id);
  }

  #print(node: Shared): void {
    this.put(node.kind);
    switch (node.kind) {
      case 'function':
        return this.#function(node);
      case 'call':
        this.#enter(node.fn);
        this.put(node.form, this.idle.isIdle(node), this.#isRead && excerpt(node.callee));
        this.#exprs([node.callee, node.self, ...node.args]);
        this.#span(node);
        this.put(node.into?.kind);
        return this.#step(node);
      case 'class':
        this.#enter(node.construct.parent);
        this.put(node.name, [...node.fields.keys()].join());
        this.#each([...node.fields.values(), ...node.implements], (type) => this.#type(type));
        this.#exprs([node.construct, node.base]);
        return this.#each(node.entries, (entry) => this.#property(entry));
      case 'object':
        this.#span(node);
        this.put(node.native, node.into?.kind);
        return this.#each(node.entries, (entry) => this.#property(entry));
      case 'binding':
        return this.#binding(node);
      case 'test':
        this.put(node.holds);
        this.#expr(node.test);
        return this.#path(node.path);
      case 'join':
        return this.#each([node.path, ...node.arms], (path) => this.#path(path));
    }
  }

  #function(fn: IR.Fn): void {
    const { idle } = this;
    const { into, parent } = fn;
    if (parent) this.#span(fn);
    this.put(fn.name, fn.accessor, fn.usesThis, fn.throws, idle.isIdleFunction(fn), into?.kind);
    this.#enter(parent);
    const holder = into?.kind === 'entry' ? into.owner : into?.kind === 'call' ? into : undefined;
    for (const node of [parent, fn.owner, holder]) this.#name(node);

    this.#enter(fn);
    if (this.details.get(fn) === 'text') this.put(fn.file.text.slice(fn.start, fn.end));
    this.#type(fn.returns);
    this.#each(fn.params, ({ index, isRest }) => this.put(isRest, this.#isRead && this.keys.has(fn, index)));
    this.#exprs([...idle.busyCalls(fn), ...fn.reads.filter(({ name }) => idle.isBusyGetter(name))]);
    this.#each(fn.outerAssignments, ({ binding }) => this.#name(binding));
    this.#each(fn.stores, (store) => {
      this.#span(store);
      this.#expr(store.object);
      this.#property(store);
      this.#step(store);
    });
    this.#each(fn.exits, ({ value, path }) => {
      this.#expr(value);
      this.#path(path);
    });
  }

  #binding({ name, isExport, fn, type, declares, assignments }: IR.Binding): void {
    this.put(name, isExport);
    this.#name(fn);
    for (const each of [type, declares]) this.#type(each);
    this.#each(assignments, (assignment) => {
      this.#enter(assignment.fn);
      this.#name(assignment.fn);
      this.#expr(assignment.value);
      this.#path(assignment.path);
      if (assignments.length > 1) this.#span(assignment);
    });
  }

  #property({ key, value }: IR.Entry | IR.Store): void {
    if (typeof key === 'object') this.#expr(key);
    else this.put(key);
    this.#expr(value);
  }

  #step({ fn, path, loop }: IR.Call | IR.Store | IR.Import): void {
    this.#name(fn);
    this.#path(path);
    this.#loop(loop, this.#isRead);
  }

  #path(start: IR.Path | undefined): void {
    let path = this.#isRead ? start : undefined;
    while (path?.kind === 'call' && this.idle.isIdle(path)) path = path.path;
    this.#name(path);
  }

  #loop(innermost: IR.Loop | undefined, isCounted: boolean): void {
    for (let loop = innermost; loop; loop = loop.outer) {
      this.#span(loop);
      if (!isCounted) continue;
      this.put(loop.repeats, loop.counter?.step);
      this.#exprs([loop.over, loop.counter?.from]);
      this.#name(loop.counter?.binding);
    }
    this.put(innermost !== undefined);
  }

  #exprs(exprs: (IR.Expr | undefined)[]): void {
    this.#each(exprs, (expr) => this.#expr(expr));
  }

  #expr(expr: IR.Expr | undefined): void {
    this.put(expr?.kind);
    if (!expr) return;
    this.#type(expr.file.casts.get(expr));
    if (!this.#isRead && this.#isScalar(expr)) return this.put(this.mentionsAgentTool(expr));
    this.#span(expr);
    switch (expr.kind) {
      case 'literal':
        return this.put(expr.value);
      case 'template':
        return this.#exprs(expr.parts);
      case 'ref':
        if (expr.binding.assignments.length > 1) this.#loop(expr.loop, false);
        return this.#name(expr.binding);
      case 'global':
        return this.put(expr.name);
      case 'member':
        this.put(expr.name);
        return this.#expr(expr.object);
      case 'index':
        return this.#exprs([expr.object, expr.key]);
      case 'import':
        this.put(expr.specifier, expr.runs);
        return this.#step(expr);
      case 'array':
        return this.#exprs(expr.items);
      case 'spread':
        return this.#expr(expr.value);
      case 'operation':
        this.put(expr.operator);
        return this.#exprs(this.#isRead ? expr.operands : (alternativesOf(expr.operator, expr.operands) ?? []));
      case 'param':
        this.put(expr.index);
        return this.#name(expr.fn);
      case 'this':
        return this.#name(expr.fn);
      case 'unknown':
        return;
      default:
        return this.#name(expr);
    }
  }

  /** Whether the solver takes it for a text or a number, without looking inside. */
  #isScalar(expr: IR.Expr): boolean {
    if (expr.kind === 'literal') return typeof expr.value === 'string' && !isKeyText(expr.value);
    if (expr.kind === 'operation') return !alternativesOf(expr.operator, expr.operands);
    return expr.kind === 'template' || (expr.kind === 'call' && this.idle.givesScalar(expr));
  }

  #type(type: IR.Type | undefined): void {
    this.put(type?.kind);
    if (type?.kind === 'name') this.#expr(type.name);
    else if (type?.kind === 'collection') this.#type(type.element);
    else if (type?.kind === 'union') this.#each(type.arms, (arm) => this.#type(arm));
    else if (type?.kind === 'shape') {
      this.put([...type.members.keys()].join());
      this.#each([...type.members.values()], (member) => this.#type(member));
    }
  }
}
