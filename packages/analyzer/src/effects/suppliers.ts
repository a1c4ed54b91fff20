// Whether any caller, however far out, fills a hole with something of interest. Each parameter is looked at once for
// all sites, so that only the callers that matter are summarised.
import type { Activation } from '../graph/tokens.js';
import { MAX_SUPPLIED_PATH, MAX_SUPPLIERS } from '../limits.js';
import { cached, gather } from '../maps.js';
import type { Evaluator } from '../values/evaluator.js';
import { elementsOf, memberOf } from '../values/members.js';
import { itemAt, slotsOf, valuesOf } from '../values/slots.js';
import { distinct, GAVE_UP, isText, UNKNOWN, type Open, type Slot, type Value } from '../values/values.js';

/** Whether a value is of interest, or else the holes in it. */
export type Test = (value: Value, slot: Slot) => true | Open[];

export class Suppliers {
  readonly #known = new Map<Activation, Map<string, Hole>>();

  constructor(
    private readonly ev: Evaluator,
    private readonly test: Test,
  ) {}

  mayFill(open: Open): boolean {
    const start = this.#holeOf(open);
    const reached = new Map<Hole, Hole | undefined>([[start, undefined]]);
    for (const [hole] of reached) {
      if (hole.answer === false) continue;
      const next = hole.answer ?? (hole.next ??= this.#supplied(hole.open));
      if (next === true) {
        for (let each: Hole | undefined = hole; each; each = reached.get(each)) each.answer = true;
        return true;
      }
      for (const each of next) if (!reached.has(each)) reached.set(each, hole);
    }
    for (const [hole] of reached) hole.answer = false;
    return false;
  }

  #holeOf(open: Open): Hole {
    return cached(
      cached(this.#known, open.activation, () => new Map<string, Hole>()),
      [open.index, ...open.path].join('.'),
      () => ({ open }),
    );
  }

  /** What the callers themselves pass: something of interest, or holes of their own. */
  #supplied({ activation, fn, index, path }: Open): true | Hole[] {
    const { ev } = this;
    const callers = ev.frames.callersOf(activation);
    ev.graph.wrappers.add(fn);
    const anywhere = { expr: fn, frame: ev.frames.open(activation) };
    if (path.length > MAX_SUPPLIED_PATH) return this.test(GAVE_UP, anywhere) === true || [];
    if ((callers.length === 0 || callers.some(({ args }) => !args)) && this.test(UNKNOWN, anywhere) === true)
      return true;
    const step = (values: Value[], name: string): Value[] =>
      distinct(gather(values, (value) => (name === '[]' ? elementsOf(ev, value) : memberOf(ev, value, name))));
    const holes: Hole[] = [];
    // A call that has lost track of its callee may be one too. If it matters, the summary has the solver find out.
    const { pointsTo, dispatcher } = ev.graph;
    const named = pointsTo.isBlurred(fn)
      ? (dispatcher.blurredCalls.get(fn.owner || fn.into?.kind === 'entry' ? fn.name : '') ?? [])
      : [];
    const possible = named.map(({ invocation }) => ({ args: invocation.call.args, from: invocation.activation }));
    for (const { args, from } of possible.length > MAX_SUPPLIERS ? callers : [...callers, ...possible]) {
      const slots = slotsOf(args ?? [], ev.frames.open(from));
      const slot = itemAt(ev, slots, index);
      if (!slot) continue;
      const whole: Value[] = fn.params[index]?.isRest
        ? [{ kind: 'list', items: slots.slice(index) }]
        : valuesOf(ev, slot);
      for (const value of path.reduce(step, whole)) {
        const found = value.kind === 'open' ? [value] : this.test(value, slot);
        if (found === true) return true;
        for (const open of found) holes.push(this.#holeOf(open));
      }
    }
    return holes;
  }
}

interface Hole {
  open: Open;
  next?: true | Hole[];
  answer?: boolean;
}

/** Tests the pieces that a text, or a list of texts, is made of. */
export function byPieces(ev: Evaluator, matters: (piece: Value) => boolean): Test {
  return (first) => {
    const pieces = new Set([first]);
    for (const piece of pieces) {
      if (matters(piece)) return true;
      if (piece.kind === 'list') for (const element of elementsOf(ev, piece)) pieces.add(element);
      else if (isText(piece))
        for (const hole of ev.texts.holesIn(piece.value)) for (const inner of hole.values) pieces.add(inner);
    }
    return [...pieces].filter((piece) => piece.kind === 'open');
  };
}

/** Tests whether the name that a text ends in, or starts with, cannot be computed. */
export function byVagueness(ev: Evaluator, namePart: (text: string) => string | undefined): Test {
  return (first) => {
    const values = new Set([first]);
    for (const value of values) {
      if (value.kind === 'unknown' || (value.kind === 'external' && value.name !== 'execPath')) return true;
      for (const hole of isText(value) ? ev.texts.holesIn(namePart(value.value) ?? '') : [])
        for (const inner of hole.values) values.add(inner);
    }
    return [...values].filter((value) => value.kind === 'open');
  };
}
