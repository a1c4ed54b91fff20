import type { Policy } from '@subagent-doctrine/policy';
import type { Binding, Expr } from '../ir/nodes.js';
import type { Codebase } from '../graph/codebase.js';
import type { Exports } from '../graph/exports.js';
import type { Texts } from './texts.js';
import type { Closure, Frame, Slot, Value } from './values.js';

/** What the parts of the evaluator ask of each other. */
export interface Evaluation {
  readonly policy: Policy;
  readonly codebase: Codebase;
  readonly exports: Exports;
  readonly texts: Texts;
  readonly base: Frame;
  evaluate(expr: Expr, frame: Frame): Value[];
  /** What is called when this expression is. */
  callees(callee: Expr, frame: Frame): Value[];
  /** Every value that a variable or field ever has. */
  held(binding: Binding, frame: Frame): Value[];
  invoke(closure: Closure, args: Slot[] | undefined, caller: Frame): Value[];
}

export function valuesOf(ev: Evaluation, slot: Slot | undefined): Value[] {
  return slot ? ev.evaluate(slot.expr, slot.frame) : [];
}

/** Each way to spell a row of expressions as strings. */
export function spellAll(ev: Evaluation, slots: Slot[]): string[][] {
  return ev.texts.combine(slots.map((slot) => ({ slot, spellings: ev.texts.spell(valuesOf(ev, slot), slot) })));
}
