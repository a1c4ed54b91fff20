// The code under tools' handlers. A call in there that runs an agent is a spawn.
import type { CallGraph } from '../graph/call-graph.js';
import { callersOf, isCurrent, type Activation, type Edge } from '../graph/tokens.js';
import type { Fn } from '../ir/nodes.js';
import { addNew } from '../maps.js';

/** One for all runs, since a search from each would take their number times the size of the graph. */
export class HandledCode {
  readonly #handled: Set<Activation>;

  /** `isChild` picks the code that is known to run as a child. A run under it is that child's own. */
  constructor(
    private readonly graph: CallGraph,
    readonly handlers: ReadonlySet<Fn>,
    readonly isChild: (fn: Fn) => boolean = () => false,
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
    return this.below([...handlers].flatMap((fn) => this.graph.activationsOf(fn)));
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

  /** What some code calls, past no handler and no child. */
  below(tops: Activation[]): Set<Activation> {
    const below = new Set(tops);
    for (const { outgoing } of below)
      for (const edge of outgoing)
        if (isCall(edge) && !this.isHandler(edge.to) && !this.isChild(edge.to.fn)) below.add(edge.to);
    return below;
  }
}

/** A module's top level runs once, and not for each agent that imports it. */
export const isCall = (edge: Edge): boolean => edge.kind !== 'import' && isCurrent(edge);
