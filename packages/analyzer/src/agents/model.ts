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
import type { SpawningTool } from '../models/frameworks/framework.js';
import type { ChainStep, Repair, Site } from '../report.js';
import { Actors } from './actors.js';
import { Children } from './children.js';
import { returnsHotTool, withOverrides } from './entries.js';
import { Guards } from './guards.js';
import { Reach, type Point } from './reach.js';
import { codeUnder, noteUntracedCalls } from './untraced.js';

export interface PlacedSpawn extends SpawnSite {
  verdicts: DepthVerdict[];
  points: Point[];
  /** The points of the callers' readings that give a depth or a body. */
  readings: Map<Summary<SpawnReading>, Point[]>;
  /** The tool by which this child could spawn, where no handler shows that. */
  spawningTool: SpawningTool | undefined;
  /** Another child holds this one. */
  isHeldByChild?: boolean;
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
  const { graph, config } = context;
  const declared = new Map<Activation, number[]>();
  for (const [fn, own] of levels)
    for (const activation of withOverrides(graph, graph.activationsOf(fn))) declared.set(activation, own);
  const bodies = new Map<Fn, boolean>();
  const started = new Set(declared.keys());
  for (const { invocation, root } of sites.spawns) {
    const readings = descendants(root).map(({ reading }) => reading);
    for (const body of withOverrides(
      graph,
      readings.flatMap((reading) => reading.bodies.filter((body) => !reading.shared?.includes(body))),
    )) {
      bodies.set(body.fn, bodies.get(body.fn) === true || invocation.links.some(({ args }) => args));
      started.add(body);
    }
    for (const shared of readings.flatMap((reading) => reading.shared ?? [])) started.add(shared);
  }
  const entries = new Set([...started].map(({ fn }) => fn));
  const childCode = codeUnder(context, started);
  const guards = new Guards(context, sites.announcements.length > 0);
  const reach = new Reach(context, guards, { declared, bodies });
  const leadsToSite = [...started].some((each) => graph.hot.has(each.fn) || returnsHotTool(context, each));
  const children = new Children(context, sites.spawns, leadsToSite || declared.size > 0);
  const spawns = sites.spawns.map((site) => place(context, reach, children, site));
  linkHeldChildren(spawns);
  const writes = sites.writes.canonical.map((site) => ({
    ...site,
    point: reach.add(site.invocation, site.route, site.meeting.call),
  }));
  // The orchestrator may write anywhere, so there an unknown path matters only if a subagent gets to it.
  const unknownWrites = sites.writes.unknown.map(({ invocation, route }) => {
    const isOwn = context.isOrchestrator(route.call.file);
    return {
      at: isOwn ? route.call : invocation.call,
      isOwn,
      point: isOwn && entries.size > 0 ? reach.add(invocation, route) : undefined,
    };
  });
  reach.solve(new Actors(config.depth.orchestrator, children.roles, entries, childCode), children.rolesOfUnseen());
  noteUntracedCalls(context, childCode, new Set([...sites.spawns.map(({ call }) => call), ...sites.modelled]));

  for (const { at, isOwn, point } of unknownWrites) {
    const isReached = [...(point?.arrivals.keys() ?? [])].some(({ level }) => level > config.depth.orchestrator);
    if (!isOwn || isReached)
      context.cannotTell(
        at,
        'It writes to a path that cannot be computed. Only the runtime can see whether that is memory.',
      );
  }
  const { ownRuns, announcements } = sites;
  return { context, guards, reach, spawns, writes, ownRuns, announcements, entries };
}

function place(context: Context, reach: Reach, children: Children, site: SpawnSite): PlacedSpawn {
  const { invocation, root, under, definition } = site;
  const verdicts = depthVerdicts(context, site);
  // A wrapper's callers build the arguments, so they are the sites.
  const builders = verdicts.length > 0 ? verdicts.map(({ node }) => node) : [root];
  const points = under
    ? [reach.add(invocation, under, invocation.call, children.of(site, root))]
    : builders.map((each) => reach.add(invocation, each, each.call, children.of(site, each, root.reading.bodies)));
  const readings = new Map([[root, points]]);
  for (const summary of descendants(root).slice(1)) {
    const { payload, bodies } = summary.reading;
    const own = bodies.filter((body) => !summary.parent?.reading.bodies.includes(body));
    if (own.length > 0 || payload.carriers.length > 0)
      readings.set(summary, [reach.add(invocation, summary, summary.call, children.of(site, summary, own))]);
  }
  const { doubt, spawningTool } = root.reading;
  if (doubt !== undefined) context.cannotTell(definition ?? root.call, doubt);
  return { ...site, verdicts, points, readings, spawningTool };
}

/** A child that holds another as a tool, or that has children declared to it, may start those. */
function linkHeldChildren(spawns: PlacedSpawn[]): void {
  const declared = spawns.filter(({ under, root }) => under && root.reading.repair.kind === 'framework');
  for (const holder of spawns) {
    const { holds = [] } = holder.root.reading;
    for (const held of holds.length > 0 ? declared.filter(({ call }) => holds.includes(call)) : []) {
      if (held === holder) continue;
      holder.spawningTool ??= { name: held.name, how: held.definition ? 'child' : 'given' };
      held.isHeldByChild = true;
      for (const { child } of holder.points) child?.holds.push(...held.points);
    }
  }
}
