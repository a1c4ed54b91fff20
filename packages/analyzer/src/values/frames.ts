// The calls under which an expression is read.
import type { CallGraph } from '../graph/call-graph.js';
import { callersOf, type Activation, type Edge } from '../graph/tokens.js';
import type { Fn } from '../ir/nodes.js';
import { constructs, isDetached } from '../ir/queries.js';
import { cached } from '../maps.js';
import type { Entry } from './memo.js';
import { slotsOf } from './slots.js';
import type { Slot } from './values.js';

export interface Frame {
  activation: Activation;
  /** In a "call" the parameters are one caller's arguments. "Open" ones are holes, and "closed" ones are any caller's. */
  kind: 'call' | 'open' | 'closed';
  /** Undefined when a package makes the call. */
  args: Slot[] | undefined;
  self: Slot | undefined;
  caller: Frame | undefined;
  /** The open frame that the calls start from, and which other activations it leaves open. */
  top: { opens: (activation: Activation) => boolean; frames: Map<Activation, Frame> } | undefined;
  /** The calls that were entered for their result, and the moves to closed frames, on the way here. */
  depth: number;
  hops: number;
  callees: Map<Edge, Frame> | undefined;
  /** What each evaluator has computed here. */
  memos: Map<object, Entry>[];
}

/** Besides its own, a summary's holes are the parameters of the function that a callback runs in. With "receiver" they are also those that made its closure or its object. */
export type Holes = 'arguments' | 'receiver';

export class Frames {
  readonly #closed: Map<Activation, Frame>[] = [];
  readonly #open = { arguments: new Map<Activation, Frame>(), receiver: new Map<Activation, Frame>() };
  readonly #callers = new Map<Activation, Edge[]>();

  constructor(private readonly graph: CallGraph) {}

  callersOf(activation: Activation): Edge[] {
    return cached(this.#callers, activation, () => callersOf(activation));
  }

  closed(activation: Activation, hops = 0): Frame {
    const own = activation.outer ? hops : 0;
    return cached((this.#closed[own] ??= new Map()), activation, () =>
      this.#frame(activation, 'closed', { hops: own }),
    );
  }

  open(activation: Activation, holes: Holes = 'arguments'): Frame {
    if (!activation.outer) return this.closed(activation);
    return cached(this.#open[holes], activation, () => {
      const opens = (other: Activation): boolean =>
        holes === 'receiver'
          ? isWithin(activation, other) || this.#areRelated(activation, other)
          : this.#runsIn(activation, other);
      return this.#frame(activation, 'open', { top: { opens, frames: new Map() } });
    });
  }

  /** The frame of the call that an edge makes. `depth` counts it among the calls that are entered for their result. */
  enter(edge: Edge, from: Frame, depth = from.depth): Frame {
    return cached((from.callees ??= new Map<Edge, Frame>()), edge, () =>
      this.call(edge, from, edge.args && slotsOf(edge.args, from), depth),
    );
  }

  call({ to, link }: Edge, from: Frame, args: Slot[] | undefined, depth: number): Frame {
    const call = args && link?.invocation.call;
    const isMethod = call && call.form !== 'callback' && !constructs(call, to.fn) && !isDetached(call, to.fn);
    const receiver =
      call?.self ?? (isMethod && call.callee.kind === 'member' && !link.isByType ? call.callee.object : undefined);
    const self = receiver && { expr: receiver, frame: from };
    return this.#frame(to, 'call', { args, self, caller: from, top: from.top, depth, hops: from.hops });
  }

  /** The frame of an activation under a stack of calls, innermost first. `around` is a further function to leave open. */
  under(activation: Activation, stack: Edge[], atTop: Holes, holes: Holes, around?: Activation): Frame {
    let frame = this.open(stack.at(-1)?.from ?? activation, atTop);
    const { top } = frame;
    if (around && top) {
      const opens = (other: Activation): boolean =>
        top.opens(other) || this.open(around, holes).top?.opens(other) === true || other === around;
      frame = this.#frame(frame.activation, 'open', { top: { opens, frames: new Map() } });
    }
    for (const edge of stack.toReversed()) {
      frame = this.call(edge, frame, edge.args && slotsOf(edge.args, frame), 0);
      if (holes === 'arguments') frame.self = undefined;
    }
    return frame;
  }

  /** The frame in which to read another activation's code, as seen from this one. */
  of(activation: Activation, frame: Frame, steps = 0): Frame {
    for (let current: Frame | undefined = frame; current; current = current.caller)
      if (current.activation === activation) return current;
    const { top } = frame;
    if (activation.outer && top?.opens(activation))
      return cached(top.frames, activation, () => this.#frame(activation, 'open', { top }));
    const [only, other] = activation.outer && steps < 2 ? this.callersOf(activation) : [];
    const from = only && !other ? this.of(only.from, frame, steps + 1) : undefined;
    if (only && from && from.kind !== 'closed' && from.depth === 0) return this.enter(only, from, 1);
    return this.closed(activation, frame.hops + Number(!isWithin(frame.activation, activation)));
  }

  #frame(activation: Activation, kind: Frame['kind'], fields: Partial<Frame>): Frame {
    const { args, self, caller, top, depth = 0, hops = 0 } = fields;
    this.graph.read(activation.fn);
    return { activation, kind, args, self, caller, top, depth, hops, callees: undefined, memos: [] };
  }

  /** Whether one lies in a method, and the other is a method of a class above or below that one's. */
  #areRelated({ fn: a }: Activation, { fn: b }: Activation): boolean {
    const { types } = this.graph;
    let method: Fn | undefined = a;
    while (method && !method.owner) method = method.parent;
    const [own, other] = [method?.owner, b.owner];
    return own && other ? types.lineage(own).includes(other) || types.lineage(other).includes(own) : false;
  }

  /** Whether a nested function is only ever called from inside the function around it. */
  #runsIn(inner: Activation, outer: Activation): boolean {
    if (!isWithin(inner, outer)) return false;
    const reached = new Set([inner]);
    for (const current of reached) {
      const callers = this.callersOf(current);
      if (callers.length === 0) return false;
      for (const { from, site } of callers) {
        if (from === outer) continue;
        // A helper such as `withRetry` is passed through, but not the code that a closure is returned to.
        if (!isWithin(from, outer) && (site.kind === 'import' || !/^(?:call|entry)$/.test(current.fn.into?.kind ?? '')))
          return false;
        if (isWithin(from, outer)) reached.add(from);
        else if (current.fn.into?.kind === 'entry' && current.fn.into.owner.into?.kind !== 'call') return false;
      }
    }
    return true;
  }
}

export function isWithin(inner: Activation | undefined, outer: Activation): boolean {
  while (inner && inner !== outer) inner = inner.outer;
  return inner !== undefined;
}
