// The agent that each spawn starts: the code that it runs, and its role.
import type { Context } from '../effects/context.js';
import type { Payload } from '../effects/payload.js';
import type { SpawnReading, SpawnSite } from '../effects/spawn.js';
import type { Summary } from '../effects/summaries.js';
import type { Activation, Invocation } from '../graph/tokens.js';
import { encloses } from '../ir/queries.js';
import { MAX_SUPPLIERS } from '../limits.js';
import type { Call } from '../ir/nodes.js';
import { cached } from '../maps.js';
import { Filters } from './filters.js';
import { marksAround } from './marks.js';
import { codeUnder } from './untraced.js';
import type { Point } from './reach.js';
import { NO_ROLE, roleOf, type Role } from './roles.js';

export interface Child {
  bodies: Activation[];
  /** One for each way in which it is started. */
  roles: Role[];
  /** The spawns of the children that were declared to it. */
  holds: Point[];
}

export class Children {
  readonly roles: Role[] = [];
  readonly #unseen = new Set<Role>();
  readonly #codes = new Map<string, Set<Activation>>();
  readonly #byReading = new Map<Summary<SpawnReading>, Role[]>();
  readonly #filters: Filters;
  readonly #insideSpawners: SpawnSite[];
  readonly #innerRoles = new Map<SpawnSite, Role>();

  /** Roles are read only where some child's code `leadsToSite`. */
  constructor(
    private readonly context: Context,
    private readonly sites: SpawnSite[],
    private readonly leadsToSite: boolean,
  ) {
    this.#filters = new Filters(context);
    this.#insideSpawners = sites.filter(({ isInsideSpawner }) => isInsideSpawner);
  }

  of(site: SpawnSite, node: Summary<SpawnReading>, bodies = node.reading.bodies): Child {
    const roles = this.leadsToSite ? cached(this.#byReading, node, () => this.#rolesOf(site, node)) : [NO_ROLE];
    this.roles.push(...roles);
    const isUnseen = !node.reading.isIdle && node.reading.bodies.every(({ fn }) => this.context.tools.has(fn));
    if (isUnseen && !site.definition && !site.isInsideSpawner) for (const role of roles) this.#unseen.add(role);
    return { bodies: [...bodies, ...(node.reading.shared ?? [])], roles, holds: [] };
  }

  /** An entry point that is only declared may be the child of any spawn whose own code is not in view. */
  rolesOfUnseen(): Role[] {
    return this.#unseen.size > 0 ? [...this.#unseen] : [NO_ROLE];
  }

  #rolesOf({ invocation, definition }: SpawnSite, node: Summary<SpawnReading>): Role[] {
    const { context } = this;
    const isFiltered = this.#filters.near(definition ? [] : [invocation.activation, node.activation]);
    // A spawner of the project may add to what its caller gives.
    const inner = this.#insideSpawners
      .filter(({ root }) => invocation.links.some(({ closure }) => encloses(closure.fn, root.call.fn)))
      .map((site) => cached(this.#innerRoles, site, () => roleOf(context, site.root.reading, () => false)));
    const around = { ...NO_ROLE, facts: marksAround(context.ev, invocation), code: this.#codeOf(node.reading.shared) };
    return this.#givenByCallers(invocation, node).map((given) =>
      [roleOf(context, node.reading, isFiltered, given), ...inner].reduce(joined, around),
    );
  }

  /** Up to the spawns that it makes, past which the code is another agent's. */
  #codeOf(shared: Activation[] = []): Set<Activation> | undefined {
    const key = shared.map(({ id }) => id).join();
    const spawns = (): Set<Call> => new Set(this.sites.map(({ call }) => call));
    return key === '' ? undefined : cached(this.#codes, key, () => codeUnder(this.context, shared, spawns()));
  }

  /** What a spawn is handed, under each caller that fills a hole in its options. */
  #givenByCallers({ activation }: Invocation, node: Summary<SpawnReading>): Payload['given'][] {
    const { frames } = this.context.ev;
    const { given, open } = node.reading.payload;
    const callers = open.some(({ role }) => role !== 'text') ? frames.callersOf(node.activation) : [];
    if (callers.length === 0 || callers.length > MAX_SUPPLIERS) return [given];
    return callers.map((edge) => {
      const frame = frames.under(activation, [...node.stack, edge], 'arguments', 'arguments');
      return given.map(({ slot, role }) => ({
        role,
        slot: slot.frame.activation === activation ? { ...slot, frame } : slot,
      }));
    });
  }
}

function joined(role: Role, more: Role): Role {
  return {
    ...role,
    facts: [...role.facts, ...more.facts],
    withheld: [...role.withheld, ...more.withheld],
    reloads: role.reloads ?? more.reloads,
  };
}
