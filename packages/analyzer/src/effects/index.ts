// Finds the spawns, the writes and the announcements.
import { lazy } from '@subagent-doctrine/policy';
import { callersOf, edgesOf, type Invocation } from '../graph/tokens.js';
import type { Call, Fn } from '../ir/nodes.js';
import { encloses, excerpt } from '../ir/queries.js';
import { gather, NONE } from '../maps.js';
import { RUNTIME } from '../models/spawners.js';
import { launch, type Context } from './context.js';
import { FrameworkSpawns } from './framework-spawns.js';
import { readWords } from './launch.js';
import { recogniser } from './recognise.js';
import { scriptsIn } from './scripts.js';
import type { SpawnReading, SpawnSite } from './spawn.js';
import { descendants, summarise, type Summary } from './summaries.js';
import { HandledCode } from './runs.js';
import { Uses } from './uses.js';
import { mergeWrapped, wrappingOf } from './wrapped.js';
import { findWrites, type Writes } from './writes.js';

export interface Sites {
  spawns: SpawnSite[];
  /** Agent runs that are themselves the child of an adapter. */
  ownRuns: SpawnSite[];
  writes: Writes;
  announcements: Invocation[];
  /** The calls of frameworks. */
  modelled: Call[];
}

export function findSites(context: Context): Sites {
  const { graph, wanted } = context;
  const invocations: Invocation[] = [];
  for (const fn of graph.files.flatMap(({ top, functions }) => [top, ...functions]))
    for (const activation of graph.activationsOf(fn))
      for (const invocation of activation.invocations.values()) invocations.push(invocation);
  const packaged = invocations.filter(({ externals }) => externals.some(({ isWatched }) => isWatched));
  const calling = (module: string, name: string): Invocation[] =>
    packaged.filter(({ externals }) => externals.some((each) => each.module === module && each.name === name));

  const uses = new Uses(context, invocations);
  const runs = uses.calls.filter(({ framework, callee }) => framework.run?.callee.test(callee));
  const called = findSpawns(context, invocations, new Set(runs.map(({ invocation }) => invocation)));
  for (const worker of [...calling('', 'Worker'), ...calling('worker_threads', 'Worker')])
    launchWorker(context, worker);
  const { sites, ownRuns } = new FrameworkSpawns(
    context,
    uses,
    packaged,
    called.filter((site) => !wrappingOf(site)),
  );
  const spawns = mergeWrapped([...called, ...sites]);
  for (const { root } of spawns) {
    wanted.hot.add(root.activation.fn);
    for (const { payload } of descendants(root).map(({ reading }) => reading))
      for (const token of payload.carriers.length === 0 ? payload.blurred : []) wanted.objects.add(token);
  }
  return {
    spawns,
    ownRuns,
    writes: findWrites(context, context.writers.length > 0 ? invocations : packaged),
    modelled: uses.calls.map(({ invocation }) => invocation.call),
    announcements: calling(RUNTIME, 'announceFanOut'),
  };
}

function findSpawns(context: Context, invocations: Invocation[], runs: ReadonlySet<Invocation>): SpawnSite[] {
  const recognise = recogniser(context, runs);
  const handled = lazy(() => new HandledCode(context.graph, new Set(context.tools.handlers)));
  const candidates = gather(invocations, (invocation) => {
    const recognised = recognise(invocation);
    if (!recognised) return NONE;
    const { read, unless = [] } = recognised;
    // A spawner that calls itself is one spawn.
    if (unless.some((fn) => encloses(fn, invocation.call.fn))) return [];
    // Its arguments are read once the solver has followed what leads here.
    if (!recognised.mayBeOther && !context.graph.hot.has(invocation.call.fn))
      return (context.wanted.hot.add(invocation.call.fn), []);
    return { unless, sites: sitesOf(context, invocation, summarise(context, invocation, read), handled) };
  });

  // A project function with a spawner's name is only a wrapper when a spawn is visible inside it.
  // What it is handed is the child's code, and no part of it.
  const handed = new Set(
    candidates.flatMap(({ sites }) => sites.flatMap(({ root }) => root.reading.bodies.map(({ fn }) => fn))),
  );
  const spawning = new Set(candidates.flatMap(({ sites }) => sites.map(({ root }) => root.activation)));
  for (const activation of candidates.some(({ unless }) => unless.length > 0) ? spawning : [])
    for (const { from, kind } of handed.has(activation.fn) ? [] : callersOf(activation))
      if (kind !== 'import') spawning.add(from);
  const wrappers = new Set([...spawning].map(({ fn }) => fn));
  const sites = candidates.flatMap(({ unless, sites: own }) => (unless.some((fn) => wrappers.has(fn)) ? [] : own));

  const spawners = new Set<Fn>([
    ...sites.flatMap(({ route, invocation }) =>
      route === 'configured' ? edgesOf(invocation).flatMap(({ to, args }) => (args ? to.fn : [])) : [],
    ),
    ...context.spawners.flatMap(({ symbol }) => symbol?.functions ?? []),
  ]);
  const all = [...spawners];
  for (const site of sites) site.isInsideSpawner = all.some((fn) => encloses(fn, site.root.call.fn));
  return sites;
}

/** A process wrapper is a spawn only under the callers that give it an agent's command. */
function sitesOf(
  context: Context,
  invocation: Invocation,
  root: Summary<SpawnReading>,
  handled: () => HandledCode,
): SpawnSite[] {
  const { call } = invocation;
  const sites: SpawnSite[] = [];
  const summaries = [root];
  for (const summary of summaries) {
    const { route, isUncertain, bodies, needsHandler } = summary.reading;
    if (needsHandler && !context.tools.isEmpty) context.wanted.hot.add(summary.activation.fn);
    if (route !== undefined && (!needsHandler || handled().has(summary.activation))) {
      sites.push({ invocation, call, root: summary, under: undefined, route, name: excerpt(summary.call.callee) });
      continue;
    }
    for (const child of summary.children) summaries.push(child);
    if (summary.children.length > 0 || summary.isRepeat) continue;
    // Any other script that a subagent starts is part of that subagent.
    const site = summary.edge?.site.kind === 'call' ? summary.edge.site : call;
    for (const script of call.form === 'new' && route ? [] : bodies)
      launch(context, { call: site, activation: summary.activation }, script);
    if (isUncertain)
      context.cannotTell(
        call,
        `${summary.reading.commands ? 'The command that it runs' : 'Its argument'} cannot be computed, so it may start an agent.`,
      );
  }
  return sites;
}

/** A worker is part of whoever starts it. */
function launchWorker(context: Context, invocation: Invocation): void {
  const { ev } = context;
  const { call, activation } = invocation;
  const script = call.args[0] && { expr: call.args[0], frame: ev.frames.closed(activation) };
  for (const top of scriptsIn(ev, call, readWords(ev, script, undefined, false, ['node']).lines))
    launch(context, invocation, top);
}
