// Who spawns whom and who writes memory, for the map.
import type { Actor } from './agents/actors.js';
import { boundFinder, weakest } from './agents/bounds.js';
import type { Model, PlacedSpawn } from './agents/model.js';
import { levelsAt, type Point } from './agents/reach.js';
import { entryName } from './agents/routes.js';
import type { Context } from './effects/context.js';
import { callsHandingOn } from './effects/handing-on.js';
import { ancestry, descendants } from './effects/summaries.js';
import type { Call, Fn, Located } from './ir/nodes.js';
import { byPlace, placeOf } from './ir/places.js';
import { excerpt, functionName, idOf } from './ir/queries.js';
import { cached } from './maps.js';
import type { Analysis, Bound, MemoryWrite, Spawn } from './report.js';

const WORST_FIRST: Spawn['depth'][] = ['missing', 'unknown', 'carried'];
const worst = (depths: Spawn['depth'][]): Spawn['depth'] =>
  WORST_FIRST.find((depth) => depths.includes(depth)) ?? 'unknown';
const ascending = (levels: Iterable<number>): number[] => [...new Set(levels)].sort((a, b) => a - b);

export function mapOf(model: Model): Pick<Analysis, 'spawns' | 'memoryWrites' | 'subagents'> {
  const { reach, entries, context } = model;
  const first = context.config.depth.orchestrator + 1;
  const started = reach.starts.flatMap(({ activation }) => activation?.fn ?? []);
  const subagents = [...new Set([...entries, ...started])].map((fn) => {
    const levels = ascending(reach.levelsOfEntry(fn));
    return {
      ...placeOf(fn.parent ? fn : { ...fn, end: 0 }),
      id: idOf(fn),
      name: entryName(fn),
      ...(context.tools.has(fn) && { tool: toolName(context, fn) }),
      levels: levels.length > 0 ? levels : [first],
    };
  });
  return {
    spawns: spawnsOf(model).sort(byPlace),
    memoryWrites: writesOf(model).sort(byPlace),
    subagents: subagents.sort(byPlace),
  };
}

/** Only a picture needs `reachedBy`, and finding it for every site is quadratic, so it waits to be read. */
function withReachedBy<T>(row: T, points: () => Point[]): T & { reachedBy: string[] } {
  let ids: string[] | undefined;
  const search = (): string[] => {
    const reached = new Set(points());
    for (const { callers } of reached) for (const { from } of callers) reached.add(from);
    return [
      ...new Set(
        [...reached].flatMap(({ activation, starts }) => (activation && starts.size > 0 ? idOf(activation.fn) : [])),
      ),
    ];
  };
  return Object.defineProperty(row, 'reachedBy', { enumerable: true, get: () => (ids ??= search()) }) as T & {
    reachedBy: string[];
  };
}

interface SpawnRow {
  site: PlacedSpawn;
  call: Call;
  depths: Spawn['depth'][];
  points: Point[];
  starts: Set<Fn>;
  bounds: Bound[];
  makes?: boolean;
  isSite?: boolean;
}

/** A tool whose name is not known goes by the function that makes it, since every handler is called much the same. */
const toolName = ({ tools }: Context, fn: Fn): string =>
  [...tools.namesOf(fn)].sort().join(', ') || functionName(fn.parent?.parent && !fn.owner ? fn.parent : fn);

/** The nearest tools above some points. */
function toolsAbove(context: Context, points: Point[]): string[] {
  const reached = new Set(context.tools.isEmpty ? [] : points);
  const names = new Set<string>();
  for (const { activation, callers } of reached) {
    if (activation && context.tools.has(activation.fn)) names.add(toolName(context, activation.fn));
    else for (const { from } of callers) reached.add(from);
  }
  return [...names].sort();
}

function spawnsOf(model: Model): Spawn[] {
  const { spawns, context, reach } = model;
  const boundOf = boundFinder(model);
  const rows = new Map<Located, SpawnRow>();
  const rowAt = (site: PlacedSpawn, call: Call): SpawnRow =>
    cached(rows, site.definition ?? call, () => ({
      site,
      call,
      depths: [],
      points: [],
      starts: new Set<Fn>(),
      bounds: [],
    }));
  const addStarts = ({ starts }: SpawnRow, points: Point[], readings: PlacedSpawn['root'][]): void => {
    const started = points.flatMap((point) => reach.started.get(point) ?? []);
    for (const [{ activation }] of started) if (activation) starts.add(activation.fn);
    for (const { reading } of readings) for (const body of reading.bodies) starts.add(body.fn);
  };
  for (const site of spawns) {
    const own = rowAt(site, site.root.call);
    own.makes = true;
    own.points.push(...site.points);
    const bounds = site.points.map((point) => boundOf(site, point));
    own.bounds.push(...bounds);
    addStarts(own, site.points, descendants(site.root));
    for (const [at, { node, depth }] of site.verdicts.entries()) {
      const builder = rowAt(site, node.call);
      builder.isSite ||= !site.isInsideSpawner;
      addStarts(builder, site.under ? site.points : site.points.slice(at, at + 1), descendants(node));
      for (const { call } of site.definition ? [node] : ancestry(node)) {
        rowAt(site, call).depths.push(depth);
        rowAt(site, call).bounds.push(...(site.under ? bounds : bounds.slice(at, at + 1)));
      }
    }
  }
  const called = spawns.flatMap(({ definition, root }) => (definition ? [] : root.call));
  for (const [call, spawn] of callsHandingOn(context, called)) {
    const own = rows.get(spawn);
    if (own && !rows.has(call)) Object.assign(rowAt(own.site, call), { depths: own.depths, bounds: own.bounds });
  }
  return [...rows].map(([at, { site, call, depths, points, starts, bounds, makes = false, isSite = false }]) => {
    const from = makes ? points : reach.pointsAt(call);
    const levels = ascending(from.flatMap((point) => levelsAt(point, context.config.depth.orchestrator)));
    const name = site.definition ? site.name : excerpt(call.callee);
    const row = {
      ...placeOf(at),
      route: site.route,
      levels: levels.length > 0 ? levels : [context.config.depth.orchestrator],
      depth: worst(depths),
      name,
      within: functionName(call.fn),
      wrapper: !makes && !isSite,
      site: isSite,
      declared: site.definition !== undefined,
      bound: weakest(bounds),
      tools: toolsAbove(context, from),
      starts: [...starts].map(idOf),
    };
    return withReachedBy(row, () => from);
  });
}

function writesOf({ writes, context, guards }: Model): MemoryWrite[] {
  const { orchestrator } = context.config.depth;
  const rows = new Map<Call, Model['writes']>();
  for (const write of writes) for (const { call } of ancestry(write.meeting)) cached(rows, call, () => []).push(write);
  const isUnguarded = (end: Point, actor: Actor): boolean => {
    const reached = new Set([end]);
    for (const point of reached) {
      if (point.starts.has(actor)) return true;
      for (const link of point.callers) {
        const { from } = link;
        const facts = from.arrivals.has(actor) ? guards.on(link, actor) : undefined;
        if (facts && !facts.excluded && !facts.mayWrite) reached.add(from);
      }
    }
    return false;
  };
  const isAllowed = ({ meeting, point }: Model['writes'][number]): boolean =>
    context.isOrchestrator(meeting.call.file) &&
    ![...point.arrivals.keys()].some((actor) => actor.level > orchestrator && isUnguarded(point, actor));

  return [...rows].map(([call, sites]) => {
    const site = sites.some(({ meeting }) => meeting.call === call);
    const row = {
      ...placeOf(call),
      target: [...new Set(sites.map(({ target }) => target))].join(', '),
      allowed: sites.every(isAllowed),
      levels: ascending(sites.flatMap(({ point }) => levelsAt(point, orchestrator))),
      within: functionName(call.fn),
      wrapper: !site && sites.every(({ invocation }) => invocation.call !== call),
      site,
    };
    return withReachedBy(row, () => sites.map(({ point }) => point));
  });
}
