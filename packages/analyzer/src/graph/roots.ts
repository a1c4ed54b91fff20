// Code that nothing in view calls still runs: a test, a host or a user of the library calls it.
import type { Fn } from '../ir/nodes.js';
import { calleeName, isConstructor } from '../ir/queries.js';
import { addNew, append } from '../maps.js';
import type { CallGraph } from './call-graph.js';
import type { Variable } from './constraints.js';
import { ANY_CALLER } from './copies.js';
import { isCurrent, UNKNOWN, type Activation, type Closure, type Invocation } from './tokens.js';

export class Roots {
  readonly #calledNames = new Set<string>();
  readonly #functions: Fn[];
  readonly #roots: Activation[];
  /** The roots that count although they have callers: entry points, and functions that only call each other. */
  readonly #forced = new Set<Activation>();
  readonly #watched = new Set<Activation>();
  readonly #settled = new Set<Activation>();

  constructor(
    private readonly graph: CallGraph,
    private readonly entries: ReadonlySet<Fn>,
  ) {
    const { files, idle } = graph;
    this.#roots = files.map((file) => graph.top(file));
    this.#functions = files.flatMap(({ functions }) => functions.filter((fn) => entries.has(fn) || !idle.isAsleep(fn)));
    for (const fn of [...files.map(({ top }) => top), ...this.#functions])
      for (const call of idle.busyCalls(fn)) this.#calledNames.add(calleeName(call));
  }

  /** Solves until every function has an activation that a root leads to. */
  complete(): void {
    const { graph } = this;
    // New roots and edges may take the place of old ones, so what is live is counted again after each growth.
    do {
      graph.solver.solve();
      this.#recount();
    } while (this.#grow() || graph.dispatcher.trackWatched() || this.#watchResults());
  }

  /** Gives a root to each function that nothing leads to. Says whether there was anything to do. */
  #grow(): boolean {
    const { graph, entries } = this;
    const isLive = (fn: Fn | undefined): boolean => fn !== undefined && graph.live.has(fn);
    const isMissing = (fn: Fn): boolean =>
      entries.has(fn)
        ? !graph.activationsOf(fn).some((each) => this.#forced.has(each))
        : !isLive(fn) || this.#lacksCopy(fn);
    // The order only saves work: a function whose name is called somewhere most likely gets a real caller.
    const stages = [(fn: Fn) => entries.has(fn) || !this.#calledNames.has(fn.name), isConstructor, () => true];
    let waiting = this.#functions;
    for (let hasGrown = false; ; hasGrown = true) {
      graph.solver.solve();
      waiting = waiting.filter(isMissing);
      const missing = waiting.filter(({ parent }) => isLive(parent));
      const outermost = missing.filter(({ parent }) => !parent?.parent);
      if (outermost.length === 0 && this.#settleLooseCalls()) continue;
      const due = stages
        .map((stage) => (outermost.length > 0 ? outermost : missing).filter(stage))
        .find(({ length }) => length > 0);
      if (!due) return hasGrown;
      // They first run with no arguments, which shows who among them calls whom.
      const opened = due.flatMap((fn) => this.#open(fn));
      graph.solver.solve();
      const uncalled = opened.filter(({ fn }) => entries.has(fn) || !this.#hasCaller(fn));
      for (const activation of uncalled.length > 0 ? uncalled : opened) {
        if (uncalled.length === 0 || entries.has(activation.fn)) this.#forced.add(activation);
        this.#makeRoot(activation);
      }
    }
  }

  /** A function whose callers are not all seen must still become active when it returns an active token. */
  #watchResults(): boolean {
    const { solver, pointsTo, hot } = this.graph;
    const blurred = hot.size > 0 ? this.#functions.filter((fn) => pointsTo.isBlurred(fn)) : [];
    const due = blurred.flatMap((fn) => this.graph.activationsOf(fn)).filter((each) => addNew(this.#watched, each));
    for (const activation of due)
      solver.whenActive(pointsTo.returned(activation), () => pointsTo.activateFunction(activation.fn));
    return due.length > 0;
  }

  /** Whether an uncalled function that leads to a site was given roots before some copy of the one around it ran. */
  #lacksCopy(fn: Fn): boolean {
    const { graph } = this;
    if (!fn.parent?.parent || !graph.hot.has(fn) || this.#hasCaller(fn)) return false;
    const outers = new Set(graph.activationsOf(fn).map(({ outer }) => outer));
    return graph.activationsOf(fn.parent).some((outer) => !outers.has(outer));
  }

  #hasCaller(fn: Fn): boolean {
    const all = this.graph.allActivations.get(fn) ?? [];
    return all.some(({ incoming }) => incoming.some((edge) => edge.from.fn !== fn && isCurrent(edge)));
  }

  #closureOf(fn: Fn, outer: Activation): Closure {
    return this.graph.pointsTo.tokenOf(fn, outer) as Closure;
  }

  /** A function's copy for any caller, in each copy of the function around it. */
  #open(fn: Fn): Activation[] {
    return (fn.parent ? this.graph.activationsOf(fn.parent) : []).map((outer) => {
      const activation = this.graph.activate(this.#closureOf(fn, outer), ANY_CALLER);
      if (fn.usesThis && !isConstructor(fn)) this.graph.solver.subset(this.#holderOf(fn, outer), activation.self);
      return activation;
    });
  }

  /** What a method is a method of. */
  #holderOf({ into, owner }: Fn, outer: Activation): Variable {
    const { solver, pointsTo } = this.graph;
    if (into?.kind !== 'entry') return solver.constant(UNKNOWN);
    return into.owner === owner?.prototype ? this.graph.instancesOf(owner) : pointsTo.of(into.owner, outer);
  }

  #makeRoot(activation: Activation): void {
    const { solver, linker } = this.graph;
    const { fn, outer, self, params, isRoot } = activation;
    this.graph.markLive([activation]);
    if (isRoot) return;
    activation.isRoot = true;
    this.#roots.push(activation);
    for (const [, variable] of params) solver.add(variable, UNKNOWN);
    if (!outer || !isConstructor(fn)) return;
    const instance = linker.instantiate(this.#closureOf(fn, outer), fn, activation);
    if (fn.usesThis) solver.subset(instance, self);
  }

  /** A root inside a function counts only in the copies of that function that run. */
  #recount(): void {
    const { graph } = this;
    const roots = new Map<Activation | undefined, Activation[]>();
    for (const each of this.#roots)
      if (!each.outer || this.#forced.has(each) || !this.#hasCaller(each.fn)) append(roots, each.outer, each);
    for (const all of graph.allActivations.values()) for (const each of all) each.isLive = false;
    graph.newlyLive.length = 0;
    graph.live.clear();
    graph.markLive([...(roots.get(undefined) ?? [])], roots);
  }

  /** A call that leads nowhere may be on a typed receiver, and may run the function that it is handed. */
  #settleLooseCalls(): boolean {
    const { graph } = this;
    const loose: Invocation[] = [];
    for (const activation of graph.newlyLive.splice(0))
      for (const invocation of addNew(this.#settled, activation) ? activation.invocations.values() : []) {
        const isDue = isLoose(invocation) || invocation.expansions.some(({ listener }) => listener);
        if (isDue && !invocation.call.written) loose.push(invocation);
      }
    const handed = loose.map(({ call, activation, expansions }) =>
      call.args.filter((arg) => {
        const mayRun = arg.kind === 'function' || expansions.some(({ listener }) => listener === arg);
        return (
          mayRun &&
          graph.tokensOf(arg, activation).some((token) => token.kind === 'closure' && !this.#hasCaller(token.fn))
        );
      }),
    );
    for (const [position, invocation] of loose.entries()) {
      if (isLoose(invocation)) graph.dispatcher.callByType(invocation);
      if (handed[position]?.length) graph.dispatcher.escape(invocation, handed[position]);
    }
    return loose.length > 0;
  }
}

export const isLoose = ({ call, links, externals, expansions, opaque }: Invocation): boolean =>
  links.length + externals.length + expansions.length === 0 && !opaque && call.form !== 'accessor';
