// The part of the call graph that leads to a spawn or a write, and the levels at which it runs.
import type { Call, Fn, Import, Path } from '../ir/nodes.js';
import type { Edge, Trace } from '../graph/trace.js';
import { addNew, append, cached } from '../maps.js';
import type { Context } from '../effects/context.js';
import type { Guards } from './guards.js';

/** A function, under any callers or under one chosen stack of them. Without a function it is a spawn or a write. */
export interface Point {
  fn: Fn | undefined;
  callers: Link[];
  callees: Link[];
  /** For each level that gets here, the ways in which it does. */
  arrivals: Map<number, Set<Arrival>>;
  /** The levels at which a subagent starts here. */
  starts: Set<number>;
  /** The code that a spawn at this point runs. */
  bodies: Fn[];
}

export interface Link {
  from: Point;
  to: Point;
  site: Call | Import;
  edge: Edge | undefined;
}

/** Whether an announcement or a guard for spawns lay on the way. */
type Arrival = 'plain' | 'announced' | 'guarded';

const RUN_AS_MAIN = /require\.main|import\.meta\.main|process\.argv\[1\]/;

export class Reach {
  /** The points where subagents start, once `solve` has run. */
  readonly entries: Point[] = [];
  readonly #shared = new Map<Fn, Point>();
  /** A file's top level when it is the program, and not imported. */
  readonly #mains = new Map<Fn, Point>();
  readonly #pointsOf = new Map<Fn, Point[]>();
  readonly #unexpanded: Point[] = [];
  readonly #entryLevels = new Map<Fn, number[]>();
  readonly #ends: Point[] = [];

  /** `bodies` has, for the code that spawns run, the calls that hand it over. */
  constructor(
    private readonly context: Context,
    private readonly guards: Guards,
    private readonly declared: ReadonlySet<Fn>,
    private readonly bodies: ReadonlyMap<Fn, ReadonlySet<Call | Import>>,
  ) {}

  /** The point of a call under the callers of a trace. */
  add(call: Call, { stack }: Trace, bodies: Fn[] = []): Point {
    const end = { ...newPoint(undefined), bodies };
    this.#ends.push(end);
    this.#link(end, call, undefined, stack);
    for (let point; (point = this.#unexpanded.pop());) {
      for (const edge of point.fn ? this.context.graph.callersOf(point.fn) : []) {
        if (!this.#startsChild(edge)) this.#link(point, edge.site, edge, edge.via.stack);
      }
    }
    return end;
  }

  #link(first: Point, firstSite: Call | Import, firstEdge: Edge | undefined, stack: Edge[]): void {
    let [to, site, edge] = [first, firstSite, firstEdge];
    for (const next of stack) {
      const from = this.#pointIn(site.fn);
      connect({ from, to, site, edge });
      if (this.#startsChild(next)) return;
      [to, site, edge] = [from, next.site, next];
    }
    connect({ from: this.#sharedPoint(site), to, site, edge });
  }

  #sharedPoint({ fn, path }: Call | Import): Point {
    if (!fn.parent && runsOnlyAsMain(path)) return cached(this.#mains, fn, () => this.#pointIn(fn));
    return cached(this.#shared, fn, () => {
      const point = this.#pointIn(fn);
      this.#unexpanded.push(point);
      return point;
    });
  }

  #pointIn(fn: Fn): Point {
    const point = newPoint(fn);
    append(this.#pointsOf, fn, point);
    return point;
  }

  /** Handing a function to a spawn does not run it at the parent's level. */
  #startsChild({ target, kind, site, args, via }: Edge): boolean {
    const calls = this.bodies.get(target);
    if (!calls) return false;
    return (
      (kind === 'callback' && !args) ||
      calls.has(site) ||
      [...via.stack, ...via.sides].some((edge) => calls.has(edge.site))
    );
  }

  /** The points from which a call is made. */
  pointsAt({ fn }: Call): Point[] {
    return this.#pointsOf.get(fn) ?? [];
  }

  levelsOfEntry(fn: Fn): number[] {
    return this.#entryLevels.get(fn) ?? [];
  }

  solve(): void {
    const { orchestrator, limit } = this.context.config.depth;
    const queue: [Point, number, Arrival][] = [];
    const arrive = (point: Point, level: number, arrival: Arrival): void => {
      if (
        addNew(
          cached(point.arrivals, level, () => new Set()),
          arrival,
        )
      )
        queue.push([point, level, arrival]);
    };
    const start = (fn: Fn, level: number): void => {
      append(this.#entryLevels, fn, level);
      for (const point of this.#pointsOf.get(fn) ?? []) {
        if (point.starts.size === 0) this.entries.push(point);
        point.starts.add(level);
        arrive(point, level, 'plain');
      }
    };
    const spread = (): void => {
      for (let item; (item = queue.pop());) {
        const [point, level, arrival] = item;
        const isRefused = arrival === 'guarded' && level >= limit;
        if (!isRefused)
          for (const body of point.bodies) start(body, Math.min(level, Math.max(limit, orchestrator + 1)) + 1);
        for (const link of point.callees) {
          const { to } = link;
          const { excluded, announced, maySpawn } = this.guards.on(link, level);
          if (excluded || (level === orchestrator && to.fn && this.declared.has(to.fn))) continue;
          const isGuarded = maySpawn !== undefined || arrival === 'guarded';
          const isAnnounced = (announced !== undefined || arrival === 'announced') && level <= limit;
          arrive(to, level, isAnnounced ? 'announced' : isGuarded ? 'guarded' : 'plain');
        }
      }
    };

    for (const fn of this.declared) start(fn, orchestrator + 1);
    for (const [fn, points] of this.#pointsOf) {
      if (this.declared.has(fn) || this.bodies.has(fn)) continue;
      const isProgram = !fn.parent && this.context.isOrchestrator(fn.file);
      for (const point of points)
        if (point.callers.length === 0 || (isProgram && point === this.#shared.get(fn)))
          arrive(point, orchestrator, 'plain');
    }
    spread();
    // A spawn that only a cycle of calls reaches is still a spawn.
    for (const end of this.#ends)
      if (end.arrivals.size === 0) for (const body of end.bodies) start(body, orchestrator + 1);
    spread();
  }
}

function newPoint(fn: Fn | undefined): Point {
  return { fn, callers: [], callees: [], arrivals: new Map(), starts: new Set(), bodies: [] };
}

function connect(link: Link): void {
  link.to.callers.push(link);
  link.from.callees.push(link);
}

function runsOnlyAsMain(start: Path | undefined): boolean {
  // The test is the innermost one, or nearly: a long top level is not searched to its start for each call.
  let steps = 0;
  for (let path = start; path && steps++ < 20; path = path.path) {
    if (path.kind !== 'test' || !path.holds) continue;
    const { test } = path;
    const { file, start: from, end } = (test.kind === 'ref' && test.binding.assignments[0]?.value) || test;
    const text = file.text.slice(from, end);
    if (RUN_AS_MAIN.test(text) && !text.includes('!=')) return true;
  }
  return false;
}

export function levelsAt({ arrivals }: Point, fallback: number): number[] {
  return arrivals.size > 0 ? [...arrivals.keys()].sort((a, b) => a - b) : [fallback];
}
