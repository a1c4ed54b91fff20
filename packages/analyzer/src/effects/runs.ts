// How tools' handlers get to a call that runs an agent.
import type { Activation, Edge } from '../graph/tokens.js';
import type { Fn } from '../ir/nodes.js';
import { addNew, append } from '../maps.js';
import type { Frames } from '../values/frames.js';
import { DIRECT, type Route } from './summaries.js';

export class HandlerRoutes {
  /** The nearest handlers above the run, and the route from each. */
  readonly routes = new Map<Activation, Route>();
  /** The edges of those routes. */
  readonly edges = new Set<Edge>();
  readonly #reached: Map<Activation, Route>;
  readonly #onward = new Map<Activation, Edge[]>();
  /** Where the other ways to the run start: at a program, an unseen caller or a child. */
  readonly #others: Activation[] = [];

  /** `isChild` picks the code that is known to run as a child. A run under it is that child's own. */
  constructor(
    frames: Frames,
    private readonly start: Activation,
    private readonly isHandler: (fn: Fn) => boolean,
    isChild: (fn: Fn) => boolean,
  ) {
    this.#reached = new Map([[start, DIRECT]]);
    for (const [activation, parent] of this.#reached) {
      if (isHandler(activation.fn)) {
        this.routes.set(activation, parent);
        continue;
      }
      const callers = isChild(activation.fn) ? [] : frames.callersOf(activation);
      if (callers.length === 0 || activation.isRoot) this.#others.push(activation);
      for (const edge of callers) {
        append(this.#onward, edge.from, edge);
        if (!this.#reached.has(edge.from)) this.#reached.set(edge.from, { edge, parent, repeats: [] });
      }
    }
    for (const first of this.routes.values())
      for (let route: Route | undefined = first; route?.edge && addNew(this.edges, route.edge);) route = route.parent;
  }

  /**
   * The calls by which handlers enter an agent's loop: the code that other agents run too, and for one turn the loop
   * around it. Undefined when the run lies in no such code, so that it is the spawn itself.
   */
  loopEntries(isTurn: boolean): Edge[] | undefined {
    const loop = this.#below(this.#others, () => true);
    if (isTurn) for (const activation of this.#below(this.#loopsAround(), () => true)) loop.add(activation);
    if (!loop.has(this.start)) return undefined;
    const outside = this.#below([...this.routes.keys()], (edge) => !loop.has(edge.to));
    return [...outside].flatMap((from) => this.#onward.get(from)?.filter(({ to }) => loop.has(to)) ?? []);
  }

  /** The nearest functions that take the turn in a loop, or else its own. */
  #loopsAround(): Activation[] {
    const looping = [...this.#reached].find(([, { edge }]) => edge?.site.loop)?.[0];
    const isOwn = [...this.start.invocations.keys()].some(({ loop }) => loop);
    return [isOwn || !looping ? this.start : looping].filter(({ fn }) => !this.isHandler(fn));
  }

  #below(tops: Activation[], follows: (edge: Edge) => boolean): Set<Activation> {
    const below = new Set(tops);
    for (const activation of below)
      for (const edge of this.#onward.get(activation) ?? [])
        if (!this.isHandler(edge.to.fn) && follows(edge)) below.add(edge.to);
    return below;
  }
}
