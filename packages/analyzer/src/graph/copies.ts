// Which calls get their own copy of a function. Without copies, `withRetry(spawn)` and `withRetry(read)` would be one.
// There is a copy for each combination of active tokens that a function is called with. Passive ones make none.
import type { Fn, SourceFile } from '../ir/nodes.js';
import { MAX_ALL_COPIED_CALLS, MAX_COPIED_CALLS, MAX_COPIES_PER_CALL } from '../limits.js';
import { cached } from '../maps.js';
import type { Constraints } from './constraints.js';
import type { Idle } from './idle.js';
import type { KeyParameters } from './key-parameters.js';
import { classOf, isAllocation, type Activation, type Closure, type Link, type Token } from './tokens.js';

export interface Choice extends Pick<Activation, 'given' | 'creator' | 'takesNoFunction'> {
  key: string;
  /** The copies that made the tokens that it is given, and those that made theirs. */
  ancestors?: Activation[];
}

/** The copy that takes whatever any caller passes. */
export const ANY_CALLER: Choice = { key: 'any', given: undefined, creator: undefined };

/** The copy that callers share past a limit, for as long as they hand over no active function. */
const NO_FUNCTION: Choice = { ...ANY_CALLER, key: 'any but a function', takesNoFunction: true };

/** The copy for the calls that hand over nothing active. */
const PLAIN: Choice = { key: '', given: new Map(), creator: undefined };

/** A function this small costs no more than its call, so every call that is not itself in a copy may have a copy. */
const TINY = 8;

export class Copies {
  readonly #weights = new Map<object, number>();
  readonly #spent = new Map<object, number>();
  readonly #ids = new Map<object, number>();
  readonly #ancestors = new Map<Activation, Activation[]>();
  #total = 0;

  constructor(
    files: SourceFile[],
    private readonly solver: Constraints,
    idle: Idle,
    private readonly keys: KeyParameters,
    private readonly activate: (closure: Closure, choice: Choice) => Activation,
  ) {
    const add = (whole: object, weight: number): unknown =>
      this.#weights.set(whole, (this.#weights.get(whole) ?? 0) + weight);
    for (const fn of files.flatMap(({ functions }) => functions)) {
      const weight = idle.isAsleep(fn) ? 0 : idle.busyCalls(fn).length + 1;
      for (let outer = fn; weight > 0 && outer.parent; outer = outer.parent) {
        add(outer, weight);
        if (outer.owner) add(outer.owner, weight);
      }
    }
  }

  /** A function that is too large to copy has one activation. */
  isCopied(fn: Fn): boolean {
    return (this.#weights.get(fn) ?? 1) * 4 <= MAX_COPIED_CALLS;
  }

  /** An instance is passive at first, and so costs nothing yet. */
  mayInstantiate({ fn }: Closure, caller: Activation): boolean {
    return this.#afford(classOf(fn) ?? fn.exits, caller, 0);
  }

  choose({ closure, invocation, inputs, isFactory }: Link): Activation[] {
    const { fn } = closure;
    const { activation } = invocation;
    if (!this.isCopied(fn)) return [this.activate(closure, ANY_CALLER)];
    const isPassive = !closure.isActive && !inputs.some(([, { tokens }]) => tokens?.some(isActive));
    // A store cannot be taken back, so a registrar's keys are kept apart before anything active is in view.
    if (isPassive && !this.keys.makesRegistrar(fn)) return [this.activate(closure, PLAIN)];
    const copy = (choice: Choice, tokens: Token[]): Activation => {
      const isAllowed = choice.key === '' || closure.copies.has(choice.key) || this.#afford(fn, activation, 1);
      const made = this.activate(closure, isAllowed ? choice : this.#shared(tokens));
      if (isAllowed && choice.key !== '')
        cached(this.#ancestors, made, () => [...new Set([...(choice.ancestors ?? []), made])]);
      return made;
    };

    let combinations: [number, Token][][] = [[]];
    for (const [index, { tokens = [] }] of inputs.toSorted(([a], [b]) => a - b)) {
      const isKey = tokens.every((token) => token.kind !== 'opaque' && !token.isActive) && this.keys.has(fn, index);
      const options = isKey ? tokens : tokens.filter(isActive);
      if (combinations.length * options.length > MAX_COPIES_PER_CALL)
        return [
          copy(
            { ...ANY_CALLER, key: `any at ${this.#idOf(invocation)}` },
            inputs.flatMap(([, each]) => each.tokens ?? []),
          ),
        ];
      if (options.length > 0)
        combinations = combinations.flatMap((each) =>
          options.map((token): [number, Token][] => [...each, [index, token]]),
        );
    }
    const creator = isFactory ? activation : undefined;
    return combinations.map((combination) => {
      const tokens = combination.map(([, token]) => token);
      const makers = tokens.flatMap((token) => (isAllocation(token) && token.isActive ? token.activation : []));
      const ancestors = [...makers, ...(creator ? [creator] : [])].flatMap((maker) => this.#ancestorsOf(maker));
      // A function that is handed what it made would be copied for ever. From there on, one copy takes it all.
      const earlier = ancestors.find((each) => each.fn === fn && each.outer === closure.activation);
      if (earlier) return copy({ ...ANY_CALLER, key: `in ${this.#idOf(earlier)}`, ancestors }, tokens);
      const key = `${isFactory ? this.#idOf(invocation) : ''}${combination.map(([index, { id }]) => ` ${index}:${id}`).join('')}`;
      return copy({ key, given: new Map(combination), creator, ancestors }, tokens);
    });
  }

  /** Past the limit, callers still share a copy only if they hand over the same function. */
  #shared(tokens: Token[]): Choice {
    const [first] = tokens.flatMap((token) => (token.kind === 'closure' && token.isActive ? this.#idOf(token.fn) : []));
    return first === undefined ? NO_FUNCTION : { ...ANY_CALLER, key: `any with ${first}` };
  }

  #ancestorsOf(activation: Activation): Activation[] {
    return this.#ancestors.get(activation) ?? (activation.outer ? this.#ancestorsOf(activation.outer) : []);
  }

  #idOf(thing: object): number {
    return cached(this.#ids, thing, () => this.#ids.size);
  }

  /** The first copy is always there, however large the function. */
  #afford(copied: object, caller: Activation, share: number): boolean {
    const weight = this.#weights.get(copied) ?? 1;
    const spent = this.#spent.get(copied) ?? 0;
    if (this.solver.isSpent && share > 0) return false;
    if (weight <= TINY && !this.#ancestorsOf(caller).length) return true;
    if (
      spent > 0 &&
      (spent + weight > MAX_COPIED_CALLS || (this.#total += weight * share) * share > MAX_ALL_COPIED_CALLS)
    )
      return false;
    this.#spent.set(copied, spent + weight);
    return true;
  }
}

const isActive = (token: Token): boolean => token.isActive;
