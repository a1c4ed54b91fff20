// Small questions about the IR.
import type { Assignment, Call, Expr, Fn, Located, Param, Ref } from './nodes.js';

/** An assignment that has certainly happened hides the earlier ones of the same function. */
export function assignmentsSeenBy({ binding, fn, start, loop }: Ref): Assignment[] {
  const { assignments } = binding;
  if (assignments.length < 2 || start < 0 || binding.isExport) return assignments;
  // A callback that is made after the last assignment sees what the function around it would see there.
  const isSettled = assignments.every((each) => each.fn === binding.fn && each.start <= start);
  const reader = isSettled && binding.fn.parent ? binding.fn : fn;
  const latest = assignments.findLast((each) => each.fn === reader && each.start <= start && start < each.end);
  if (!latest) return assignments;
  let outermost = loop;
  while (outermost?.outer && latest.start <= outermost.outer.start) outermost = outermost.outer;
  const repeats = outermost !== undefined && latest.start <= outermost.start;
  return assignments.filter(
    (each) => each.fn !== reader || (each.start >= latest.start && (repeats || each.start <= start)),
  );
}

/** The last name in an expression: a variable's, a property's or a global's. */
export function nameOf(expr: Expr): string {
  if (expr.kind === 'ref') return expr.binding.name;
  return expr.kind === 'member' || expr.kind === 'global' ? expr.name : '';
}

export const calleeName = ({ callee }: Call): string => nameOf(callee);

export const parameterName = (param: Param | undefined): string =>
  param?.into?.kind === 'binding' ? param.into.name : '';

/** A function's name in messages. An anonymous one takes that of the function around it. */
export function functionName(fn: Fn): string {
  let named = fn;
  while (!named.name && named.parent) named = named.parent;
  const { name, owner } = named;
  return owner && owner.construct !== named ? `${owner.name}.${name}` : name;
}

/** A name for a function that stays the same when other code moves: `file#Class.method/n` for the nth of that name. */
export function idOf(fn: Fn): string {
  const name = functionName(fn);
  return `${fn.file.name}#${name}/${fn.file.functions.filter((each) => functionName(each) === name).indexOf(fn) + 1}`;
}

export const isConstructor = (fn: Fn): boolean => fn.owner?.construct === fn;

/** Whether a call makes an instance. A class needs no `new` for that, as in Python. */
export const constructs = (call: Call, fn: Fn): boolean => call.form === 'new' || (isConstructor(fn) && !call.self);

/** Whether a call runs a method that was read from its object earlier, and has kept it. */
export function isDetached({ callee, self, form }: Call, fn: Fn): boolean {
  if (!fn.file.language.bindsMethods || !fn.owner || isConstructor(fn) || self || form === 'accessor') return false;
  return form === 'callback' || callee.kind !== 'member' || callee.name !== fn.name;
}

export function encloses(outer: Fn, inner: Fn): boolean {
  let fn: Fn | undefined = inner;
  while (fn && fn !== outer) fn = fn.parent;
  return fn !== undefined;
}

export function contains(outer: Located, inner: Located): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

export function functionAround(at: Located): Fn {
  const around = at.file.functions.filter((fn) => contains(fn, at));
  return around.reduce((outer, fn) => (fn.end - fn.start < outer.end - outer.start ? fn : outer), at.file.top);
}

/** Source text as a name for a message: on one line, and short. */
export function excerpt({ file, start, end }: Located): string {
  const text = file.text.slice(start, Math.min(end, start + 200)).replace(/\s+/g, ' ');
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}

/** Whether an expression is one that `isSource` picks, a part of one, or an object that holds one. */
export function stemsFrom(start: Expr, isSource: (expr: Expr) => boolean): boolean {
  const parts = new Set([start]);
  for (const expr of parts) {
    if (isSource(expr)) return true;
    if (expr.kind === 'member' || expr.kind === 'index') parts.add(expr.object);
    else if (expr.kind === 'spread') parts.add(expr.value);
    else if (expr.kind === 'ref') for (const { value } of expr.binding.assignments) parts.add(value);
    else if (expr.kind === 'object') for (const { value } of expr.entries) parts.add(value);
    else if (expr.kind === 'operation') for (const operand of expr.operands) parts.add(operand);
  }
  return false;
}

/** The operands whose value a choice may have, or undefined for an operation that computes a new one. */
export function alternativesOf(operator: string, operands: Expr[]): Expr[] | undefined {
  if (operator === '?:' || operator === '&&') return operands.slice(1);
  return operator === '??' || operator === '||' || operator === 'either' ? operands : undefined;
}
