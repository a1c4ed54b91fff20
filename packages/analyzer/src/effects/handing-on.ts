// The calls to functions whose job is to start a child: they hand their parameters on to the spawn, and what they
// give back, if anything, comes from it.
import { calleesOf, callersOf } from '../graph/tokens.js';
import type { Call, Expr, Fn, Path } from '../ir/nodes.js';
import { alternativesOf, contains, isConstructor, nameOf } from '../ir/queries.js';
import { addNew, cached } from '../maps.js';
import type { Context } from './context.js';
import { PLUMBING_NAME } from './names.js';

/** For each such call, the spawn that it leads to. A function that chooses among several wrappers has a wider job. */
export function callsHandingOn(context: Context, spawns: Call[]): Map<Call, Call> {
  const wrappersOf = new Map<Fn, Set<Fn>>();
  for (const [call, { callee }] of climb(context, spawns, () => false))
    cached(wrappersOf, ownerOf(context, call), () => new Set()).add(callee);
  const steps = climb(context, spawns, (fn) => (wrappersOf.get(fn)?.size ?? 0) > 1);
  return new Map([...steps].map(([call, { spawn }]) => [call, spawn]));
}

/** At any remove, up to a tool's handler or an entry point. */
function climb(context: Context, spawns: Call[], isEnd: (fn: Fn) => boolean): Map<Call, { spawn: Call; callee: Fn }> {
  const { graph, tools, entries } = context;
  const steps = new Map<Call, { spawn: Call; callee: Fn }>();
  const calls = new Set(spawns);
  const seen = new Set<Fn>();
  for (const call of calls) {
    const fn = ownerOf(context, call);
    const isTop = isConstructor(fn) || tools.has(fn) || entries.includes(fn) || isEnd(fn);
    if (isTop || seen.has(fn) || !isJobOf(fn, call)) continue;
    seen.add(fn);
    for (const { link, kind } of graph.activationsOf(fn).flatMap(callersOf)) {
      const isOnly = link && kind === 'call' && calleesOf(link.invocation).every((callee) => callee.fn === fn);
      if (isOnly && !link.invocation.call.written && addNew(calls, link.invocation.call))
        steps.set(link.invocation.call, { spawn: steps.get(call)?.spawn ?? call, callee: fn });
    }
  }
  return steps;
}

function ownerOf({ tools }: Context, call: Call): Fn {
  let { fn } = call;
  while (fn.parent?.parent && isInline(fn) && !tools.has(fn)) fn = fn.parent;
  return fn;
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
