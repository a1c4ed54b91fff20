// Finds the spawns, the writes and the announcements.
import type { Call, Fn } from '../ir/nodes.js';
import { RUNTIME } from '../models/spawners.js';
import { encloses } from '../graph/trace.js';
import { GAVE_UP, isExternal, type Value } from '../values/values.js';
import { findFrameworkSpawns } from './framework-spawns.js';
import { excerpt, type Context } from './context.js';
import { descendants, lift, type Lifted } from './lift.js';
import { connectWorkers } from './loose-ends.js';
import { configuredSpawners, recognise, type Recognised, type Spawner } from './recognise.js';
import { exploreFromSeeds } from './seeds.js';
import type { SpawnReading, SpawnSite } from './spawn.js';
import { findWrites, type Writes } from './writes.js';

export interface Sites {
  spawns: SpawnSite[];
  /** Agent runs that are themselves the child of an adapter. */
  ownRuns: SpawnSite[];
  writes: Writes;
  announcements: Call[];
  spawners: Spawner[];
}

export function findSites(context: Context): Sites {
  const spawners = configuredSpawners(context);
  exploreFromSeeds(context, spawners);
  const calls = [...context.graph.callees];
  const spawns = findSpawns(context, calls, spawners);
  connectWorkers(context, calls);
  const bodies = new Set(spawns.flatMap(({ root }) => descendants(root).flatMap(({ reading }) => reading.bodies)));
  for (const [call, callees] of calls) {
    if (callees.includes(GAVE_UP))
      context.cannotTell(call, 'What it calls is computed in more steps than the analyzer follows.');
  }
  const { sites, ownRuns } = findFrameworkSpawns(context, calls, bodies);
  return {
    spawns: [...spawns, ...sites],
    ownRuns,
    writes: findWrites(context, calls),
    announcements: calls
      .filter(([, callees]) => callees.some((callee) => isExternal(callee, RUNTIME, 'announceFanOut')))
      .map(([call]) => call),
    spawners,
  };
}

function findSpawns(context: Context, calls: [Call, Value[]][], spawners: Spawner[]): SpawnSite[] {
  const candidates = calls.flatMap(([call, callees]) => {
    const recognised = recognise(context, call, callees, spawners);
    return recognised ? { call, ...recognised } : [];
  });
  const isByName = ({ unless = [] }: Recognised): boolean => unless.length > 0;
  const certain = candidates
    .filter((each) => !isByName(each))
    .flatMap(({ call, read }) => sitesOf(context, call, lift(context, call, read)));

  // A project function with a spawner's name is only a wrapper when a spawn is visible inside it.
  const byName = candidates.filter(isByName);
  const inner = byName.filter(({ call, unless = [] }) => !unless.some((fn) => encloses(fn, call.fn)));
  const starts = [...certain.map(({ root }) => root.call), ...inner.map(({ call }) => call)];
  const spawning = new Set(byName.length > 0 ? starts.map(({ fn }) => fn) : []);
  for (const fn of spawning) {
    for (const { site, kind, via } of context.graph.callersOf(fn)) {
      // A function that a spawner is handed is the child's code, not part of the spawner.
      if (kind === 'call' ? via.stack.length === 0 : encloses(site.fn, fn)) spawning.add(site.fn);
    }
  }
  const named = inner.filter(({ unless = [] }) => !unless.some((fn) => spawning.has(fn)));

  const sites = [...certain, ...named.flatMap(({ call, read }) => sitesOf(context, call, lift(context, call, read)))];
  const configured = sites
    .filter(({ route }) => route === 'configured')
    .flatMap(({ call }) => context.graph.callees.get(call) ?? []);
  const spawnerFunctions = new Set<Fn>([
    ...configured.flatMap((callee) => (callee.kind === 'function' ? callee.fn : [])),
    ...spawners.flatMap(({ symbol }) => symbol?.functions ?? []),
  ]);
  for (const site of sites) site.isInsideSpawner = [...spawnerFunctions].some((fn) => encloses(fn, site.root.call.fn));
  return sites;
}

/** A process wrapper is a spawn only under the callers that give it an agent's command. */
function sitesOf(context: Context, call: Call, tree: Lifted<SpawnReading>): SpawnSite[] {
  const sites: SpawnSite[] = [];
  const nodes = [tree];
  for (const node of nodes) {
    const { route, isUncertain, bodies } = node.reading;
    if (route !== undefined) {
      sites.push({ call, root: node, traces: [node.trace], route, name: excerpt(node.call.callee) });
      continue;
    }
    for (const child of node.children) nodes.push(child);
    if (node.children.length > 0 || node.isRepeat) continue;
    // Any other script that a subagent starts is part of that subagent.
    for (const script of bodies) context.graph.connect(node.call, script);
    if (isUncertain) context.cannotTell(call, 'The command that it runs cannot be computed, so it may start an agent.');
  }
  return sites;
}
