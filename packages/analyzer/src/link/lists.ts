// Arguments and array elements, with spreads opened where they can be.
import type { Expr, Index, Literal } from '../extract/summary.js';
import { valuesOf, type Evaluation } from './context.js';
import { implied, isNullish, type Frame, type List, type Slot } from './values.js';

const MAX_SPREAD_DEPTH = 8;

export const slotsOf = (exprs: Expr[], frame: Frame): Slot[] => exprs.map((expr) => ({ expr, frame }));

/** Replaces each spread of visible lists by their items. Other spreads stay. */
export function flatten(ev: Evaluation, slots: Slot[], depth = 0): Slot[] {
  if (depth > MAX_SPREAD_DEPTH) return slots;
  return slots.flatMap((slot) => {
    if (slot.expr.kind !== 'spread') return slot;
    const values = valuesOf(ev, slot).filter((value) => !isNullish(value));
    const lists = values.filter((value) => value.kind === 'list' && !value.base) as List[];
    return lists.length < values.length ? slot : lists.flatMap(({ items }) => flatten(ev, items, depth + 1));
  });
}

export function itemAt(ev: Evaluation, slots: Slot[], position: number): Slot | undefined {
  const isPlain = slots.every(({ expr }, index) => index > position || expr.kind !== 'spread');
  const items = isPlain ? slots : flatten(ev, slots);
  const index = items.findIndex(({ expr }, at) => at === position || expr.kind === 'spread');
  const slot = items[index];
  if (slot?.expr.kind !== 'spread') return slot;
  const key = implied<Literal>(slot.expr, { kind: 'literal', value: position - index });
  return { expr: elementOf(slot.expr.value, key), frame: slot.frame };
}

export function elementOf(object: Expr, key?: Expr): Index {
  return implied<Index>(object, { kind: 'index', object, key });
}
