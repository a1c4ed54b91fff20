// What a spawner that is part of the project does with its arguments.
import type { CallGraph } from '../graph/call-graph.js';
import { calleesOf, type Activation, type Invocation } from '../graph/tokens.js';
import type { Call, Expr, Holder } from '../ir/nodes.js';
import { stemsFrom } from '../ir/queries.js';
import { MAX_NEARBY_CALLS } from '../limits.js';
import type { DepthKey } from './depth-key.js';

/** The functions that it takes out of a registry and calls with what it was given, for their result. */
export function registeredBodies(invocation: Invocation, steps = MAX_NEARBY_CALLS): Activation[] {
  return calleesOf(invocation).flatMap(({ invocations }) =>
    [...invocations.values()].flatMap((inner) => {
      const { call } = inner;
      if (call.written || !call.args.some((arg) => stemsFrom(arg, ({ kind }) => kind === 'param'))) return [];
      if (call.into && stemsFrom(call.callee, isLookUp)) return calleesOf(inner);
      return steps > 1 && call.into ? registeredBodies(inner, steps - 1) : [];
    }),
  );
}

const isLookUp = (expr: Expr): boolean =>
  (expr.kind === 'index' && expr.key !== undefined && expr.key.kind !== 'literal') ||
  (expr.kind === 'call' && expr.callee.kind === 'member' && /^(?:get|find)$/.test(expr.callee.name));

/** Whether it takes other things from an argument, but neither reads the depth nor hands the whole on. */
export function dropsDepth(graph: CallGraph, depthKey: DepthKey, invocation: Invocation, position: number): boolean {
  const seen = new Set<Holder>();
  let isRead = false;
  const isDroppedBy = (call: Invocation | undefined, at: number): boolean => {
    const callees = call && call.externals.length === 0 && !call.opaque ? calleesOf(call) : [];
    return (
      callees.length > 0 &&
      callees.every(({ fn }) => {
        const param = fn.params[at];
        graph.read(fn, 'text');
        return !fn.params.some(({ isRest }) => isRest) && (!param || isDropped(param));
      })
    );
  };
  const isDropped = (expr: Expr): boolean => {
    const { into } = expr;
    if (!into || seen.has(expr)) return true;
    seen.add(expr);
    if (into.kind === 'binding') return into.fn.parent !== undefined && into.refs.every(isDropped);
    if (into.kind === 'member') {
      isRead = true;
      return !depthKey.matches(into.name);
    }
    if (into.kind === 'operation') return /^(?:\?\?|\|\||either)$/.test(into.operator) && isDropped(into);
    if (into.kind !== 'call' || !into.args.includes(expr)) return false;
    return isDroppedBy(invocationOf(graph, into), into.args.indexOf(expr));
  };
  return isDroppedBy(invocation, position) && isRead;
}

function invocationOf(graph: CallGraph, call: Call): Invocation | undefined {
  const [first] = graph.activationsOf(call.fn);
  return first && graph.invocationOf(call, first);
}
