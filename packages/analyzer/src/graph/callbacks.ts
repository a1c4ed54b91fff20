// Which functions a call may run that it was handed.
import { isBuiltin } from 'node:module';
import type { Call, Expr, Fn } from '../ir/nodes.js';
import { HANDLER_KEY, INERT_GLOBALS, INERT_METHODS, INERT_MODULE, ITERATING, WRAPPING } from '../models/collections.js';
import type { Evaluation } from '../values/context.js';
import { elementOf } from '../values/lists.js';
import { elementsOf } from '../values/members.js';
import type { External, Frame, Value } from '../values/values.js';

const MAX_NESTING = 3;

export function calleeName({ callee }: Call): string {
  if (callee.kind === 'ref') return callee.binding.name;
  return callee.kind === 'member' || callee.kind === 'global' ? callee.name : '';
}

/** Whether a call only stores, prints or wraps what it is handed. */
export function runsNothing(call: Call, callees: Value[]): boolean {
  const name = calleeName(call);
  if (WRAPPING.test(name) || (call.callee.kind === 'member' && INERT_METHODS.has(name))) return true;
  return callees.some(
    (callee) =>
      callee.kind === 'external' &&
      (callee.module === '' ? INERT_GLOBALS.test(callee.name) : INERT_MODULE.test(callee.module)),
  );
}

/** Whether a library's result may call its first argument, as that of a memoize or a retry wrapper does. */
export function mayWrap(call: Call, { module, name }: External): boolean {
  const isPackage = module !== '' && !isBuiltin(module) && call.args.length <= 2 && call.into?.kind !== 'member';
  return isPackage || name === 'promisify';
}

/** The argument itself, and the handlers inside it: `{ execute() {} }`, `[() => {}]`. */
export function handlersIn(ev: Evaluation, argument: Expr, frame: Frame): Value[] {
  const search = (value: Value, isInline: boolean, depth: number): Value[] => {
    if (value.kind === 'function' || (value.kind === 'open' && depth === 0)) return [value];
    if (depth === MAX_NESTING) return [];
    if (value.kind === 'list') return elementsOf(ev, value).flatMap((element) => search(element, isInline, depth + 1));
    if (value.kind !== 'object') return [];
    const entries = value.entries.filter(({ key }) => isInline || (typeof key === 'string' && HANDLER_KEY.test(key)));
    return entries.flatMap(({ value: item }) =>
      item.kind === 'template'
        ? []
        : ev.evaluate(item, value.frame).flatMap((inner) => search(inner, isInline && isLiteral(item), depth + 1)),
    );
  };
  const values = ev.evaluate(argument, frame);
  const asFunction = values.some(({ kind }) => kind === 'module')
    ? ev.callees(argument, frame).filter(({ kind }) => kind === 'function')
    : [];
  return [...values, ...asFunction].flatMap((value) => search(value, isLiteral(argument), 0));
}

const isLiteral = ({ kind }: Expr): boolean => kind === 'object' || kind === 'array';

/** Whether a function only keeps an argument for later: in a field, a collection, or a closure that it hands out. */
export function onlyKeeps({ params }: Fn, position: number): boolean {
  const param = params[position];
  return (
    param?.refs.every(({ fn, into }) => {
      let closure = fn;
      while (closure !== param.fn && closure.into?.kind === 'call' && closure.parent) closure = closure.parent;
      if (closure !== param.fn) return closure.into?.kind === 'exit' || closure.into?.kind === 'entry';
      return (
        into?.kind === 'entry' ||
        (into?.kind === 'binding' && into.role === 'member') ||
        (into?.kind === 'call' && (into.stores !== undefined || into === fn.owner?.superCall))
      );
    }) ?? false
  );
}

/** What a built-in passes to its callback, where that is known. */
export function callbackArguments(call: Call): Expr[] | undefined {
  const { callee } = call;
  if (callee.kind !== 'member') return undefined;
  if (callee.name === 'then') return [callee.object];
  const unknown: Expr = { ...call, kind: 'unknown' };
  if (callee.name === 'reduce') return [unknown, elementOf(callee.object), unknown];
  return ITERATING.has(callee.name) ? [elementOf(callee.object), unknown, callee.object] : undefined;
}
