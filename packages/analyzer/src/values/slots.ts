// Arguments, elements and properties as slots, with spreads opened where they can be.
import type { Activation } from '../graph/tokens.js';
import { index, literal, member } from '../ir/implied.js';
import type { Call, Expr } from '../ir/nodes.js';
import { MAX_VALUES } from '../limits.js';
import { addNew, gather } from '../maps.js';
import type { Evaluator } from './evaluator.js';
import type { Frame } from './frames.js';
import { isNullish, type List, type Slot, type Value } from './values.js';

export const slotsOf = (exprs: Expr[], frame: Frame): Slot[] => exprs.map((expr) => ({ expr, frame }));

export const valuesOf = (ev: Evaluator, slot: Slot | undefined): Value[] =>
  slot ? ev.evaluate(slot.expr, slot.frame) : [];

export const argumentValues = (ev: Evaluator, call: Call, frame: Frame): Value[] =>
  gather(call.args, (arg) => ev.evaluate(arg, frame));

/** The activations of the functions among some values. */
export function functionsIn({ graph }: Evaluator, values: Value[]): Activation[] {
  return values.flatMap((value) => {
    if (value.kind !== 'function') return [];
    const own = [...value.token.copies.values()].filter(({ isLive }) => isLive);
    return own.length > 0 ? own : graph.activationsOf(value.fn);
  });
}

export const property = ({ expr, frame }: Slot, name: string): Slot => ({ expr: member(expr, name), frame });

/** Each way to spell a row of expressions as strings. */
export function spellAll(ev: Evaluator, slots: Slot[]): string[][] {
  return ev.texts.combine(slots.map((slot) => ({ slot, spellings: ev.texts.spell(valuesOf(ev, slot), slot) })));
}

/** Replaces each spread of visible lists by their items. Other spreads stay. */
export function flatten(ev: Evaluator, slots: Slot[], opened = new Set<unknown>()): Slot[] {
  return gather(slots, (slot) => {
    if (slot.expr.kind !== 'spread') return slot;
    const values = valuesOf(ev, slot).filter((value) => !isNullish(value));
    // What `concat` is handed need not be a list.
    if (values.length > 0 && values.every(({ kind }) => /^(?:constant|object|function|instance)$/.test(kind)))
      return { ...slot, expr: slot.expr.value };
    const lists = values.filter((value): value is List => value.kind === 'list');
    if (lists.length < values.length || opened.size > MAX_VALUES) return slot;
    return gather(lists, (list) => (addNew(opened, list) ? flatten(ev, list.items, opened) : []));
  });
}

export function itemAt(ev: Evaluator, slots: Slot[], position: number): Slot | undefined {
  const isPlain = slots.every(({ expr }, at) => at > position || expr.kind !== 'spread');
  const isSingle = slots.every((slot) => slot.expr.kind !== 'spread' || isPlain || isOneList(valuesOf(ev, slot)));
  const items = isPlain || !isSingle ? slots : flatten(ev, slots);
  const first = items.findIndex(({ expr }, at) => at === position || expr.kind === 'spread');
  const slot = items[first];
  if (slot?.expr.kind !== 'spread') return slot;
  return { expr: index(slot.expr.value, literal(slot.expr, position - first)), frame: slot.frame };
}

const isOneList = ([only, other]: Value[]): boolean => only?.kind === 'list' && !other;
