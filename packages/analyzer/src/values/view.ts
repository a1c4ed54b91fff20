// Reads options as a framework does: by property, item and entry.
import type { Activation } from '../graph/tokens.js';
import { index, unknown } from '../ir/implied.js';
import type { Call, Expr } from '../ir/nodes.js';
import type { Evaluator } from './evaluator.js';
import { elementsOf, namesOf } from './members.js';
import { flatten, functionsIn, property, slotsOf, valuesOf } from './slots.js';
import { isNullish, isOpaque, isText, UNKNOWN, type Slot, type Value } from './values.js';

/** A call of a package, on the way to a value. */
export interface Making {
  call: Call;
  /** Dotted, with "()" after each earlier call. */
  callee: string;
  argument: (position: number) => View;
}

export class View {
  #values: Value[] | undefined;

  /** With no slots it is absent. `key` is its name in `parent`. */
  constructor(
    private readonly ev: Evaluator,
    readonly slots: Slot[],
    readonly parent?: View,
    readonly key?: string,
  ) {}

  static returnedBy(ev: Evaluator, functions: Activation[]): View {
    const slots = functions.flatMap((activation) =>
      activation.fn.exits.flatMap(({ value }) => (value ? { expr: value, frame: ev.frames.closed(activation) } : [])),
    );
    return new View(ev, slots);
  }

  get values(): Value[] {
    return (this.#values ??= this.slots.flatMap((slot) => {
      const values = valuesOf(this.ev, slot);
      return values.length > 0 ? values : UNKNOWN;
    }));
  }

  get isAbsent(): boolean {
    return this.values.every((value) => isNullish(value) || value.kind === 'label');
  }

  get isHidden(): boolean {
    return this.values.some(isOpaque);
  }

  /** Whether the source spells its key. What cannot be seen into may hold any key, which says nothing. */
  get isWritten(): boolean {
    const { parent, key } = this;
    return !this.isAbsent && (!parent || (key === undefined ? parent.isWritten : parent.keys().includes(key)));
  }

  /** The expression that the source gives for it. */
  get written(): Expr | undefined {
    const { parent, key, slots } = this;
    return (parent && key !== undefined ? parent.#parts().findLast((part) => part.key === key)?.slot : slots[0])?.expr;
  }

  get(...path: string[]): View {
    return path.reduce<View>((view, key) => {
      const slots = view.slots.map((slot) => property(slot, key));
      return new View(this.ev, slots, view, key);
    }, this);
  }

  or(other: View): View {
    return this.isAbsent ? other : this;
  }

  /** Whether every value that can be seen is this constant, or its spelling. */
  is(wanted: string | boolean): boolean {
    const seen = this.values.filter((value) => !isOpaque(value));
    return (
      seen.length > 0 && seen.every((value) => value.kind === 'constant' && String(value.value) === String(wanted))
    );
  }

  /** The strings that it may be, or that it lists. */
  texts(): string[] {
    return this.values
      .flatMap((value) => (value.kind === 'list' ? elementsOf(this.ev, value) : value))
      .flatMap((value) => (isText(value) ? value.value : []));
  }

  keys(): string[] {
    return [...new Set(this.#parts().flatMap(({ key }) => key ?? []))];
  }

  /** One view for each thing that a list or a record may hold. In a record it has that `key`. */
  items(): View[] {
    return this.#parts().flatMap(({ slot, key }) => {
      const own = valuesOf(this.ev, slot).flatMap((value): Slot | [] => {
        if (value.kind === 'object') return value.origin?.kind === 'object' ? { ...value, expr: value.origin } : slot;
        if (value.kind === 'external' && value.made && value.name.endsWith('()'))
          return { expr: value.made.call, frame: value.made.frame };
        return value.kind === 'label' || (value.kind === 'constant' && !value.value) ? [] : slot;
      });
      return [...new Set(own)].map((each) => new View(this.ev, [each], this, key));
    });
  }

  /** What it returns, where it is a function. */
  result(): View {
    const functions = functionsIn(this.ev, this.values);
    return functions.length > 0 ? View.returnedBy(this.ev, functions) : this;
  }

  /** The calls of packages that made it, the earliest first. */
  makings(): Making[] {
    const chain = (value: Value): Making[] => {
      if (value.kind !== 'external' || !value.made) return [];
      const { call, frame, callee } = value.made;
      const argument = (position: number): View =>
        new View(this.ev, slotsOf(call.args.slice(position, position + 1), frame));
      return [...chain(callee), { call, callee: callee.name, argument }];
    };
    return this.values.flatMap(chain);
  }

  /** The options that it was made with: the first argument of each of those calls. */
  options(callee = /./): View {
    const made = this.makings().filter((each) => callee.test(each.callee));
    const slots = made.flatMap(({ argument }) => argument(0).slots);
    return new View(this.ev, slots);
  }

  #parts(values = this.values, opened = new Set<Value>(), slot = this.slots[0]): { slot: Slot; key?: string }[] {
    const { ev } = this;
    return values.flatMap((value) => {
      if (!slot || opened.size === opened.add(value).size) return [];
      if (isOpaque(value))
        return { slot: { ...slot, expr: value.kind === 'open' ? index(slot.expr) : unknown(slot.expr) } };
      const parts = value.kind === 'list' ? flatten(ev, value.items) : value.kind === 'object' ? value.parts : [];
      const own = parts.flatMap((part: Slot & { key?: unknown }) => {
        const isSpread = value.kind === 'list' ? part.expr.kind === 'spread' : part.key === undefined;
        if (isSpread) return this.#parts(valuesOf(ev, part), opened, part);
        const { key, frame } = part;
        const names = typeof key === 'object' ? namesOf(ev.evaluate(key as Expr, frame)) : [key];
        return { slot: part, key: names?.[0] as string | undefined };
      });
      return value.kind === 'object' && value.base ? [...this.#parts([value.base], opened, slot), ...own] : own;
    });
  }
}
