// Arguments, elements and properties as slots, with spreads opened where they can be.
import type { Expr, Index, Literal, Member } from '../ir/nodes.js';
import { addNew, gather } from '../maps.js';
import { valuesOf, type Evaluation } from './context.js';
import { implied, isNullish, type Frame, type List, type Slot } from './values.js';

const MAX_SPREADS = 50;

export const slotsOf = (exprs: Expr[], frame: Frame): Slot[] => exprs.map((expr) => ({ expr, frame }));

/** Replaces each spread of visible lists by their items. Other spreads stay. */
export function flatten(ev: Evaluation, slots: Slot[], opened = new Set<List>()): Slot[] {
  return gather(slots, (slot) => {
    if (slot.expr.kind !== 'spread') return slot;
    const values = valuesOf(ev, slot).filter((value) => !isNullish(value));
    const lists = values.filter((value) => value.kind === 'list' && !value.base) as List[];
    if (lists.length < values.length || opened.size > MAX_SPREADS) return slot;
    return gather(lists, (list) => (addNew(opened, list) ? flatten(ev, list.items, opened) : []));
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

export function property({ expr, frame }: Slot, name: string): Slot {
  return { expr: implied<Member>(expr, { kind: 'member', object: expr, name }), frame };
}
