// Who runs some code: an agent at a level, in a role. Roles that no test tells apart are one.
import type { Activation } from '../graph/tokens.js';
import type { Fn } from '../ir/nodes.js';
import { append, cached } from '../maps.js';
import type { RoleFacts } from '../values/evaluator.js';
import { constant, isNullish, isOpaque, type Value } from '../values/values.js';
import { NO_ROLE, type Fact, type Role } from './roles.js';

export interface Actor {
  level: number;
  role: Role;
  /** What the evaluator may assume. The orchestrator has no role. */
  facts: RoleFacts | undefined;
}

/** A counter is at least 1, and where a spawn would be refused it is past any limit. */
const PAST_ANY_LIMIT = constant(Number.MAX_SAFE_INTEGER);

export class Actors {
  readonly #actors = new Map<string, Actor>();
  readonly #ids = new Map<object, number>();
  /** Every role's facts, by name and by the operation that raises a counter. */
  readonly #facts = new Map<unknown, Fact[]>();
  /** The facts that some test has asked for. */
  readonly #asked = new Set<Fact>();

  constructor(
    private readonly orchestrator: number,
    roles: Role[],
    private readonly entries: ReadonlySet<Fn>,
    private readonly childCode: ReadonlySet<Activation>,
  ) {
    for (const fact of roles.flatMap(({ facts }) => facts)) {
      if (fact.name !== '') append(this.#facts, fact.name, fact);
      for (const value of fact.values) if (value.kind === 'unknown') append(this.#facts, value.source?.expr, fact);
    }
  }

  /** It grows while levels are spread, which must then be done again. */
  get asked(): number {
    return this.#asked.size;
  }

  of(level: number, given: Role = NO_ROLE): Actor {
    const role = { ...given, facts: given.facts.filter((fact) => this.#asked.has(fact)) };
    const idOf = (thing: object): number => cached(this.#ids, thing, () => this.#ids.size);
    const spell = ({ name, kind, values }: Fact): unknown[] => [
      name,
      kind,
      values.map((value) =>
        value.kind === 'constant' ? [value.value, value.origin && idOf(value.origin)] : idOf(value),
      ),
    ];
    const reloads = role.reloads && [String(role.reloads.commands), role.reloads.words];
    const key = JSON.stringify([
      level,
      role.facts.map(spell),
      role.withheld.map(idOf),
      reloads,
      role.code && idOf(role.code),
    ]);
    return cached(this.#actors, key, () => ({
      level,
      role,
      facts: level > this.orchestrator ? this.#assume(role) : undefined,
    }));
  }

  #assume({ facts, code = this.childCode }: Role): RoleFacts {
    return {
      id: this.#actors.size,
      isEntry: (fn) => this.entries.has(fn),
      runs: (activation) => code.has(activation),
      given: (name, values, isRefused) => {
        const sources = values.flatMap((value) => (value.kind === 'unknown' && value.source ? value.source.expr : []));
        const fitting = [
          ...(this.#facts.get(name) ?? []).filter((fact) => this.#fits(fact, values)),
          ...sources.flatMap((source) => this.#facts.get(source) ?? []),
        ];
        for (const fact of fitting) this.#asked.add(fact);
        const own = fitting.filter((fact) => facts.includes(fact));
        if (own.length === 0) return undefined;
        if (!own.some(({ kind }) => kind === 'counter')) return { values: own.flatMap((fact) => fact.values) };
        return { values: isRefused ? [PAST_ANY_LIMIT] : [constant(1), PAST_ANY_LIMIT], isCounter: true };
      },
    };
  }

  /** Whether something of a fact's name is that fact. Many things are a "type" or a "name", so text must show it. */
  #fits({ name, kind, values: given }: Fact, values: Value[]): boolean {
    if (/^env\.|^--|\(\)$/.test(name)) return true;
    const isGiven = (value: Value): boolean =>
      (value.kind === 'open' && this.entries.has(value.fn)) ||
      (value.kind === 'constant' &&
        given.some((each) => 'origin' in each && each.origin && each.origin === value.origin));
    if (values.some(isGiven)) return true;
    const isText =
      kind === 'constant' && given.some((each) => each.kind === 'constant' && typeof each.value !== 'boolean');
    // A flag that is kept in a field often has a default beside it.
    const isUndecided = (each: Value): boolean =>
      isOpaque(each) || isNullish(each) || (each.kind === 'constant' && typeof each.value === 'boolean');
    const isFlag = values.every(isUndecided) && (values.some(isOpaque) || values.every(isNullish));
    return !isText && (kind === 'constant' ? isFlag : values.some(isOpaque));
  }
}
