// The part of the call graph that leads to a spawn or a write, and the levels at which it runs.
import type { Context } from '../effects/context.js';
import type { Route } from '../effects/summaries.js';
import type { Activation, Edge, Invocation } from '../graph/tokens.js';
import type { Call, Expr, Fn, Import, Path } from '../ir/nodes.js';
import { addNew, append, cached } from '../maps.js';
import { withOverrides } from './entries.js';
import type { Guards } from './guards.js';

/** An activation, under any callers or on one route. Without one it is a spawn or a write. */
export interface Point {
  activation: Activation | undefined;
  callers: Link[];
  callees: Link[];
  /** For each level that gets here, the ways in which it does. */
  arrivals: Map<number, Set<Arrival>>;
  /** The levels at which a subagent starts here. */
  starts: Set<number>;
  /** For a spawn or a write, its site and the code that it runs. */
  site?: Call;
  bodies: Activation[];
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

const MAIN_FILE = /require\.main|process\.argv\[1\]|__main__|BASH_SOURCE/;
/** As in `isMain(import.meta.url)` and `process.argv[1].endsWith('cli.js')`. */
const OWN_FILE = /main\w*\((?:import\.meta|module\b)|^process\.argv\[1\]\??\.(?:endsWith|includes)/i;

export class Reach {
  /** The points where subagents start, once `solve` has run. */
  readonly starts: Point[] = [];
  readonly #shared = new Map<Activation, Point>();
  /** A file's top level when it is the program, and not imported. */
  readonly #mains = new Map<Activation, Point>();
  readonly #pointsOf = new Map<Activation, Point[]>();
  readonly #launches = new Map<Activation, Edge[]>();
  readonly #unexpanded: Point[] = [];
  readonly #entryLevels = new Map<Fn, number[]>();
  readonly #asMain = new Map<Path, boolean>();
  readonly #ends: Point[] = [];

  constructor(
    private readonly context: Context,
    private readonly guards: Guards,
    private readonly entries: Entries,
  ) {
    for (const edge of context.launches) append(this.#launches, edge.to, edge);
  }

  /** The point of a call on one route. */
  add({ call, activation }: Invocation, route: Route, site = call, bodies: Activation[] = []): Point {
    const end = { ...newPoint(undefined), site, bodies };
    this.#ends.push(end);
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
    for (let to; (to = this.#unexpanded.pop());) {
      const own = to.activation as Activation;
      const called = to === this.#shared.get(own) ? this.context.ev.frames.callersOf(own) : [];
      for (const edge of [...called, ...(this.#launches.get(own) ?? [])])
        if (!this.#startsChild(edge))
          connect({ from: this.#sharedPoint(edge.from, edge.site), to, activation: edge.from, site: edge.site, edge });
    }
    return end;
  }

  /** The points from which a call is made. */
  pointsAt({ fn }: Call): Point[] {
    return this.context.graph.activationsOf(fn).flatMap((activation) => this.#pointsOf.get(activation) ?? []);
  }

  levelsOfEntry(fn: Fn): number[] {
    return this.#entryLevels.get(fn) ?? [];
  }

  solve(): void {
    const { graph, config } = this.context;
    const { orchestrator, limit } = config.depth;
    const { declared, bodies } = this.entries;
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
    const start = (entries: Activation[], level: number): void => {
      for (const activation of withOverrides(graph, entries)) {
        append(this.#entryLevels, activation.fn, level);
        for (const point of this.#pointsOf.get(activation) ?? []) {
          if (point.starts.size === 0) this.starts.push(point);
          point.starts.add(level);
          arrive(point, level, 'plain');
        }
      }
    };
    const spread = (): void => {
      for (let item; (item = queue.pop());) {
        const [point, level, arrival] = item;
        const isRefused = arrival === 'guarded' && level >= limit;
        if (!isRefused) start(point.bodies, Math.min(level, Math.max(limit, orchestrator + 1)) + 1);
        for (const link of point.callees) {
          const { to } = link;
          const { excluded, announced, maySpawn } = this.guards.on(link, level);
          if (excluded || (level === orchestrator && to.activation && declared.has(to.activation))) continue;
          const isGuarded = maySpawn !== undefined || arrival === 'guarded';
          const isAnnounced = (announced !== undefined || arrival === 'announced') && level <= limit;
          arrive(to, level, isAnnounced ? 'announced' : isGuarded ? 'guarded' : 'plain');
        }
      }
    };

    for (const [activation, levels] of declared) for (const level of levels) start([activation], level);
    for (const [activation, points] of this.#pointsOf) {
      if (declared.has(activation) || bodies.has(activation.fn)) continue;
      const isProgram = !activation.outer && this.context.isOrchestrator(activation.fn.file);
      for (const point of points)
        if (point.callers.length === 0 || (isProgram && point === this.#shared.get(activation)))
          arrive(point, orchestrator, 'plain');
    }
    spread();
    // A spawn that only a cycle of calls reaches is still a spawn.
    for (const end of this.#ends) if (end.arrivals.size === 0) start(end.bodies, orchestrator + 1);
    spread();
  }

  #sharedPoint(activation: Activation, { path }: Call | Import): Point {
    const points = !activation.outer && this.#runsOnlyAsMain(path) ? this.#mains : this.#shared;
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

  #runsOnlyAsMain(start: Path | undefined): boolean {
    const pending: Path[] = [];
    let path = start;
    for (; path && !this.#asMain.has(path); path = path.path) pending.push(path);
    let isMain = (path && this.#asMain.get(path)) ?? false;
    for (const step of pending.reverse()) this.#asMain.set(step, (isMain ||= isMainTest(step)));
    return isMain;
  }
}

function newPoint(activation: Activation | undefined): Point {
  return { activation, callers: [], callees: [], arrivals: new Map(), starts: new Set(), bodies: [] };
}

function connect(link: Link): void {
  link.to.callers.push(link);
  link.from.callees.push(link);
}

function isMainTest(step: Path): boolean {
  return step.kind === 'test' && meansMain(step.test, step.holds, new Set());
}

/** Whether a test with this outcome shows that the file is the program. */
function meansMain(test: Expr, holds: boolean, seen: Set<Expr>): boolean {
  const within = (part: Expr | undefined, outcome = holds): boolean =>
    part !== undefined && addNew(seen, part) && meansMain(part, outcome, seen);
  if (test.kind === 'ref') return within(test.binding.assignments[0]?.value);
  const { operator = '', operands = [] } = test.kind === 'operation' ? test : {};
  if (operator === '!') return within(operands[0], !holds);
  if (operator === '&&' || operator === '||')
    return (operator === '&&') === holds
      ? operands.some((each) => within(each))
      : operands.every((each) => within(each));
  const text = test.file.text.slice(test.start, test.end);
  if (/^[!=]==?$/.test(operator)) return MAIN_FILE.test(text) && holds === operator.startsWith('=');
  return text === 'module.parent'
    ? !holds
    : holds && (text === 'import.meta.main' || (test.kind === 'call' && OWN_FILE.test(text)));
}

export function levelsAt({ arrivals }: Point, fallback: number): number[] {
  return arrivals.size > 0 ? [...arrivals.keys()].sort((a, b) => a - b) : [fallback];
}
