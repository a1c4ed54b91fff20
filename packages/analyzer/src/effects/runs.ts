// The code under tools' handlers. A call in there that runs an agent is a spawn.
import type { CallGraph } from '../graph/call-graph.js';
import { callersOf, isCurrent, type Activation, type Edge, type Invocation } from '../graph/tokens.js';
import type { Call, Fn, Import } from '../ir/nodes.js';
import { addNew } from '../maps.js';

/** One for all runs, since a search from each would take their number times the size of the graph. */
export class HandledCode {
  readonly #handled: Set<Activation>;
  /** The functions that some way past no handler runs, in whichever copy. */
  #shared: Set<Fn> | undefined;
  #runners: Set<Activation> | undefined;
  /** The shared code whose ways in have been given out. */
  readonly #entered = new Set<Activation>();

  /** `isChild` picks the code that is known to run as a child. A run under it is that child's own. */
  constructor(
    private readonly graph: CallGraph,
    private readonly handlers: ReadonlySet<Fn>,
    private readonly isChild: (fn: Fn) => boolean = () => false,
  ) {
    this.#handled = this.under(handlers);
  }

  has(activation: Activation): boolean {
    return this.#handled.has(activation);
  }

  isHandler({ fn }: Activation): boolean {
    return this.handlers.has(fn);
  }

  /** The code that has one of these for its nearest handler. */
  under(handlers: Iterable<Fn>): Set<Activation> {
    return this.#below([...handlers].flatMap((fn) => this.graph.activationsOf(fn)));
  }

  /** The edges by which handlers lead to an activation. */
  callersOf(activation: Activation): Edge[] {
    return this.isHandler(activation) ? [] : callersOf(activation).filter(({ from }) => this.has(from));
  }

  /** The functions that lie on every way from a handler to an activation, as far as there is only one. */
  *above(start: Activation): Generator<Fn> {
    const seen = new Set([start]);
    for (const activation of seen) {
      const callers = this.callersOf(activation).map(({ from }) => from);
      const [first] = callers;
      if (first && callers.every(({ fn }) => fn === first.fn) && addNew(seen, first)) yield first.fn;
    }
  }

  /**
   * The calls by which handlers enter the loop of a run's agent: the code that other agents run too, and for one turn
   * the loop around it. Undefined when the run lies in no such code, so that it is the spawn itself.
   */
  loopEntries({ call, activation: start }: Invocation, isTurn: boolean): Edge[] | undefined {
    if (!this.has(start)) return [];
    const shared = (this.#shared ??= new Set([...this.#below(this.#others())].map(({ fn }) => fn)));
    const around = isTurn ? this.#loopAround(start) : undefined;
    const isInLoop = (activation: Activation): boolean => shared.has(activation.fn) || around?.has(activation) === true;
    if (!isInLoop(start)) return undefined;

    const entered = around ? new Set<Activation>() : this.#entered;
    const pending = addNew(entered, start) ? [start] : [];
    const entries: Edge[] = [];
    for (const activation of pending) {
      for (const edge of this.callersOf(activation)) {
        if (!isInLoop(edge.from)) entries.push(edge);
        else if (addNew(entered, edge.from)) pending.push(edge.from);
      }
    }
    if (!isTurn) return entries;
    // Where the loop is seen to run tools, code that runs none only asks the model.
    const runners = (this.#runners ??= this.#toolRunners());
    const loops =
      entries.length > 0 ? this.graph.activationsOf(start.fn).flatMap((each) => [...this.#loopAround(each)]) : [];
    const isSeen = [...loops, ...entries.map(({ to }) => to)].some((each) => runners.has(each));
    return entries.filter((edge) => (isSeen ? runners.has(edge.to) : isRepeated(call) || takesTurns(edge, entered)));
  }

  /** The code that calls a handler, past no other. */
  #toolRunners(): Set<Activation> {
    const callers = (activation: Activation): Activation[] =>
      callersOf(activation).flatMap((edge) =>
        isCall(edge) && edge.args && !this.isHandler(edge.from) ? edge.from : [],
      );
    const runners = new Set([...this.handlers].flatMap((fn) => this.graph.activationsOf(fn)).flatMap(callers));
    for (const activation of runners) for (const from of callers(activation)) runners.add(from);
    return runners;
  }

  /** Where the ways that pass no handler start: at a program, an unseen caller or a child. */
  #others(): Activation[] {
    const starts = [...this.graph.allActivations.values()].flat();
    return starts.filter((each) => each.isLive && !this.isHandler(each) && (each.isRoot || this.isChild(each.fn)));
  }

  /** What lies under the nearest function that takes a turn in a loop, or else under its own. */
  #loopAround(start: Activation): Set<Activation> {
    let top = start.fn.calls.some((call) => call.loop && !this.graph.idle.isIdle(call)) ? start : undefined;
    const reached = new Set([start]);
    for (const activation of reached) {
      if (top) break;
      const callers = this.isHandler(activation) || this.isChild(activation.fn) ? [] : callersOf(activation);
      top = callers.find(({ from, site }) => addNew(reached, from) && site.loop)?.from;
    }
    return this.#below([top ?? start].filter((each) => !this.isHandler(each)));
  }

  #below(tops: Activation[]): Set<Activation> {
    const below = new Set(tops);
    for (const { outgoing } of below)
      for (const edge of outgoing)
        if (isCall(edge) && !this.isHandler(edge.to) && !this.isChild(edge.to.fn)) below.add(edge.to);
    return below;
  }
}

/** A module's top level runs once, and not for each agent that imports it. */
const isCall = (edge: Edge): boolean => edge.kind !== 'import' && isCurrent(edge);

/** A loop that returns its call's result only tries again. */
const isRepeated = (site: Call | Import): boolean =>
  site.kind === 'call' && site.loop !== undefined && site.into?.kind !== 'exit';

/** Whether a loop or a recursion lies on a way through `code` that starts with this edge. One request is no agent. */
function takesTurns(entry: Edge, code: ReadonlySet<Activation>): boolean {
  const edges = new Set([entry]);
  const callers = new Map<Activation, number>();
  const onward = ({ outgoing }: Activation): Edge[] => outgoing.filter((edge) => isCall(edge) && code.has(edge.to));
  for (const { site, to } of edges) {
    if (isRepeated(site)) return true;
    callers.set(to, (callers.get(to) ?? 0) + 1);
    for (const edge of onward(to)) edges.add(edge);
  }
  // Calls are taken away from the top. Those of a cycle are never reached.
  const taken = [entry];
  for (const { to } of taken) {
    callers.set(to, (callers.get(to) ?? 0) - 1);
    if (callers.get(to) === 0) taken.push(...onward(to));
  }
  return taken.length < edges.size;
}
