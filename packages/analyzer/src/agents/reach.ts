// The part of the call graph that leads to a spawn or a write, and who runs it.
import type { Context } from '../effects/context.js';
import { HandledCode } from '../effects/runs.js';
import type { Route } from '../effects/summaries.js';
import type { Activation, Edge, Invocation } from '../graph/tokens.js';
import type { Call, Fn, Import } from '../ir/nodes.js';
import { addNew, append, cached } from '../maps.js';
import type { Actor, Actors } from './actors.js';
import type { Child } from './children.js';
import { returnedTools, withOverrides } from './entries.js';
import type { Guards } from './guards.js';
import { runsOnlyAsMain } from './main-module.js';
import type { Role } from './roles.js';

/** An activation, under any callers or on one route. Without one it is a spawn or a write. */
export interface Point {
  activation: Activation | undefined;
  callers: Link[];
  callees: Link[];
  /** For each actor that gets here, the ways in which it does. */
  arrivals: Map<Actor, Set<Arrival>>;
  /** The subagents that start here. */
  starts: Set<Actor>;
  /** For a spawn or a write, its site and the agent that it starts. */
  site?: Call;
  child?: Child;
}

export interface Link {
  from: Point;
  to: Point;
  activation: Activation;
  site: Call | Import;
  edge: Edge | undefined;
}

/** Whether an announcement or a guard for spawns lay on the way. */
type Arrival = 'plain' | 'announced' | 'guarded';

export interface Entries {
  /** What tags and the config declare, with the levels at which it starts. */
  declared: ReadonlyMap<Activation, number[]>;
  /** The code that spawns run, and whether a spawner in the project calls it. */
  bodies: ReadonlyMap<Fn, boolean>;
}

export class Reach {
  /** The points where subagents start, once `solve` has run. */
  starts: Point[] = [];
  /** The points at which each spawn's child starts, and as whom. */
  readonly started = new Map<Point, [Point, Actor][]>();
  readonly #shared = new Map<Activation, Point>();
  /** A file's top level when it is the program, and not imported. */
  readonly #mains = new Map<Activation, Point>();
  readonly #handled = new Map<Activation, Point>();
  readonly #pointsOf = new Map<Activation, Point[]>();
  readonly #launches = new Map<Activation, Edge[]>();
  readonly #unexpanded: Point[] = [];
  readonly #entryLevels = new Map<Fn, number[]>();
  readonly #ends: Point[] = [];

  constructor(
    private readonly context: Context,
    private readonly guards: Guards,
    private readonly entries: Entries,
  ) {
    for (const edge of context.launches) append(this.#launches, edge.to, edge);
  }

  /** The point of a call on one route, or under the tools' handlers. */
  add(invocation: Invocation, under: Route | HandledCode, site = invocation.call, child?: Child): Point {
    const end = { ...newPoint(undefined), site, child };
    this.#ends.push(end);
    if (under instanceof HandledCode) this.#addHandled(invocation, under, end);
    else this.#addRoute(invocation, under, end);
    for (let to; (to = this.#unexpanded.pop());) {
      const own = to.activation as Activation;
      const called = to === this.#shared.get(own) ? this.context.ev.frames.callersOf(own) : [];
      for (const edge of [...called, ...(this.#launches.get(own) ?? [])])
        if (!this.#startsChild(edge))
          connect({ from: this.#sharedPoint(edge.from, edge.site), to, activation: edge.from, site: edge.site, edge });
    }
    return end;
  }

  /** Each activation gets a second point, which only the handlers lead to. */
  #addHandled({ call, activation }: Invocation, code: HandledCode, end: Point): void {
    const pending: Point[] = [];
    const pointOf = (each: Activation, site: Call | Import): Point => {
      if (code.isHandler(each)) return this.#sharedPoint(each, site);
      return cached(this.#handled, each, () => pending[pending.push(this.#pointIn(each)) - 1] as Point);
    };
    connect({ from: pointOf(activation, call), to: end, activation, site: call, edge: undefined });
    for (const to of pending)
      for (const edge of code.callersOf(to.activation as Activation))
        if (!this.#startsChild(edge))
          connect({ from: pointOf(edge.from, edge.site), to, activation: edge.from, site: edge.site, edge });
  }

  #addRoute({ call, activation }: Invocation, route: Route, end: Point): void {
    const points = new Map<Route, Point>();
    const routes = new Set([route]);
    const pointOf = (each: Route): Point =>
      cached(points, each, () =>
        each === route
          ? this.#sharedPoint(each.edge?.from ?? activation, each.edge?.site ?? call)
          : this.#pointIn(each.edge?.from ?? activation),
      );
    for (const each of routes) {
      const from = pointOf(each);
      for (const { edge, parent } of each === route ? [each] : [each, ...each.repeats]) {
        if (!edge || !parent) connect({ from, to: end, activation, site: call, edge: undefined });
        else if (!this.#startsChild(edge))
          connect({ from, to: pointOf(parent), activation: edge.from, site: edge.site, edge });
        if (parent) routes.add(parent);
      }
    }
  }

  /** The points from which a call is made. */
  pointsAt({ fn }: Call): Point[] {
    return this.context.graph.activationsOf(fn).flatMap((activation) => this.#pointsOf.get(activation) ?? []);
  }

  levelsOfEntry(fn: Fn): number[] {
    return this.#entryLevels.get(fn) ?? [];
  }

  /** `unseen` are the roles in which a declared entry point may run. */
  solve(actors: Actors, unseen: Role[]): void {
    // The first round shows which parts of the roles some test asks for.
    for (let asked = -1; asked < actors.asked;) {
      asked = actors.asked;
      this.starts = [];
      for (const results of [this.started, this.#entryLevels]) results.clear();
      for (const point of [...this.#ends, ...[...this.#pointsOf.values()].flat()]) {
        point.arrivals.clear();
        point.starts.clear();
      }
      this.#round(actors, unseen);
    }
  }

  #round(actors: Actors, unseen: Role[]): void {
    const { context } = this;
    const { orchestrator, limit } = context.config.depth;
    const { declared, bodies } = this.entries;
    const queue: [Point, Actor, Arrival][] = [];
    const arrive = (point: Point, actor: Actor, arrival: Arrival): void => {
      const ways = cached(point.arrivals, actor, () => new Set());
      if (addNew(ways, arrival)) queue.push([point, actor, arrival]);
    };
    const start = (entries: Activation[], actor: Actor, spawn?: Point): void => {
      const held = entries.flatMap((entry) => returnedTools(context, entry, actor));
      for (const activation of withOverrides(context.graph, [...entries, ...held])) {
        if (actor.role.withheld.includes(activation.fn)) continue;
        append(this.#entryLevels, activation.fn, actor.level);
        for (const point of this.#pointsOf.get(activation) ?? []) {
          if (point.starts.size === 0) this.starts.push(point);
          if (spawn) append(this.started, spawn, [point, actor]);
          point.starts.add(actor);
          arrive(point, actor, 'plain');
        }
      }
    };
    const startChild = (spawn: Point, parentLevel: number): void => {
      const level = Math.min(parentLevel, Math.max(limit, orchestrator + 1)) + 1;
      const { bodies: own = [], roles = [], holds = [] } = spawn.child ?? {};
      for (const actor of new Set(roles.map((role) => actors.of(level, role)))) start(own, actor, spawn);
      // Past the limit the holder is reported, and not each child below it.
      for (const held of level < limit ? holds : []) arrive(held, actors.of(level), 'plain');
    };
    const spread = (): void => {
      for (let item; (item = queue.pop());) {
        const [point, actor, arrival] = item;
        const { level, role } = actor;
        if (arrival !== 'guarded' || level < limit) startChild(point, level);
        for (const link of point.callees) {
          const { to, edge } = link;
          const { excluded, announced, maySpawn } = this.guards.on(link, actor);
          if (excluded || (level === orchestrator && to.activation && declared.has(to.activation))) continue;
          const isGuarded = maySpawn !== undefined || arrival === 'guarded';
          const isAnnounced = (announced !== undefined || arrival === 'announced') && level <= limit;
          // A tool that a child registers with its host is an entry point.
          const isRegistered = role.reloads && edge && !edge.args && context.tools.has(edge.to.fn);
          if (isRegistered && !isGuarded && !isAnnounced) start([edge.to], actor);
          else arrive(to, actor, isAnnounced ? 'announced' : isGuarded ? 'guarded' : 'plain');
        }
      }
    };

    const actorsOf = (level: number): Set<Actor> => new Set(unseen.map((role) => actors.of(level, role)));
    const byLevel = new Map<number, Set<Actor>>();
    for (const [activation, levels] of declared)
      for (const level of levels)
        for (const actor of cached(byLevel, level, () => actorsOf(level))) start([activation], actor);
    for (const [activation, points] of this.#pointsOf) {
      if (declared.has(activation) || bodies.has(activation.fn)) continue;
      const isProgram = !activation.outer && context.isOrchestrator(activation.fn.file);
      for (const point of points)
        if (point.callers.length === 0 || (isProgram && point === this.#shared.get(activation)))
          arrive(point, actors.of(orchestrator), 'plain');
    }
    spread();
    // A spawn that only a cycle of calls reaches is still a spawn.
    for (const end of this.#ends) if (end.arrivals.size === 0) startChild(end, orchestrator);
    spread();
  }

  #sharedPoint(activation: Activation, { path }: Call | Import): Point {
    const points = !activation.outer && runsOnlyAsMain(path) ? this.#mains : this.#shared;
    return cached(points, activation, () => {
      const point = this.#pointIn(activation);
      this.#unexpanded.push(point);
      return point;
    });
  }

  #pointIn(activation: Activation): Point {
    const point = newPoint(activation);
    append(this.#pointsOf, activation, point);
    return point;
  }

  /** Handing a function to a spawn does not run it at the parent's level. Calling it by its name does. */
  #startsChild({ to, kind, site, args }: Edge): boolean {
    const isCalledBySpawner = this.entries.bodies.get(to.fn);
    if (isCalledBySpawner === undefined || site.kind === 'import') return false;
    if (kind === 'callback' && !args) return true;
    const { callee } = site;
    const declared = this.context.graph.pointsTo.modules.declarationOf(callee)?.assignments[0]?.value;
    return isCalledBySpawner && declared !== to.fn && !(callee.kind === 'member' && to.fn.owner);
  }
}

function newPoint(activation: Activation | undefined): Point {
  return { activation, callers: [], callees: [], arrivals: new Map(), starts: new Set() };
}

function connect(link: Link): void {
  link.to.callers.push(link);
  link.from.callees.push(link);
}

export function levelsAt({ arrivals }: Point, fallback: number): number[] {
  const levels = new Set([...arrivals.keys()].map(({ level }) => level));
  return levels.size > 0 ? [...levels].sort((a, b) => a - b) : [fallback];
}

/** Those who get to any of the points at a level that `isWanted` picks, the deepest last. */
export function actorsAt(points: Iterable<Point>, isWanted: (level: number) => boolean): Actor[] {
  const actors = new Set([...points].flatMap(({ arrivals }) => [...arrivals.keys()]));
  return [...actors].filter(({ level }) => isWanted(level)).sort((a, b) => a.level - b.level);
}
