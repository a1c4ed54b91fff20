// The conditions under which a call's callee is one function and not another.
import type { Expr, Path } from '../ir/nodes.js';
import type { Evaluation } from '../values/context.js';
import type { Edge } from '../graph/trace.js';

const MAX_STEPS = 100;

/**
 * For `const tools = isParent ? [spawn] : []`, the paths on which `spawn` gets into what is called. Choices made
 * at a file's top level do not count: they are made once, by whoever loads the file.
 */
export function choicesOf(ev: Evaluation, { site, target, kind }: Edge): (Path | undefined)[] {
  const paths: (Path | undefined)[] = [];
  let steps = 0;
  const visit = (expr: Expr | undefined, path: Path | undefined): void => {
    if (!expr) return;
    if (++steps > MAX_STEPS) return void paths.push(undefined);
    const under = (test: Expr | undefined, holds: boolean): Path | undefined =>
      test && { kind: 'test', test, holds, path };
    if (
      expr.kind === 'ref' &&
      expr.binding.fn.parent &&
      expr.binding.assignments.every(({ value }) => value.kind !== 'function')
    ) {
      for (const { value } of expr.binding.assignments) visit(value, path);
      for (const added of expr.binding.additions ?? [])
        visit(added, added.into?.kind === 'call' ? added.into.path : path);
    } else if (expr.kind === 'operation' && (expr.operator === '?:' || expr.operator === '&&')) {
      const [test, whenTrue, whenFalse] = expr.operands;
      visit(whenTrue, under(test, true));
      visit(whenFalse, under(test, false));
    } else if (expr.kind === 'array') {
      for (const item of expr.items) visit(item, path);
    } else if (expr.kind === 'index' || expr.kind === 'spread') {
      visit(expr.kind === 'index' ? expr.object : expr.value, path);
    } else if (
      ev
        .evaluate(expr, ev.base)
        .some((value) => (value.kind === 'function' ? value.fn === target : value.kind !== 'constant'))
    ) {
      paths.push(path);
    }
  };
  if (site.kind === 'call' && kind === 'call' && site.callee.kind !== 'member') visit(site.callee, undefined);
  return paths;
}
