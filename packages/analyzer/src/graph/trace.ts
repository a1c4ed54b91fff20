// Reading an expression as some of its callers would have it.
import type { Call, Class, Expr, Fn, Import } from '../ir/nodes.js';
import { cached } from '../maps.js';
import { asClass, construct, lineage } from './classes.js';
import type { Evaluator } from '../values/evaluator.js';
import { slotsOf } from '../values/lists.js';
import { baseFrame, callFrame, type Frame } from '../values/values.js';

/** One way in which a function comes to run. */
export interface Edge {
  site: Call | Import;
  target: Fn;
  /** A callback is taken to run at the call that it is handed to. */
  kind: 'call' | 'callback' | 'import';
  /** Undefined when a library supplies them. */
  args: Expr[] | undefined;
  /** The callers without which the site would not call this target, as when it calls a parameter. */
  via: Trace;
}

/** Chosen callers of some point in the code. */
export interface Trace {
  /** The call stack above the point, nearest first. */
  stack: Edge[];
  /** Calls that left a value behind and returned: constructors, factories, setters. */
  sides: Edge[];
}

export const NO_CALLERS: Trace = { stack: [], sides: [] };

/** The most callers that an edge may depend on. */
export const MAX_TRACE = 10;

export const lengthOf = ({ stack, sides }: Trace): number => stack.length + sides.length;

export function extend({ stack, sides }: Trace, edge: Edge, onStack: boolean): Trace {
  const { via } = edge;
  if (onStack) return { stack: [...stack, edge, ...via.stack], sides: [...sides, ...via.sides] };
  return { stack, sides: [...sides, edge, ...via.stack, ...via.sides] };
}

/** The outermost function of a trace that starts in `fn`. */
export function topOf(fn: Fn, { stack }: Trace): Fn {
  return stack.at(-1)?.site.fn ?? fn;
}

export function encloses(outer: Fn, inner: Fn): boolean {
  let current: Fn | undefined = inner;
  while (current && current !== outer) current = current.parent;
  return current !== undefined;
}

export function classAround(fn: Fn): Class | undefined {
  let method: Fn | undefined = fn;
  while (method && !method.owner) method = method.parent;
  return method?.owner;
}

/** Whether the callers of `top` decide the parameters of `owner`: by their arguments, their closure or their receiver. */
export function isDecidedByCallers(ev: Evaluator, owner: Fn, top: Fn, { stack }: Trace): boolean {
  if (encloses(owner, top)) return true;
  const last = stack.at(-1)?.site;
  const callee = last?.kind === 'call' ? last.callee : undefined;
  const built = owner.owner;
  if (!built) return false;
  const receivers = callee?.kind === 'member' ? ev.evaluate(callee.object, ev.base) : [];
  if (receivers.some((value) => value.kind === 'open' && encloses(value.fn, top))) return true;
  const own = classAround(top);
  return own !== undefined && (lineage(ev, own).includes(built) || lineage(ev, built).includes(own));
}

/** Traces with the same outer callers share frames, and so what was computed in them. */
const entered = new WeakMap<Frame, Map<Edge, Frame>>();

/** The frames of a trace: first that of its starting point, then that of each site on its stack. */
export function framesOf(ev: Evaluator, { stack, sides }: Trace): [Frame, ...Frame[]] {
  const base = sides.length === 0 ? ev.base : baseFrame(new Map(sides.map(({ target, args }) => [target, args])));
  const frames: [Frame, ...Frame[]] = [base];
  for (const edge of stack.toReversed()) {
    const [outer] = frames;
    const known = cached(entered, outer, () => new Map<Edge, Frame>());
    frames.unshift(cached(known, edge, () => enter(ev, edge, outer)));
  }
  return frames;
}

/** False when a method is called on one object and the trace is about another. */
export function mayShareReceiver(ev: Evaluator, { site, target }: Edge, trace: Trace): boolean {
  if (!target.owner || site.kind !== 'call' || site.callee.kind !== 'member' || trace.stack.length === 0) return true;
  const selves = framesOf(ev, trace).flatMap(({ self }) =>
    self?.kind === 'instance' && lineage(ev, self.node).some((node) => node === target.owner) ? self : [],
  );
  if (selves.length === 0 || selves.some(({ origin }) => !origin)) return true;
  return ev
    .evaluate(site.callee.object, ev.base)
    .some(
      (value) => value.kind !== 'instance' || !value.origin || selves.some(({ origin }) => origin === value.origin),
    );
}

/** The frame of an edge's target, when its site runs in `frame`. */
export function enter(ev: Evaluator, { site, target, kind, args }: Edge, frame: Frame): Frame {
  if (site.kind === 'import') return frame.base;
  const slots = args && slotsOf(args, frame);
  const candidates =
    kind === 'call'
      ? ev.callees(site.callee, frame)
      : site.args.flatMap((arg) => (arg.kind === 'function' ? [] : ev.evaluate(arg, frame)));
  for (const value of candidates) {
    const constructed = site.form === 'new' ? asClass(value) : undefined;
    const built = constructed?.node.construct === target ? construct(constructed, slots).construction : undefined;
    if (built) return built;
    if (value.kind === 'function' && value.fn === target) return callFrame(value, slots);
  }
  return callFrame({ fn: target, frame }, slots);
}
