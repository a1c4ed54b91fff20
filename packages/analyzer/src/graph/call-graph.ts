import { functionMention, type Call, type Expr, type Fn } from '../ir/nodes.js';
import { isBuiltinMethod } from '../models/collections.js';
import { addNew, append, cached } from '../maps.js';
import { callbackArguments, calleeName, handlersIn, mayWrap, onlyKeeps, runsNothing } from './callbacks.js';
import { Cargo, isCallable, WRAPPED } from './cargo.js';
import { asClass } from './classes.js';
import { Edges } from './edges.js';
import { emitsFor } from './emitters.js';
import type { Evaluator } from '../values/evaluator.js';
import { Flow } from './flow.js';
import { readsOfGetter } from './getters.js';
import { isOverridden, Search, type Quest } from './search.js';
import { classAround, encloses, NO_CALLERS, type Edge, type Trace } from './trace.js';
import { isNullish, isOpaque, type Value } from '../values/values.js';

const MANY_FILES = 15;
/** Until this round of a search, only a class's methods are taken by their name. */
const ROUND_OF_ANY_NAMESAKE = 4;

/** Who calls what, worked out only as far as someone asks. */
export class CallGraph {
  /** Everything that each call looked at so far may call. */
  readonly callees = new Map<Call, Value[]>();
  /** The calls whose callee was not looked for to the end. */
  readonly abandoned = new Set<Call>();
  /** The calls that a clue is handed to. */
  readonly clued = new Set<Call>();
  readonly #flow: Flow;
  readonly #edges: Edges;
  readonly #passed = new Map<Call, [Expr, Cargo][]>();
  readonly #searched = new Set<Call>();

  constructor(private readonly ev: Evaluator) {
    this.#edges = new Edges((fn) => this.#flow.track(fn, Cargo.callable));
    this.#flow = new Flow(ev, {
      called: (call, cargo) => this.#call(call, cargo),
      passed: (call, argument, cargo) => this.#pass(call, argument, cargo),
      returned: (fn, cargo) => this.#return(fn, cargo),
    });
  }

  /** Finds the calls that use these expressions, or anything read under these names. */
  explore(seeds: Iterable<Expr | string>, cargo: Cargo): void {
    for (const seed of seeds) {
      if (typeof seed === 'string') this.#flow.trackName(seed, cargo);
      else this.#flow.track(seed, cargo);
    }
    while (this.#flow.advance() || this.#edges.advance());
  }

  callersOf(fn: Fn): Edge[] {
    if (!fn.parent) return [...this.#importsOf(fn), ...this.#edges.to(fn)];
    this.explore([fn], Cargo.callable);
    if (fn.isGetter) return readsOfGetter(this.ev, fn);
    const edges = this.#edges.to(fn);
    const indirect = edges.filter(({ via }) => via !== NO_CALLERS);
    if (indirect.length === 0) return edges;

    // Handing a function to project code counts as running it only when the real call was not found.
    const traced = new Set(indirect.flatMap(({ via }) => [...via.stack, ...via.sides].map(({ site }) => site)));
    const callsIt = ({ target }: Edge): boolean =>
      indirect.some(({ site }) => encloses(target, site.fn) || (target.owner && classAround(site.fn) === target.owner));
    const isReplaced = ({ kind, site }: Edge): boolean =>
      kind === 'callback' &&
      site.kind === 'call' &&
      this.#edges.calledAt(site).some((edge) => traced.has(site) || callsIt(edge));
    return edges.filter((edge) => !isReplaced(edge));
  }

  /** Records a way to run a function that no call shows, such as starting a script. */
  connect(site: Call, target: Fn): void {
    this.#edges.add({ site, target, kind: 'callback', args: undefined, via: NO_CALLERS });
  }

  #importsOf(top: Fn): Edge[] {
    const sites = this.ev.codebase.importersOf(top.file).filter(({ runs }) => runs);
    return sites.map((site) => ({ site, target: top, kind: 'import', args: [], via: NO_CALLERS }));
  }

  #call(call: Call, cargo: Cargo): void {
    const callees = [...this.#resolve(call)];
    if (addNew(this.#searched, call) && this.#isWorthAsking(call, callees))
      this.#calleeSearch(call).start(callees, callees);
    // A call that takes options may return what is called next, as in $({ env })`...`.
    const takesOptions = call.args[0]?.kind === 'object' || /^(?:\$|execa)/.test(calleeName(call));
    if (cargo === Cargo.package && takesOptions) this.#flow.track(call, cargo);
  }

  /** What a call calls, as far as that is known without asking its callers. */
  #resolve(call: Call): Value[] {
    const isNew = !this.callees.has(call);
    const callees = cached(this.callees, call, () => []);
    if (!isNew) return callees;
    const values = this.ev.callees(call.callee, this.ev.base);
    if (call.callee.kind === 'member' && call.callee.object.kind === 'this' && isOverridden(values)) {
      this.#searched.add(call);
      this.#calleeSearch(call).startVirtual(values);
    } else {
      for (const value of values) this.#addCallee(call, value, NO_CALLERS);
    }
    return callees;
  }

  #calleeSearch(call: Call): Search {
    return new Search(this.ev, this.#edges, {
      call,
      candidates: (frame) => this.ev.callees(call.callee, frame),
      found: (value, via) => this.#addCallee(call, value, via),
      shortcut: (round) => this.#assumeByName(call, round),
      abandoned: () => this.abandoned.add(call),
    });
  }

  /** Not when a type has named the method, and not for each `get` or `delete` of a large project. */
  #isWorthAsking({ callee }: Call, values: Value[]): boolean {
    if (!values.some(({ kind }) => kind === 'open')) return false;
    if (callee.kind !== 'member') return true;
    const isTyped = callee.object.kind === 'ref' && callee.object.binding.type !== undefined;
    if (isTyped && values.some((value) => value.kind === 'function' && value.fn.owner)) return false;
    return !isBuiltinMethod(callee.name) || this.ev.codebase.filesMentioning(callee.name) <= MANY_FILES;
  }

  /** A receiver that many callers pass around is a service object, so the method's name will do. */
  #assumeByName(call: Call, round: number): boolean {
    if (call.callee.kind !== 'member') return false;
    const { name } = call.callee;
    if (isBuiltinMethod(name)) return this.#edges.calledAt(call).length === 0;
    const namesakes = this.ev.codebase.mentionsOf(functionMention(name)).filter((fn) => fn.kind === 'function');
    if (namesakes.length === 0 || namesakes.length > round) return false;
    if (round < ROUND_OF_ANY_NAMESAKE && namesakes.some(({ owner }) => !owner)) return false;
    for (const fn of namesakes) this.#addCallee(call, { kind: 'function', fn, frame: this.ev.base }, NO_CALLERS);
    return true;
  }

  #addCallee(call: Call, value: Value, via: Trace): void {
    if (isNullish(value) || (isOpaque(value) && value.kind !== 'external' && via !== NO_CALLERS)) return;
    this.callees.get(call)?.push(value);
    const target = value.kind === 'function' ? value.fn : asClass(value)?.node.construct;
    const edge = target && this.#edges.add({ site: call, target, kind: 'call', args: call.args, via });
    if (edge) for (const [argument, cargo] of this.#passed.get(call) ?? []) this.#trackParameter(edge, argument, cargo);
  }

  #pass(call: Call, argument: Expr, cargo: Cargo): void {
    const callees = this.#resolve(call);
    if (cargo === Cargo.clue) return void this.clued.add(call);
    const isNew = !this.#passed.get(call)?.some(([earlier, its]) => earlier === argument && its !== Cargo.package);
    const mayRun = isNew && cargo !== Cargo.package && cargo !== Cargo.presumedHolder;
    append(this.#passed, call, [argument, cargo]);

    const edges = this.#edges.calledAt(call);
    if (edges.length === 0) {
      for (const result of resultCargo(call, callees, argument, cargo)) this.#flow.track(call, result);
      if (mayRun && !runsNothing(call, callees)) this.#handToLibrary(call, argument);
      return;
    }
    for (const edge of edges) this.#trackParameter(edge, argument, cargo);
    if (!mayRun || !isCallable(cargo) || edges.every(({ target }) => onlyKeeps(target, call.args.indexOf(argument))))
      return;
    for (const value of this.ev.callees(argument, this.ev.base))
      if (value.kind === 'function') this.connect(call, value.fn);
  }

  /** A library runs what it is handed, at this call or, for a listener, wherever its event is emitted. */
  #handToLibrary(call: Call, argument: Expr): void {
    const quest: Quest = {
      call,
      candidates: (frame) => handlersIn(this.ev, argument, frame),
      found: (value, via) => {
        if (value.kind !== 'function') return;
        const edge = { target: value.fn, kind: 'callback' } as const;
        const emits = emitsFor(this.ev, call);
        const earlier = via === NO_CALLERS ? via : { stack: [], sides: [...via.stack, ...via.sides] };
        for (const site of emits) this.#edges.add({ ...edge, site, args: site.args.slice(1), via: earlier });
        if (emits.length === 0) this.#edges.add({ ...edge, site: call, args: callbackArguments(call), via });
      },
    };
    new Search(this.ev, this.#edges, quest).start(quest.candidates(this.ev.base));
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

  #return(fn: Fn, cargo: Cargo): void {
    if (!this.#flow.isFirst(fn.exits, cargo)) return;
    this.#edges.watch(fn, ({ site, kind }) => {
      const method = kind === 'callback' && site.kind === 'call' ? calleeName(site) : undefined;
      if (method === undefined || method === 'then' || method === 'flatMap') this.#flow.track(site, cargo);
      if (method === 'map' || method === 'flatMap' || method === 'from') this.#flow.track(site, WRAPPED[cargo]);
    });
  }
}

/** What a library's result may hold of its argument: a wrapped function, or the same things in another collection. */
function resultCargo(call: Call, callees: Value[], argument: Expr, cargo: Cargo): Cargo[] {
  if (isCallable(cargo) || cargo === Cargo.package) {
    const wraps = callees.some((callee) => callee.kind === 'external' && mayWrap(call, callee));
    return wraps && argument === call.args[0] ? [cargo] : [];
  }
  const name = calleeName(call);
  if (name === 'entries') return [Cargo.outerHolder];
  if (name === 'Map') return [Cargo.holder, cargo];
  return /^(?:values|assign|freeze|from|Set|all|resolve|concat)$/.test(name) ? [cargo] : [];
}
