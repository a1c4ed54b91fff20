// The callers whose arguments end up in a spawn, which the map lists as its wrappers.
import { callersOf } from '../graph/tokens.js';
import type { Call, Expr, Param } from '../ir/nodes.js';
import { alternativesOf, isConstructor, nameOf } from '../ir/queries.js';
import { addNew } from '../maps.js';
import type { Context } from './context.js';
import { PLUMBING_NAME } from './names.js';

/** The calls to project functions that hand their parameters on to `call`, at any remove. */
export function callsHandingOn({ graph }: Context, call: Call, seen: Set<Expr>): Call[] {
  const found: Call[] = [];
  const pending: Expr[] = [...call.args];
  for (let expr; (expr = pending.pop());) {
    if (!addNew(seen, expr) || PLUMBING_NAME.test(nameOf(expr))) continue;
    for (const part of partsOf(expr)) pending.push(part);
    if (expr.kind !== 'param' || isConstructor(expr.fn)) continue;
    for (const { site, kind, args = [] } of graph.activationsOf(expr.fn).flatMap(callersOf)) {
      if (site.kind !== 'call') continue;
      const given = argumentsFor(expr, args);
      if (kind === 'call' && given.length > 0) found.push(site);
      pending.push(...given);
    }
  }
  return found;
}

function argumentsFor({ index, isRest }: Param, args: Expr[]): Expr[] {
  if (args.some(({ kind }) => kind === 'spread')) return args;
  return args.slice(index, isRest ? undefined : index + 1);
}

function partsOf(expr: Expr): Expr[] {
  switch (expr.kind) {
    case 'ref': {
      const { fn, assignments, refs } = expr.binding;
      const stored = refs.flatMap((ref) => (ref.into?.kind === 'store' && ref.into.object === ref ? ref.into : []));
      return fn.parent ? [...assignments, ...stored].map(({ value }) => value) : [];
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
      return expr.operator === '+' ? expr.operands : (alternativesOf(expr.operator, expr.operands) ?? []);
    default:
      return [];
  }
}
