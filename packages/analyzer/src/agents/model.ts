// The sites, placed in the graph of who reaches them. The rules and the map read this.
import type { RuleName } from '@subagent-doctrine/policy';
import type { Context } from '../effects/context.js';
import { depthVerdicts, type DepthVerdict } from '../effects/depth-verdicts.js';
import type { Sites } from '../effects/index.js';
import type { SpawnReading, SpawnSite } from '../effects/spawn.js';
import { descendants, type Summary } from '../effects/summaries.js';
import type { WriteSite } from '../effects/writes.js';
import type { Activation, Invocation } from '../graph/tokens.js';
import type { Fn, Located } from '../ir/nodes.js';
import type { ChainStep, Repair, Site } from '../report.js';
import { withOverrides } from './entries.js';
import { Guards } from './guards.js';
import { Reach, type Point } from './reach.js';
import { noteUntracedCalls } from './untraced.js';

export interface PlacedSpawn extends SpawnSite {
  verdicts: DepthVerdict[];
  points: Point[];
  /** The points of the callers' readings that give a depth or a body. */
  readings: Map<Summary<SpawnReading>, Point[]>;
}

export interface Model {
  context: Context;
  guards: Guards;
  reach: Reach;
  spawns: PlacedSpawn[];
  writes: (WriteSite & { point: Point })[];
  ownRuns: SpawnSite[];
  announcements: Invocation[];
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

/** `levels` has the functions that tags and the config declare, and the levels at which each starts. */
export function buildModel(context: Context, sites: Sites, levels: ReadonlyMap<Fn, number[]>): Model {
  const { graph } = context;
  const declared = new Map<Activation, number[]>();
  for (const [fn, own] of levels)
    for (const activation of withOverrides(graph, graph.activationsOf(fn))) declared.set(activation, own);
  const bodies = new Map<Fn, boolean>();
  const started = new Set(declared.keys());
  for (const { invocation, root } of sites.spawns) {
    for (const body of withOverrides(
      graph,
      descendants(root).flatMap(({ reading }) => reading.bodies),
    )) {
      bodies.set(body.fn, bodies.get(body.fn) === true || invocation.links.some(({ args }) => args));
      started.add(body);
    }
  }
  const guards = new Guards(context, sites.announcements.length > 0);
  const reach = new Reach(context, guards, { declared, bodies });
  const spawns = sites.spawns.map((site) => place(context, reach, site));
  const writes = sites.writes.canonical.map((site) => ({
    ...site,
    point: reach.add(site.invocation, site.route, site.meeting.call),
  }));
  const entries = new Set([...started].map(({ fn }) => fn));
  // The orchestrator may write anywhere, so there an unknown path matters only if a subagent gets to it.
  const unknownWrites = sites.writes.unknown.map(({ invocation, route }) => {
    const isOwn = context.isOrchestrator(route.call.file);
    return {
      at: isOwn ? route.call : invocation.call,
      isOwn,
      point: isOwn && entries.size > 0 ? reach.add(invocation, route) : undefined,
    };
  });
  reach.solve();
  noteUntracedCalls(context, started, new Set(sites.spawns.map(({ call }) => call)));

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

function place(context: Context, reach: Reach, site: SpawnSite): PlacedSpawn {
  const { invocation, root, routes } = site;
  const { bodies } = root.reading;
  const verdicts = depthVerdicts(context, root);
  // A wrapper's callers build the arguments, so they are the sites.
  const builders = verdicts.length > 0 ? verdicts.map(({ node }) => node) : [root];
  const points =
    routes?.map((route) => reach.add(invocation, route, invocation.call, bodies)) ??
    builders.map((each) => reach.add(invocation, each, each.call, bodies));
  const readings = new Map([[root, points]]);
  for (const summary of descendants(root).slice(1)) {
    const { payload, bodies: all } = summary.reading;
    const own = all.filter((body) => !summary.parent?.reading.bodies.includes(body));
    if (own.length > 0 || payload.carriers.length > 0)
      readings.set(summary, [reach.add(invocation, summary, summary.call, own)]);
  }
  return { ...site, verdicts, points, readings };
}
