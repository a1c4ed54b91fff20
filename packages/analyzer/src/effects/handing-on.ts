// The calls to functions whose job is to start a child: they hand their parameters on to the spawn, and what they
// give back, if anything, comes from it.
import { calleesOf, callersOf } from '../graph/tokens.js';
import type { Call, Expr, Fn, Path } from '../ir/nodes.js';
import { alternativesOf, contains, isConstructor, nameOf } from '../ir/queries.js';
import { addNew } from '../maps.js';
import type { Context } from './context.js';
import { PLUMBING_NAME } from './names.js';

/** At any remove, up to a tool's handler or an entry point. `seen` holds the functions whose callers are listed. */
export function callsHandingOn({ graph, tools, entries }: Context, start: Call, seen: Set<Fn>): Call[] {
  const calls = new Set([start]);
  for (const call of calls) {
    let { fn } = call;
    while (fn.parent?.parent && isInline(fn) && !tools.has(fn)) fn = fn.parent;
    if (isConstructor(fn) || tools.has(fn) || entries.includes(fn) || !isJobOf(fn, call) || !addNew(seen, fn)) continue;
    for (const { link, kind } of graph.activationsOf(fn).flatMap(callersOf)) {
      const isOnly = link && kind === 'call' && calleesOf(link.invocation).every((callee) => callee.fn === fn);
      if (isOnly && !link.invocation.call.written) calls.add(link.invocation.call);
    }
  }
  return [...calls].slice(1);
}

const isInline = ({ into }: Fn): boolean =>
  into?.kind === 'call' || (into?.kind === 'entry' && into.owner.into?.kind === 'call');

function isJobOf(fn: Fn, call: Call): boolean {
  const isGiven = (expr: Expr): boolean => expr.kind === 'param' && expr.fn === fn;
  if (!isMadeFrom(call.args, isGiven)) return false;
  const results = fn.exits.filter(({ value }) => value);
  const isOutcome = (expr: Expr): boolean => contains(expr, call);
  return (
    results.length === 0 ||
    results.some(({ value, path }) => isMadeFrom([...(value ? [value] : []), ...testsOn(path)], isOutcome))
  );
}

function testsOn(start: Path | undefined): Expr[] {
  const tests: Expr[] = [];
  for (let path = start; path; path = path.path) if (path.kind === 'test') tests.push(path.test);
  return tests;
}

function isMadeFrom(exprs: Expr[], isSource: (expr: Expr) => boolean): boolean {
  const parts = new Set(exprs);
  for (const expr of parts) {
    if (isSource(expr)) return true;
    if (!PLUMBING_NAME.test(nameOf(expr))) for (const part of partsOf(expr)) parts.add(part);
  }
  return false;
}

function partsOf(expr: Expr): Expr[] {
  switch (expr.kind) {
    case 'ref': {
      const { fn, assignments, refs } = expr.binding;
      const added = refs.flatMap((ref) => {
        if (ref.into?.kind === 'store' && ref.into.object === ref) return ref.into.value;
        return ref.into?.kind === 'member' && ref.into.name === 'push' && ref.into.into?.kind === 'call'
          ? ref.into.into.args
          : [];
      });
      return fn.parent ? [...assignments.map(({ value }) => value), ...added] : [];
    }
    case 'template':
      return expr.parts;
    case 'member':
    case 'index':
      return [expr.object];
    case 'call':
      return expr.callee.kind === 'member' ? [expr.callee.object, ...expr.args] : expr.args;
    case 'object':
      return expr.entries.flatMap(({ value }) => (value.kind === 'function' ? [] : value));
    case 'array':
      return expr.items;
    case 'spread':
      return [expr.value];
    case 'operation':
      return alternativesOf(expr.operator, expr.operands) ?? expr.operands;
    default:
      return [];
  }
}
