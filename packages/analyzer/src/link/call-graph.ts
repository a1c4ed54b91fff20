import type { Call, Expr, Fn } from '../extract/summary.js';
import { addNew, append, cached } from '../maps.js';

import { callbackArguments, calleeName, handlersIn, mayWrap, runsNothing } from './callbacks.js';
import { Cargo, isCallable, WRAPPED } from './cargo.js';
import { asClass } from './classes.js';
import type { Evaluator } from './evaluator.js';
import { Flow } from './flow.js';
import { encloses, extend, framesOf, NO_CALLERS, topOf, type Edge, type Trace } from './trace.js';
import { isNullish, isOpaque, type Frame, type Value } from './values.js';

const MAX_TRACE = 10;
const MAX_OPEN_TRACES = 150;

/** The search for what one call runs: its callee, or one of its arguments. */
interface Search {
  call: Call;
  candidates: (frame: Frame) => Value[];
  found: (value: Value, via: Trace) => void;
  tried: Set<Edge>;
  openTraces: number;
}

/** Who calls what, worked out only as far as someone asks. */
export class CallGraph {
  /** Everything that each call looked at so far may call. */
  readonly callees = new Map<Call, Value[]>();
  readonly #flow: Flow;
  readonly #callers = new Map<Fn, Edge[]>();
  readonly #watchers = new Map<Fn, ((edge: Edge) => void)[]>();
  readonly #passed = new Map<Call, [Expr, Cargo][]>();
  readonly #edgesAt = new Map<Call, Edge[]>();
  readonly #asked = new Set<Call>();

  readonly #jobs: (() => void)[] = [];

  constructor(private readonly ev: Evaluator) {
    this.#flow = new Flow(ev, {
      called: (call, cargo) => {
        this.#resolve(call, true);
        // A call that takes options may return what is called next, as in $({ env })`...`.
        if (cargo === Cargo.package && call.args[0]?.kind === 'object') this.#flow.track(call, cargo);
      },

      passed: (call, argument, cargo) => this.#pass(call, argument, cargo),
      returned: (fn, cargo) => {
        if (!this.#flow.isFirst(fn.exits, cargo)) return;
        this.#watch(fn, ({ site, kind }) => {
          const method = kind === 'callback' && site.kind === 'call' ? calleeName(site) : undefined;
          if (method === undefined || method === 'then' || method === 'flatMap') this.#flow.track(site, cargo);
          if (method === 'map' || method === 'flatMap' || method === 'from') this.#flow.track(site, WRAPPED[cargo]);
        });
      },
    });
  }

  /** Finds the calls that use these expressions, or anything read under these names. */
  explore(seeds: Iterable<Expr | string>, cargo: Cargo): void {
    for (const seed of seeds) {
      if (typeof seed === 'string') this.#flow.trackName(seed, cargo);
      else this.#flow.track(seed, cargo);
    }
    for (let job; ;) {
      if (this.#flow.advance()) continue;
      if (!(job = this.#jobs.pop())) return;
      job();
    }
  }

  callersOf(fn: Fn): Edge[] {
    if (!fn.parent) return [...this.#importsOf(fn), ...(this.#callers.get(fn) ?? [])];
    this.explore([fn], Cargo.callable);
    const edges = this.#callers.get(fn) ?? [];
    // Handing a function to project code counts as running it only when the real call was not found.
    const traced = new Set(edges.flatMap(({ via }) => [...via.stack, ...via.sides].map(({ site }) => site)));
    return edges.filter(({ kind, site }) => kind !== 'callback' || !traced.has(site));
  }

  /** Records a way to run a function that no call shows, such as starting a script. */
  connect(site: Call, target: Fn): void {
    this.#addEdge({ site, target, kind: 'callback', args: undefined, via: NO_CALLERS });
  }

  #importsOf(top: Fn): Edge[] {
    const sites = this.ev.codebase.importersOf(top.file).filter(({ runs }) => runs);
    return sites.map((site) => ({ site, target: top, kind: 'import', args: [], via: NO_CALLERS }));
  }

  #watch(fn: Fn, watcher: (edge: Edge) => void): void {
    append(this.#watchers, fn, watcher);
    for (const edge of this.#callers.get(fn) ?? []) this.#jobs.push(() => watcher(edge));
    this.#flow.track(fn, Cargo.callable);
  }

  #addEdge(edge: Edge): void {
    append(this.#callers, edge.target, edge);
    for (const watcher of this.#watchers.get(edge.target) ?? []) this.#jobs.push(() => watcher(edge));
  }

  /** Asking the callers about a callee that is a parameter is costly, so it waits until the callee is tracked. */
  #resolve(call: Call, askCallers: boolean): Value[] {
    const isNew = !this.callees.has(call);
    const callees = cached(this.callees, call, () => []);
    const asks = askCallers && addNew(this.#asked, call);
    if (!isNew && !asks) return callees;
    const search = this.#newSearch(
      call,
      (frame) => this.ev.callees(call.callee, frame),
      (value, via) => this.#addCallee(call, value, via),
    );
    const values = search.candidates(this.ev.base);
    if (isNew) for (const value of values) search.found(value, NO_CALLERS);
    if (asks) this.#askCallers(search, NO_CALLERS, values);
    return callees;
  }

  #addCallee(call: Call, value: Value, via: Trace): void {
    if (isNullish(value) || (isOpaque(value) && value.kind !== 'external' && via !== NO_CALLERS)) return;
    this.callees.get(call)?.push(value);

    const target = value.kind === 'function' ? value.fn : asClass(value)?.node.construct;
    if (!target || this.#edgesAt.get(call)?.some((edge) => edge.target === target && edge.via === via)) return;
    const edge: Edge = { site: call, target, kind: 'call', args: call.args, via };
    append(this.#edgesAt, call, edge);
    this.#addEdge(edge);
    for (const [argument, cargo] of this.#passed.get(call) ?? []) this.#trackParameter(edge, argument, cargo);
  }

  #pass(call: Call, argument: Expr, cargo: Cargo): void {
    const callees = this.#resolve(call, false);
    if (cargo === Cargo.clue) return;
    const isNew = !this.#passed.get(call)?.some(([earlier, its]) => earlier === argument && its !== Cargo.package);
    append(this.#passed, call, [argument, cargo]);
    const edges = this.#edgesAt.get(call) ?? [];
    for (const edge of edges) this.#trackParameter(edge, argument, cargo);
    const isLibrary = edges.length === 0;
    if (isLibrary) for (const result of resultCargo(call, callees, argument, cargo)) this.#flow.track(call, result);
    if (!isNew || cargo === Cargo.package || (isLibrary ? runsNothing(call, callees) : !isCallable(cargo))) return;

    const args = isLibrary ? callbackArguments(call) : undefined;
    const candidates = (frame: Frame): Value[] =>
      isLibrary
        ? handlersIn(this.ev, argument, frame)
        : this.ev.evaluate(argument, frame).filter(({ kind }) => kind === 'function');
    const search = this.#newSearch(call, candidates, (value, via) => {
      if (value.kind === 'function') this.#addEdge({ site: call, target: value.fn, kind: 'callback', args, via });
    });
    const values = candidates(this.ev.base);
    for (const value of values) search.found(value, NO_CALLERS);
    this.#askCallers(search, NO_CALLERS, values);
  }

  #trackParameter({ target: { params }, args = [] }: Edge, argument: Expr, cargo: Cargo): void {
    const position = args.indexOf(argument);
    const isShifted = args.slice(0, position + 1).some(({ kind }) => kind === 'spread');
    for (const [index, param] of params.entries()) {
      const value = param.assignments[0]?.value;
      const isRest = value?.kind === 'param' && value.isRest;
      if (isRest && (isShifted || index <= position)) this.#flow.track(param, WRAPPED[cargo]);
      if (isShifted || (index === position && !isRest)) this.#flow.track(param, cargo);
    }
  }

  #newSearch(call: Call, candidates: Search['candidates'], found: Search['found']): Search {
    return { call, candidates, found, tried: new Set(), openTraces: 0 };
  }

  /** Reads the search's expression again for each caller, present or future, of a function that it depends on. */
  #askCallers(search: Search, trace: Trace, values: Value[]): void {
    const owners = new Set(values.flatMap((value) => (value.kind === 'open' ? value.fn : [])));
    if (
      owners.size === 0 ||
      trace.stack.length + trace.sides.length > MAX_TRACE ||
      ++search.openTraces > MAX_OPEN_TRACES
    )
      return;
    const top = topOf(search.call.fn, trace);
    const isCallback = top.into?.kind === 'call';
    const known = new Set(values.map(identify));
    for (const owner of owners) {
      const onStack = owner === top || (isCallback && encloses(owner, top));
      this.#watch(onStack ? top : owner, (edge) => {
        if (!edge.args && edge.target === owner) return;
        if (!addNew(search.tried, edge)) return;
        const longer = extend(trace, edge, onStack);
        const next = search.candidates(framesOf(this.ev, longer)[0]);
        for (const value of next) if (!known.has(identify(value))) search.found(value, longer);
        this.#askCallers(search, longer, next);
      });
    }
  }
}

/** What a library's result may hold of its argument: a wrapped function, or the same things in another collection. */
function resultCargo(call: Call, callees: Value[], argument: Expr, cargo: Cargo): Cargo[] {
  if (isCallable(cargo) || cargo === Cargo.package) {
    return argument === call.args[0] && callees.some((callee) => callee.kind === 'external' && mayWrap(call, callee))
      ? [cargo]
      : [];
  }
  const name = calleeName(call);
  if (name === 'entries') return [Cargo.outerHolder];
  if (name === 'Map') return [Cargo.holder, cargo];
  return /^(?:values|assign|freeze|from|Set|all|resolve|concat)$/.test(name) ? [cargo] : [];
}

function identify(value: Value): unknown {
  if (value.kind === 'external') return `${value.module}:${value.name}`;
  return value.kind === 'function' ? value.fn : value.kind === 'class' ? value.node : value;
}
