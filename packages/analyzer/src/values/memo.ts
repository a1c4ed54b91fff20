// Keeps what an evaluator has computed, and bounds its work. A result is kept only when it is whole, and using it
// costs what computing it did. So an answer does not depend on what was asked before.
import { MAX_VALUE_DEPTH } from '../limits.js';
import type { Frame } from './frames.js';
import { CYCLE, distinct, GAVE_UP, type Value } from './values.js';

export interface Entry {
  /** Undefined while they are being computed. */
  values: Value[] | undefined;
  uses: number;
  steps: number;
  /** How deep its computation lies. Infinity once it is whole. */
  depth: number;
}

const PAST_A_LIMIT = [GAVE_UP];

export class Memo {
  /** What the current computation has depended on so far. */
  uses = 0;
  #depth = 0;
  /** The depth of the outermost computation that the current one has run into. */
  #cycleDepth = Infinity;
  /** What the current excursion into other functions may still spend, and what has been spent in all. */
  #steps = Infinity;
  #spent = 0;
  /** The entries that are not whole. They serve until the question is answered. */
  readonly #partial: [Map<object, Entry>, object][] = [];

  constructor(
    private readonly id: number,
    private readonly hops: number,
    private readonly excursionSteps: number,
  ) {}

  remember<K extends object>(key: K, frame: Frame, compute: (key: K, frame: Frame) => Value[]): Value[] {
    if (frame.hops > this.hops || this.#steps < 0 || this.#depth > MAX_VALUE_DEPTH) return PAST_A_LIMIT;
    const table = (frame.memos[this.id] ??= new Map());
    const known = table.get(key);
    if (known) return this.#recall(known);

    // Each excursion has steps of its own, so that a costly one spoils no other.
    const isExcursion = this.#steps === Infinity && frame.hops + frame.depth > 0;
    const { uses } = this;
    const cycleDepth = this.#cycleDepth;
    const spent = this.#spent++;
    const entry: Entry = { values: undefined, uses: 0, steps: 0, depth: ++this.#depth };
    table.set(key, entry);
    this.uses = 0;
    this.#cycleDepth = Infinity;
    this.#steps = (isExcursion ? this.excursionSteps : this.#steps) - 1;

    let values = distinct(compute(key, frame));
    if (this.#cycleDepth === entry.depth) values = values.filter((value) => value !== CYCLE);
    if (this.#steps < 0) values = PAST_A_LIMIT;
    entry.values = values;
    entry.uses = this.uses;
    entry.steps = this.#spent - spent;
    if (this.#steps < 0 && !isExcursion) table.delete(key);
    else if (this.#cycleDepth < entry.depth) this.#partial.push([table, key]);
    else entry.depth = this.#cycleDepth = Infinity;

    if (isExcursion) this.#steps = Infinity;
    if (--this.#depth === 0) for (const [each, stale] of this.#partial.splice(0)) each.delete(stale);
    this.uses |= uses;
    this.#cycleDepth = Math.min(this.#cycleDepth, cycleDepth);
    return values;
  }

  #recall({ values, uses, steps, depth }: Entry): Value[] {
    // One that is finished but not whole leans on a computation further out, so the same goes for its user.
    this.#cycleDepth = Math.min(this.#cycleDepth, values && depth !== Infinity ? 1 : depth);
    this.uses |= uses;
    this.#steps -= steps;
    this.#spent += steps;
    return values ?? [CYCLE];
  }
}
