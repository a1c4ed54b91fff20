// Who calls what: the activations of every function, and the edges between them.
import { member } from '../ir/implied.js';
import type { AccessPath } from '../ir/language.js';
import type { Call, Class, Expr, Fn, Import, Member, Param, SourceFile, Store } from '../ir/nodes.js';
import { functionAround } from '../ir/queries.js';
import { addNew, append, cached, NONE, plus } from '../maps.js';
import type { Codebase } from './codebase.js';
import { Constraints, Variable } from './constraints.js';
import type { Choice } from './copies.js';
import { Dispatcher } from './dispatch.js';
import type { Idle } from './idle.js';
import { Linker } from './links.js';
import type { Modules } from './modules.js';
import { PointsTo } from './points-to.js';
import { isCurrent, SCALAR, type Activation, type Closure, type Edge, type Invocation, type Token } from './tokens.js';
import { Types } from './types.js';

/** How closely a function was read, beyond what the solver does: its values and tests, or every word of it. */
export type Detail = 'values' | 'text';

export class CallGraph {
  readonly solver = new Constraints();
  readonly codebase: Codebase;
  readonly files: SourceFile[];
  readonly pointsTo: PointsTo;
  readonly types: Types;
  readonly linker: Linker;
  readonly dispatcher: Dispatcher;
  /** With those that no root leads to. */
  readonly allActivations = new Map<Fn, Activation[]>();
  /** The functions that lead to a site. */
  readonly hot = new Set<Fn>();
  /** What an edit must leave as it is, for the findings to hold. */
  readonly details = new Map<Fn, Detail>();
  /** The functions whose callers may decide a spawn or a write. */
  readonly wrappers = new Set<Fn>();
  /** The functions that a root leads to. */
  readonly live = new Set<Fn>();
  /** What has become live since `Roots` last looked. */
  readonly newlyLive: Activation[] = [];
  readonly #tops = new Map<SourceFile, Activation>();
  readonly #instances = new Map<Class, Variable>();
  /** The accessors in the project, as "get name" or "set name". */
  readonly #accessors = new Set<string>();
  readonly #getterNames = new Set<string>();
  readonly #accessorCalls = new Map<Expr, Map<string, Call>>();
  readonly #imports = new Map<Fn, Import[]>();

  /** `isWatched` picks what may be a site's callee, among the things that come from packages. */
  constructor(
    modules: Modules,
    readonly idle: Idle,
    isWatched: (path: AccessPath) => boolean,
  ) {
    this.codebase = modules.codebase;
    this.files = this.codebase.sorted();
    this.pointsTo = new PointsTo(this.solver, modules, this, isWatched);
    this.types = new Types(modules, this.files);
    this.linker = new Linker(this);
    this.dispatcher = new Dispatcher(this);
    for (const { functions, imports } of this.files) {
      for (const node of imports) if (node.runs) append(this.#imports, node.fn, node);
      for (const { accessor, name } of functions) {
        if (!accessor) continue;
        this.#accessors.add(`${accessor} ${name}`);
        this.#getterNames.add(name);
      }
    }
    for (const file of this.files) this.top(file);
  }

  top(file: SourceFile): Activation {
    return this.#tops.get(file) ?? cached(this.#tops, file, () => this.#newActivation(file.top, undefined, {}));
  }

  activationsOf(fn: Fn): Activation[] {
    return this.allActivations.get(fn)?.filter(({ isLive }) => isLive) ?? [];
  }

  /** What an expression may point to, once all is solved. */
  tokensOf(expr: Expr, activation: Activation): readonly Token[] {
    return this.solver.tokensOf(this.pointsTo.of(expr, activation));
  }

  /** The instances of a class and of its subclasses. */
  instancesOf(node: Class): Variable {
    return cached(this.#instances, node, () => new Variable());
  }

  read(fn: Fn, detail: Detail = 'values'): void {
    if (detail === 'text' || !this.details.has(fn)) this.details.set(fn, detail);
  }

  /** Marks a function as leading to a site, and so all that call it. Says whether that is new. */
  heat(fn: Fn): boolean {
    if (!addNew(this.hot, fn)) return false;
    this.read(fn);
    this.pointsTo.activateFunction(fn);
    // The callers of a passive closure are marked when they link to its twin.
    for (const { incoming } of this.allActivations.get(fn) ?? [])
      for (const { from, link } of incoming)
        if (link?.closure.isActive !== false) this.solver.later(() => this.heat(from.fn));
    return true;
  }

  /** Marks activations as reached from a root, and all that they lead to. `rootsIn` gives those that come with one. */
  markLive(pending: Activation[], rootsIn?: ReadonlyMap<Activation | undefined, Activation[]>): void {
    for (let activation; (activation = pending.pop());) {
      if (activation.isLive) continue;
      activation.isLive = true;
      this.live.add(activation.fn);
      this.newlyLive.push(activation);
      for (const edge of activation.outgoing) if (!edge.to.isLive && isCurrent(edge)) pending.push(edge.to);
      for (const root of rootsIn?.get(activation) ?? NONE) pending.push(root);
    }
  }

  activate(closure: Closure, choice: Choice): Activation {
    return cached(closure.copies, choice.key, () => this.#newActivation(closure.fn, closure.activation, choice));
  }

  connect(edge: Edge): void {
    const { from, to, link } = edge;
    from.outgoing = plus(from.outgoing, edge);
    to.incoming = plus(to.incoming, edge);
    for (const [param, variable] of to.params) this.pointsTo.pass(edge, param, variable);
    if (from.isLive) this.markLive([to]);
    if (link?.closure.isActive !== false && this.hot.has(to.fn)) this.heat(from.fn);
  }

  load(site: Call | Import, file: SourceFile | undefined, from: Activation): void {
    if (file)
      this.connect({ site, from, to: this.top(file), kind: 'import', args: [], link: undefined, isStale: false });
  }

  invoke(call: Call, activation: Activation): Invocation {
    const known = activation.invocations.get(call);
    if (known) return known;
    const [opaque, result] = [undefined, undefined];
    const invocation: Invocation = {
      call,
      activation,
      links: NONE,
      externals: NONE,
      expansions: NONE,
      opaque,
      hasEscaped: false,
      result,
    };
    activation.invocations.set(call, invocation);
    this.solver.later(() => this.dispatcher.resolve(invocation));
    return invocation;
  }

  /** A call's invocation, solved. That of an idle call is made only now. */
  invocationOf(call: Call, activation: Activation): Invocation {
    const invocation = this.invoke(call, activation);
    this.solver.solve();
    return invocation;
  }

  resultOf(call: Call, activation: Activation): Variable {
    if (this.idle.givesScalar(call)) return this.solver.constant(SCALAR);
    return (this.invoke(call, activation).result ??= new Variable());
  }

  splitOn(param: Param): void {
    this.linker.splitOn(param);
  }

  getterCall(read: Member): Call | undefined {
    return this.#getterNames.has(read.name) ? this.#accessorCall(read, `get ${read.name}`, []) : undefined;
  }

  #newActivation(
    fn: Fn,
    outer: Activation | undefined,
    { given, creator, takesNoFunction }: Partial<Choice>,
  ): Activation {
    const self = given?.get(-1);
    const activation: Activation = {
      id: this.solver.nextId(),
      fn,
      outer,
      creator,
      given,
      takesNoFunction,
      self: self ? this.solver.constant(self) : fn.usesThis ? new Variable() : this.solver.empty,
      variables: new Map(),
      params: NONE,
      invocations: new Map(),
      incoming: NONE,
      outgoing: NONE,
      isRoot: !outer,
      isLive: false,
    };
    append(this.allActivations, fn, activation);
    this.solver.later(() => this.#run(activation));
    return activation;
  }

  #run(activation: Activation): void {
    const { fn } = activation;
    for (const call of this.idle.busyCalls(fn)) this.invoke(call, activation);
    for (const store of fn.stores) {
      this.pointsTo.heap.store(store, activation);
      const setter = typeof store.key === 'string' && this.#accessorCall(store, `set ${store.key}`, [store.value]);
      if (setter) this.invoke(setter, activation);
    }
    for (const { binding, assignment } of fn.outerAssignments) this.pointsTo.assign(binding, assignment, activation);
    for (const node of this.#imports.get(fn) ?? []) this.load(node, this.codebase.targetOf(node), activation);
    for (const read of fn.reads) {
      const getter = this.idle.isBusyGetter(read.name) && this.getterCall(read);
      if (getter) this.invoke(getter, activation);
    }
  }

  #accessorCall(at: Member | Store, key: string, args: Expr[]): Call | undefined {
    if (!this.#accessors.has(key)) return undefined;
    const { file, start, end, object } = at;
    return cached(
      cached(this.#accessorCalls, object, () => new Map<string, Call>()),
      key,
      () => {
        const { fn, path, loop } =
          at.kind === 'store' ? at : { fn: functionAround(at), path: undefined, loop: undefined };
        const [into, self, written, callee] = [undefined, undefined, undefined, member(object, key)];
        return { kind: 'call', file, start, end, into, callee, args, form: 'accessor', self, written, fn, path, loop };
      },
    );
  }
}
