// `list.filter(...)`, as far as comparing names decides it. This is how a child's tools are usually narrowed.
import type { Expr } from '../ir/nodes.js';
import { valuesOf, type Evaluation } from './context.js';
import { flatten } from './lists.js';
import { elementsOf, namesOf } from './members.js';
import { callFrame, type Frame, type List, type Slot } from './values.js';

const MAX_ITEMS = 60;

export function filtered(ev: Evaluation, list: List, predicate: Slot | undefined): List {
  const [keep, other] = valuesOf(ev, predicate);
  const [exit, otherExit] = keep?.kind === 'function' ? keep.fn.exits : [];
  const test = exit?.value;
  if (keep?.kind !== 'function' || other || otherExit || test?.kind !== 'operation') return list;
  const items = flatten(ev, list.items);
  if (items.length > MAX_ITEMS || items.some(({ expr }) => expr.into?.kind !== 'array' || expr.kind === 'spread'))
    return list;
  return { ...list, items: items.filter((item) => decide(ev, test, callFrame(keep, [item])) !== false) };
}

function decide(ev: Evaluation, test: Expr | undefined, frame: Frame): boolean | undefined {
  const nameOf = (expr: Expr | undefined): string | undefined => {
    const names = expr && namesOf(ev.evaluate(expr, frame));
    return names?.length === 1 ? names[0] : undefined;
  };
  if (test?.kind === 'call' && test.callee.kind === 'member' && /^(?:includes|has)$/.test(test.callee.name)) {
    const [list, other] = ev.evaluate(test.callee.object, frame);
    const name = nameOf(test.args[0]);
    return list?.kind === 'list' && !other && name !== undefined
      ? namesOf(elementsOf(ev, list))?.includes(name)
      : undefined;
  }
  if (test?.kind !== 'operation') return undefined;
  const { operator, operands } = test;
  if (/^[!=]==?$/.test(operator)) {
    const [left, right] = operands.map(nameOf);
    return left === undefined || right === undefined ? undefined : (left === right) === operator.startsWith('=');
  }
  const results = /^(?:!|&&|\|\|)$/.test(operator)
    ? operands.map((operand) => decide(ev, operand, frame))
    : [undefined];
  if (operator === '&&' && results.includes(false)) return false;
  if (operator === '||' && results.includes(true)) return true;
  return results.includes(undefined) ? undefined : operator === '!' ? !results[0] : results[0];
}
