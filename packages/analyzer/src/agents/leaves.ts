// Counts the leaves that an announced subagent may start.
import type { Call, Import } from '../ir/nodes.js';
import { valuesOf } from '../values/slots.js';
import { MAX_LEAF_DEPTH, MAX_LEAF_VISITS } from '../limits.js';
import type { Frame } from '../values/frames.js';
import { knownIn } from '../values/operators.js';
import { isNullish, isText, type Slot } from '../values/values.js';
import { append } from '../maps.js';
import { property } from '../values/slots.js';
import { descendants } from '../effects/summaries.js';
import type { Actor } from './actors.js';
import { Counts, excludeEachOther, multiply } from './counts.js';
import type { Model } from './model.js';
import type { Link, Point } from './reach.js';
import { linksToward } from './routes.js';

interface Plan {
  leaves: number;
  problem?: string;
}

/** The leaves that some code may start. */
interface Tally {
  count: number;
  plan: Plan;
  /** The way to the spawn that goes over the plan, or else to the first one. */
  links: Link[];
}

interface Situation {
  frame: Frame;
  plan: Plan | undefined;
  isGuarded: boolean;
}

export function readPlan({ context }: Model, plan: Slot | undefined): Plan {
  const { maxLeaves, limit } = context.config.depth;
  const intents = plan ? valuesOf(context.ev, property(plan, 'intent')) : [];
  if (intents.every((value) => isNullish(value) || (isText(value) && value.value.trim() === ''))) {
    return { leaves: maxLeaves, problem: 'This announcement has no intent.' };
  }
  const [leaves, other] =
    knownIn(valuesOf(context.ev.assuming({ level: limit }), plan && property(plan, 'leaves'))) ?? [];
  if (typeof leaves !== 'number' || other !== undefined) return { leaves: maxLeaves };
  if (leaves > maxLeaves)
    return {
      leaves,
      problem: `This announces ${leaves} ${leaves === 1 ? 'leaf' : 'leaves'}, and the most allowed is ${maxLeaves}.`,
    };
  return Number.isInteger(leaves) && leaves >= 0
    ? { leaves }
    : { leaves, problem: `This announces ${leaves} leaves, which is not a count.` };
}

export class LeafCounter {
  readonly #leading: Map<Point, unknown>;
  readonly #claiming = new Set<Point>();
  readonly #active = new Set<Point>();
  readonly #last = new Map<Point, Tally | undefined>();
  #visits = 0;

  constructor(
    private readonly model: Model,
    private readonly actor: Actor,
  ) {
    const { spawns, guards } = model;
    this.#leading = linksToward(
      spawns.flatMap(({ points }) => points),
      actor,
      (link) => !guards.on(link, actor).excluded,
    );
    for (const { root, points } of spawns) {
      const claims = descendants(root).some(({ reading }) => reading.payload.claims);
      if (claims) for (const point of points) this.#claiming.add(point);
    }
  }

  count(point: Point, situation: Situation): Tally | undefined {
    const { plan, isGuarded } = situation;
    const isCounted = plan !== undefined && plan.problem === undefined;
    if (!point.activation)
      return isCounted && !(isGuarded && this.#claiming.has(point)) ? { count: 1, plan, links: [] } : undefined;
    if (this.#active.has(point) || this.#active.size > MAX_LEAF_DEPTH)
      return isCounted && !isGuarded ? { count: Infinity, plan, links: [] } : undefined;
    if (++this.#visits > MAX_LEAF_VISITS && this.#last.has(point) && this.#active.size > 0) {
      this.model.context.cannotTell(point.activation.fn, 'It has too many callers to count its leaves for each.');
      return this.#last.get(point);
    }
    this.#active.add(point);
    const tally = this.#countBody(point, situation);
    this.#active.delete(point);
    this.#last.set(point, tally);
    return tally;
  }

  #countBody(point: Point, situation: Situation): Tally | undefined {
    const bySite = new Map<Call | Import, Link[]>();
    for (const link of point.callees)
      if (this.#leading.has(link.to) && !link.to.starts.has(this.actor)) append(bySite, link.site, link);

    const running: { site: Call | Import; tally: Tally }[] = [];
    for (const [site, links] of [...bySite].sort(([a], [b]) => a.end - b.end)) {
      // A call that is itself a spawn is one, whatever it does inside.
      const ends = links.filter(({ to }) => !to.activation);
      const tally = largest((ends.length > 0 ? ends : links).map((link) => this.#countLink(link, situation)));
      if (!tally) continue;
      const before = largest(
        running.filter((earlier) => !excludeEachOther(earlier.site, site)).map((earlier) => earlier.tally),
      );
      const total = before ? { ...tally, plan: before.plan, count: before.count + tally.count } : tally;
      if (total.count > total.plan.leaves) return total;
      running.push({ site, tally: total });
    }
    return largest(running.map(({ tally }) => tally));
  }

  #countLink(link: Link, outer: Situation): Tally | undefined {
    const { context, guards } = this.model;
    const { site, edge, to } = link;
    const { excluded, announced, maySpawn } = guards.on(link, this.actor, outer.frame);
    if (excluded) return undefined;
    const frame = edge ? context.ev.frames.enter(edge, outer.frame) : outer.frame;
    const plan = outer.plan ?? (announced && readPlan(this.model, announced.plan));
    const inner = this.count(to, { frame, plan, isGuarded: outer.isGuarded || maySpawn !== undefined });
    if (!inner) return undefined;
    const counts = new Counts(context, site, outer.frame);
    const times = multiply(counts.loops(), edge?.kind === 'callback' ? counts.callbacks() : 1);
    return { count: multiply(times, inner.count), plan: inner.plan, links: [link, ...inner.links] };
  }
}

function largest(tallies: (Tally | undefined)[]): Tally | undefined {
  return tallies.reduce((best, tally) => (tally && (!best || tally.count > best.count) ? tally : best), undefined);
}
