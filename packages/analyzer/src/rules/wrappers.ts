// How a caller's arguments relate to the spawn or the write that they end up in.
import type { Call, Expr, Fn, Param } from '../ir/nodes.js';
import { calleeName } from '../graph/callbacks.js';
import type { Edge } from '../graph/trace.js';
import type { Open } from '../values/values.js';
import { addNew } from '../maps.js';
import type { ChainStep } from '../report.js';
import type { Context } from '../effects/context.js';
import type { Lifted, Reading } from '../effects/lift.js';
import { nameOf as argumentName, PLUMBING_NAME } from '../effects/names.js';
import { nameOf, step } from '../agents/routes.js';

/** The call that a reading adds to its parent's. */
export function lastEdge<R extends Reading>({ trace, parent }: Lifted<R>): Edge | undefined {
  return parent && (trace.stack[parent.trace.stack.length] ?? trace.sides[parent.trace.sides.length]);
}

/** Where a caller writes what stands behind an open parameter. */
export function suppliedBy<R extends Reading>(node: Lifted<R>, open: Open[]): Expr | undefined {
  const edge = lastEdge(node);
  const supplied = open.filter(({ fn }) => fn === edge?.target && edge.site === node.call);
  return supplied
    .map(({ index, path }) => {
      let expr = node.call.args[index];
      for (const key of path)
        expr = (expr?.kind === 'object' && expr.entries.findLast((entry) => entry.key === key)?.value) || expr;
      return expr;
    })
    .find(Boolean);
}

/** From a wrapper's caller down to the call that it wraps. */
export function wrapperChain<R extends Reading>(node: Lifted<R>, primitive: Call): ChainStep[] {
  const edges = node.trace.stack.filter(({ kind }) => kind === 'call').reverse();
  if (edges.length === 0) return [];
  const steps = edges.map(({ site, target }) => step(site, nameOf(target)));
  return [step(node.call, nameOf(node.call.fn)), ...steps, step(primitive, calleeName(primitive) || 'a call')];
}

/** The calls to project functions that hand their parameters on to `call`, at any remove. */
export function callsHandingOn({ graph }: Context, call: Call, seen: Set<Expr>): Call[] {
  const found: Call[] = [];
  const pending: Expr[] = [...call.args];
  for (let expr; (expr = pending.pop());) {
    if (!addNew(seen, expr) || PLUMBING_NAME.test(argumentName(expr))) continue;
    for (const part of partsOf(expr)) pending.push(part);
    if (expr.kind !== 'param' || isConstructor(expr.fn)) continue;
    for (const { site, kind, args = [] } of graph.callersOf(expr.fn)) {
      if (site.kind !== 'call') continue;
      const given = argumentsFor(expr, args);
      if (kind === 'call' && given.length > 0) found.push(site);
      pending.push(...given);
    }
  }
  return found;
}

const CHOICE_OR_SUM = /^(?:\?[?:]|\|\||&&|\+)$/;
const isConstructor = (fn: Fn): boolean => fn.owner?.construct === fn;

function argumentsFor({ index, isRest }: Param, args: Expr[]): Expr[] {
  if (args.some(({ kind }) => kind === 'spread')) return args;
  return args.slice(index, isRest ? undefined : index + 1);
}

function partsOf(expr: Expr): Expr[] {
  switch (expr.kind) {
    case 'ref': {
      const { fn, assignments, patches = [], additions = [] } = expr.binding;
      return fn.parent ? [...[...assignments, ...patches].map(({ value }) => value), ...additions] : [];
    }
    case 'template':
      return expr.parts;
    case 'member':
    case 'index':
      return [expr.object];
    case 'call':
      return expr.callee.kind === 'member' ? [expr.callee.object, ...expr.args] : expr.args;
    case 'object':
      return expr.entries.map(({ value }) => value);
    case 'array':
      return expr.items;
    case 'spread':
      return [expr.value];
    case 'operation':
      return CHOICE_OR_SUM.test(expr.operator)
        ? expr.operands.slice(expr.operator === '?:' || expr.operator === '&&' ? 1 : 0)
        : [];
    default:
      return [];
  }
}
