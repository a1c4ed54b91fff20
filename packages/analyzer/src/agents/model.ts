// The sites, placed in the graph of who reaches them. The rules and the map read this.
import type { RuleName } from '@subagent-doctrine/policy';
import type { Call, Fn, Import } from '../ir/nodes.js';

import { cached } from '../maps.js';
import type { ChainStep, Repair, Site } from '../report.js';
import type { Sites } from '../effects/index.js';
import type { Context, Located } from '../effects/context.js';
import { descendants, type Lifted } from '../effects/lift.js';
import { noteComputedCalls } from '../effects/loose-ends.js';
import type { SpawnReading, SpawnSite } from '../effects/spawn.js';
import type { WriteSite } from '../effects/writes.js';
import { Guards } from './guards.js';
import { Reach, type Point } from './reach.js';

export interface PlacedSpawn extends SpawnSite {
  points: Point[];
  /** The points of the callers' readings that give a depth or a body. */
  readings: Map<Lifted<SpawnReading>, Point[]>;
}

export interface Model {
  context: Context;
  guards: Guards;
  reach: Reach;
  spawns: PlacedSpawn[];
  writes: (WriteSite & { point: Point })[];
  ownRuns: SpawnSite[];
  announcements: Call[];
  /** Every function that runs as a subagent, whether or not it leads anywhere. */
  entries: ReadonlySet<Fn>;
}

export interface Violation {
  at: Located;
  problem: string;
  advice: string;
  chain?: ChainStep[];
  sites?: Site[];
  repair?: Repair;
  repairAt?: Located;
}

export type Rules = Record<RuleName, (model: Model) => Violation[]>;

export function buildModel(context: Context, sites: Sites, declared: Fn[]): Model {
  const bodies = new Map<Fn, Set<Call | Import>>();
  for (const { call, root } of sites.spawns) {
    for (const { reading, trace } of descendants(root)) {
      for (const body of reading.bodies) {
        const calls = cached(bodies, body, () => new Set()).add(call);
        for (const { site } of trace.stack) calls.add(site);
      }
    }
  }
  const guards = new Guards(context, sites.announcements.length > 0);
  const reach = new Reach(context, guards, new Set(declared), bodies);
  const spawns = sites.spawns.map((site) => place(reach, site));
  const writes = sites.writes.canonical.map((site) => ({ ...site, point: reach.add(site.call, site.trace) }));
  const entries = new Set([...declared, ...bodies.keys()]);
  // The orchestrator may write anywhere, so there an unknown path matters only if a subagent gets to it.
  const unknownWrites = sites.writes.unknown.map(({ at, call, trace }) => {
    const isOwn = context.isOrchestrator(at.file);
    return { at, isOwn, point: isOwn && entries.size > 0 ? reach.add(call, trace) : undefined };
  });
  reach.solve();
  noteComputedCalls(context, entries);

  for (const { at, isOwn, point } of unknownWrites) {
    const isReached = [...(point?.arrivals.keys() ?? [])].some((level) => level > context.config.depth.orchestrator);
    if (!isOwn || isReached)
      context.cannotTell(
        at,
        'It writes to a path that cannot be computed. Only the runtime can see whether that is memory.',
      );
  }
  return {
    context,
    guards,
    reach,
    spawns,
    writes,
    ownRuns: sites.ownRuns,
    announcements: sites.announcements,
    entries,
  };
}

function place(reach: Reach, site: SpawnSite): PlacedSpawn {
  const { call, root, traces } = site;
  const points = traces.map((trace) => reach.add(call, trace, root.reading.bodies));
  const readings = new Map([[root, points]]);
  for (const node of descendants(root).slice(1)) {
    const { payload, bodies } = node.reading;
    const own = bodies.filter((body) => !node.parent?.reading.bodies.includes(body));
    if (own.length > 0 || payload.carriers.length > 0) readings.set(node, [reach.add(call, node.trace, own)]);
  }
  return { ...site, points, readings };
}
