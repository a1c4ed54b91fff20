import { functionMention, type Call, type Expr, type Fn } from '../extract/summary.js';
import { isBuiltinMethod } from '../known/collections.js';
import { addNew, append, cached, gather } from '../maps.js';

import { callbackArguments, calleeName, handlersIn, mayWrap, onlyKeeps, runsNothing } from './callbacks.js';
import { Cargo, isCallable, WRAPPED } from './cargo.js';
import { asClass } from './classes.js';
import type { Evaluator } from './evaluator.js';
import { emitsFor } from './emitters.js';
import { Flow } from './flow.js';
import { readsOfGetter } from './getters.js';
import {
  classAround,
  encloses,
  extend,
  framesOf,
  isDecidedByCallers,
  mayShareReceiver,
  NO_CALLERS,
  topOf,
  type Edge,
  type Trace,
} from './trace.js';
import { isNullish, isOpaque, type Frame, type Value } from './values.js';

const MAX_TRACE = 10;
/** How far up the stack to look for the object or closure that a function is called on. */
const MAX_CLIMB = 4;
const MAX_VIRTUAL_TRACE = 3;
const MAX_ALIKE_EDGES = 16;
const MAX_FRUITLESS_STEPS = 200;
const MANY_FILES = 15;
const MANY_CALLERS = 8;
const MAX_OPEN_TRACES = 150;

/** The search for what one call runs: its callee, or one of its arguments. */
interface Search {
  call: Call;
  candidates: (frame: Frame) => Value[];
  found: (value: Value, via: Trace) => void;
  /** It calls a method on `this` that a subclass overrides, so the receiver decides among the candidates. */
  isVirtual?: boolean;
  /** Asked after every so many callers. It may settle the search by other means, and then returns true. */
  giveUp?: () => boolean;
  isOver?: boolean;
  tried: Set<Edge>;
  targets: Set<Fn>;
  steps: number;
  openTraces: number;
}

/** Who calls what, worked out only as far as someone asks. */
export class CallGraph {
  /** Everything that each call looked at so far may call. */
  readonly callees = new Map<Call, Value[]>();
  /** The calls whose callee was not looked for to the end. */
  readonly abandoned = new Set<Call>();
  /** The calls that a clue is handed to. */
  readonly clued = new Set<Call>();
  readonly #flow: Flow;
  readonly #callers = new Map<Fn, Edge[]>();
  readonly #watchers = new Map<Fn, ((edge: Edge) => void)[]>();
  readonly #passed = new Map<Call, [Expr, Cargo][]>();
  readonly #edgesAt = new Map<Call, Edge[]>();
  readonly #edgesBySite = new Map<Edge['site'], Map<Fn, Edge[]>>();
  readonly #asked = new Set<Call>();

  readonly #jobs: (() => void)[] = [];
  /** Jobs that need to know that no more callers will turn up. */
  readonly #lastJobs: (() => void)[] = [];

  constructor(private readonly ev: Evaluator) {
    this.#flow = new Flow(ev, {
      called: (call, cargo) => {
        this.#resolve(call, true);
        // A call that takes options may return what is called next, as in $({ env })`...`.
        if (cargo === Cargo.package && (call.args[0]?.kind === 'object' || /^(?:\$|execa)/.test(calleeName(call))))
          this.#flow.track(call, cargo);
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
      if (!(job = this.#jobs.pop() ?? this.#lastJobs.pop())) return;
      job();
    }
  }

  callersOf(fn: Fn): Edge[] {
    if (!fn.parent) return [...this.#importsOf(fn), ...(this.#callers.get(fn) ?? [])];
    this.explore([fn], Cargo.callable);
    if (fn.isGetter) return readsOfGetter(this.ev, fn);
    const edges = this.#callers.get(fn) ?? [];
    const indirect = edges.filter(({ via }) => via !== NO_CALLERS);
    if (indirect.length === 0) return edges;
    // Handing a function to project code counts as running it only when the real call was not found.
    const traced = new Set(indirect.flatMap(({ via }) => [...via.stack, ...via.sides].map(({ site }) => site)));
    const isKeptBy = ({ target }: Edge): boolean =>
      indirect.some(
        ({ site }) =>
          encloses(target, site.fn) || (target.owner !== undefined && classAround(site.fn) === target.owner),
      );
    return edges.filter(
      ({ kind, site }) =>
        kind !== 'callback' || site.kind === 'import' || !(traced.has(site) || this.#edgesAt.get(site)?.some(isKeptBy)),
    );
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

  /** Edges under chosen callers feed other searches, so only so many are kept apart. The next stands for any caller. */
  #addEdge(given: Edge): Edge | undefined {
    const alike = cached(
      cached(this.#edgesBySite, given.site, () => new Map<Fn, Edge[]>()),
      given.target,
      () => [],
    );
    if (alike.some(({ via, kind }) => kind === given.kind && (via === NO_CALLERS || via === given.via)))
      return undefined;
    const isExact = alike.length < MAX_ALIKE_EDGES && given.via.stack.length + given.via.sides.length <= MAX_TRACE;
    const edge = isExact ? given : { ...given, via: NO_CALLERS };
    alike.push(edge);
    append(this.#callers, edge.target, edge);
    for (const watcher of this.#watchers.get(edge.target) ?? []) this.#jobs.push(() => watcher(edge));
    return edge;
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
    search.isVirtual = call.callee.kind === 'member' && call.callee.object.kind === 'this' && isOverridden(values);
    search.giveUp = () => this.#assumeByName(call, search.steps / MANY_CALLERS);
    if (search.isVirtual) {
      if (isNew) this.#advance(search, NO_CALLERS, values, []);
    } else {
      if (isNew) for (const value of values) search.found(value, NO_CALLERS);
      if (asks && this.#isWorthAsking(call, values)) this.#askCallers(search, NO_CALLERS, values);
    }
    return callees;
  }

  /** Not when a type has named the method, and not for each `get` or `delete` of a large project. */
  #isWorthAsking({ callee }: Call, values: Value[]): boolean {
    if (callee.kind !== 'member') return true;
    const isTyped = callee.object.kind === 'ref' && callee.object.binding.type !== undefined;
    if (isTyped && values.some((value) => value.kind === 'function' && value.fn.owner)) return false;
    return !isBuiltinMethod(callee.name) || this.ev.codebase.filesMentioning(callee.name) <= MANY_FILES;
  }

  /** A receiver that many callers pass around is a service object, and a method's name is then enough to go by. The more callers, the more `namesakes` are accepted. */
  #assumeByName(call: Call, namesakes: number): boolean {
    if (call.callee.kind !== 'member') return false;
    const { name } = call.callee;
    if (isBuiltinMethod(name)) return !this.#edgesAt.has(call);
    const methods = this.ev.codebase.mentionsOf(functionMention(name)).filter((fn) => fn.kind === 'function');
    if (methods.length === 0 || methods.length > namesakes || (namesakes < 4 && methods.some(({ owner }) => !owner)))
      return false;
    for (const fn of methods) this.#addCallee(call, { kind: 'function', fn, frame: this.ev.base }, NO_CALLERS);
    return true;
  }

  #addCallee(call: Call, value: Value, via: Trace): void {
    if (isNullish(value) || (isOpaque(value) && value.kind !== 'external' && via !== NO_CALLERS)) return;
    this.callees.get(call)?.push(value);

    const target = value.kind === 'function' ? value.fn : asClass(value)?.node.construct;
    const edge = target && this.#addEdge({ site: call, target, kind: 'call', args: call.args, via });
    if (!edge) return;
    append(this.#edgesAt, call, edge);
    for (const [argument, cargo] of this.#passed.get(call) ?? []) this.#trackParameter(edge, argument, cargo);
  }

  #pass(call: Call, argument: Expr, cargo: Cargo): void {
    const callees = this.#resolve(call, false);
    if (cargo === Cargo.clue) return void this.clued.add(call);
    const isNew = !this.#passed.get(call)?.some(([earlier, its]) => earlier === argument && its !== Cargo.package);
    append(this.#passed, call, [argument, cargo]);
    const edges = this.#edgesAt.get(call) ?? [];
    for (const edge of edges) this.#trackParameter(edge, argument, cargo);
    const isLibrary = edges.length === 0;
    if (isLibrary) for (const result of resultCargo(call, callees, argument, cargo)) this.#flow.track(call, result);
    if (!isNew || cargo === Cargo.package || (isLibrary ? runsNothing(call, callees) : !isCallable(cargo))) return;

    if (isLibrary && cargo === Cargo.presumedHolder) return;
    if (!isLibrary && edges.every(({ target }) => onlyKeeps(target, call.args.indexOf(argument)))) return;

    const args = isLibrary ? callbackArguments(call) : undefined;
    const candidates = (frame: Frame): Value[] =>
      isLibrary
        ? handlersIn(this.ev, argument, frame)
        : this.ev.callees(argument, frame).filter(({ kind }) => kind === 'function');
    const search = this.#newSearch(call, candidates, (value, via) => {
      if (value.kind !== 'function') return;
      const emits = isLibrary ? emitsFor(this.ev, call) : [];
      for (const site of emits)
        this.#addEdge({
          site,
          target: value.fn,
          kind: 'callback',
          args: site.args.slice(1),
          via: via === NO_CALLERS ? via : { stack: [], sides: [...via.stack, ...via.sides] },
        });
      if (emits.length === 0) this.#addEdge({ site: call, target: value.fn, kind: 'callback', args, via });
    });
    this.#advance(search, NO_CALLERS, candidates(this.ev.base), []);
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
    return { call, candidates, found, tried: new Set(), targets: new Set(), steps: 0, openTraces: 0 };
  }

  /** Takes the values that a trace adds to those known without it. */
  #advance(search: Search, trace: Trace, values: Value[], before: Value[]): void {
    const known = new Set(before.map(identify));
    const settle = (): void => {
      for (const value of values) {
        if (known.has(identify(value))) continue;
        if (value.kind === 'function') search.targets.add(value.fn);
        search.found(value, trace);
      }
      this.#askCallers(search, trace, values);
    };
    const top = topOf(search.call.fn, trace);
    if (!search.isVirtual || !isOverridden(values) || !classAround(top) || trace.stack.length >= MAX_VIRTUAL_TRACE)
      return settle();
    this.#forEachCaller(search, trace, top, true, before);
    this.#ifNeverCalled(top, settle);
  }

  /** Reads the search's expression again for the callers of the functions whose parameters it depends on. */
  #askCallers(search: Search, trace: Trace, values: Value[]): void {
    const owners = new Set(gather(values, (value) => (value.kind === 'open' ? value.fn : [])));
    if (
      owners.size === 0 ||
      trace.stack.length + trace.sides.length > MAX_TRACE ||
      ++search.openTraces > MAX_OPEN_TRACES
    )
      return;
    const top = topOf(search.call.fn, trace);
    for (const owner of owners) {
      const isBound = trace.sides.some(({ target }) => target === owner);
      if (isBound) continue;
      const aside = (): void => this.#forEachCaller(search, trace, owner, false, values);
      const climbs =
        owner === top || (trace.stack.length < MAX_CLIMB && isDecidedByCallers(this.ev, owner, top, trace));
      if (!climbs) aside();
      else this.#forEachCaller(search, trace, top, true, values);
      if (climbs && owner !== top) this.#ifNeverCalled(top, aside);
    }
  }

  /** For each caller, present or future. */
  #forEachCaller(search: Search, trace: Trace, fn: Fn, onStack: boolean, before: Value[]): void {
    this.#watch(fn, (edge) => {
      if (search.isOver || (!onStack && !mayShareReceiver(this.ev, edge, trace))) return;
      // One setter's call serves every stack that uses its object.
      if (!addNew(search.tried, edge) && (onStack || ++search.openTraces > MAX_OPEN_TRACES)) return;
      if (++search.steps % MANY_CALLERS === 0 && search.giveUp?.()) {
        search.isOver = true;
        return;
      }
      if (search.steps - search.targets.size * 4 > MAX_FRUITLESS_STEPS) {
        search.isOver = true;
        if (search.giveUp) this.abandoned.add(search.call);
        return;
      }
      const longer = extend(trace, edge, onStack);
      this.#advance(search, longer, search.candidates(framesOf(this.ev, longer)[0]), before);
    });
  }

  #ifNeverCalled(fn: Fn, job: () => void): void {
    this.#lastJobs.push(() => {
      if (!this.#callers.get(fn)?.some(({ site }) => site.fn !== fn)) job();
    });
  }
}

const isOverridden = (values: Value[]): boolean =>
  new Set(gather(values, (value) => (value.kind === 'function' && value.fn.owner ? value.fn.owner : []))).size > 1;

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
