import type { Call, Fn } from '../ir/nodes.js';
import { addNew, gather } from '../maps.js';
import type { Edges } from './edges.js';
import type { Evaluator } from '../values/evaluator.js';
import { classAround, extend, framesOf, isDecidedByCallers, lengthOf, mayShareReceiver, topOf } from './trace.js';
import { MAX_TRACE, NO_CALLERS, type Edge, type Trace } from './trace.js';
import type { Frame, Value } from '../values/values.js';

/** How far up the stack to look for the object or closure that a function is called on. */
const MAX_CLIMB = 4;
const MAX_VIRTUAL_CLIMB = 3;
const MAX_OPEN_TRACES = 150;
const MAX_FRUITLESS_STEPS = 200;
/** Each function that is found earns a search this many more steps. */
const STEPS_PER_TARGET = 4;
const STEPS_PER_ROUND = 8;

export interface Quest {
  call: Call;
  candidates(frame: Frame): Value[];
  found(value: Value, via: Trace): void;
  /** Asked after each round of callers. It may settle the search by other means, and then returns true. */
  shortcut?(round: number): boolean;
  /** Told when the search stops with callers unasked. */
  abandoned?(): void;
}

/** The search for what one call runs, as its callee or as an argument, through the callers that decide it. */
export class Search {
  readonly #tried = new Set<Edge>();
  readonly #targets = new Set<Fn>();
  #steps = 0;
  #openTraces = 0;
  #isOver = false;
  #isVirtual = false;

  constructor(
    private readonly ev: Evaluator,
    private readonly edges: Edges,
    private readonly quest: Quest,
  ) {}

  /** `known` are the values that have been dealt with. */
  start(values: Value[], known: Value[] = []): void {
    this.#advance(NO_CALLERS, values, known);
  }

  /** For a method on `this` that subclasses override: the receiver decides among the candidates. */
  startVirtual(values: Value[]): void {
    this.#isVirtual = true;
    this.start(values);
  }

  #advance(trace: Trace, values: Value[], before: Value[]): void {
    const settle = (): void => {
      const known = new Set(before.map(identify));
      for (const value of values) {
        if (known.has(identify(value))) continue;
        if (value.kind === 'function') this.#targets.add(value.fn);
        this.quest.found(value, trace);
      }
      this.#askCallers(trace, values);
    };
    const top = topOf(this.quest.call.fn, trace);
    const isUndecided = this.#isVirtual && isOverridden(values) && classAround(top) !== undefined;
    if (!isUndecided || trace.stack.length >= MAX_VIRTUAL_CLIMB) return settle();
    this.#forEachCaller(trace, top, true, before);
    this.edges.ifNeverCalled(top, settle);
  }

  #askCallers(trace: Trace, values: Value[]): void {
    const owners = new Set(gather(values, (value) => (value.kind === 'open' ? value.fn : [])));
    if (owners.size === 0) return;
    if (lengthOf(trace) > MAX_TRACE || ++this.#openTraces > MAX_OPEN_TRACES) {
      if (this.#targets.size === 0) this.quest.abandoned?.();
      return;
    }
    const top = topOf(this.quest.call.fn, trace);
    for (const owner of owners) {
      if (trace.sides.some(({ target }) => target === owner)) continue;
      const aside = (): void => this.#forEachCaller(trace, owner, false, values);
      const climbs =
        owner === top || (trace.stack.length < MAX_CLIMB && isDecidedByCallers(this.ev, owner, top, trace));
      if (climbs) this.#forEachCaller(trace, top, true, values);
      else aside();
      if (climbs && owner !== top) this.edges.ifNeverCalled(top, aside);
    }
  }

  #forEachCaller(trace: Trace, fn: Fn, onStack: boolean, before: Value[]): void {
    this.edges.watch(fn, (edge) => {
      if (this.#isOver || (!onStack && !mayShareReceiver(this.ev, edge, trace))) return;
      // One setter's call serves every stack that uses its object.
      if (!addNew(this.#tried, edge) && (onStack || ++this.#openTraces > MAX_OPEN_TRACES)) return;
      this.#isOver = this.#isSpent();
      if (this.#isOver) return;
      const longer = extend(trace, edge, onStack);
      this.#advance(longer, this.quest.candidates(framesOf(this.ev, longer)[0]), before);
    });
  }

  #isSpent(): boolean {
    const round = ++this.#steps / STEPS_PER_ROUND;
    if (Number.isInteger(round) && this.quest.shortcut?.(round)) return true;
    if (this.#steps <= MAX_FRUITLESS_STEPS + this.#targets.size * STEPS_PER_TARGET) return false;
    this.quest.abandoned?.();
    return true;
  }
}

/** Whether these are methods of more than one class. */
export function isOverridden(values: Value[]): boolean {
  return new Set(gather(values, (value) => (value.kind === 'function' && value.fn.owner) || [])).size > 1;
}

function identify(value: Value): unknown {
  if (value.kind === 'external') return `${value.module}:${value.name}`;
  return value.kind === 'function' ? value.fn : value.kind === 'class' ? value.node : value;
}
