// What the tests and calls on the way to a point guarantee there.
import type { Context } from '../effects/context.js';
import type { DepthKey } from '../effects/depth-key.js';
import { toolListsIn, toolsIn, type Tools } from '../effects/tools.js';
import { callsSymbol } from '../graph/symbols.js';
import { edgesOf, type Activation, type Edge } from '../graph/tokens.js';
import type { Call, Expr, Join, Path, SourceFile, Test } from '../ir/nodes.js';
import { calleeName } from '../ir/queries.js';
import { MAX_GUARD_HELPERS } from '../limits.js';
import { cached } from '../maps.js';
import { ASSERTION, RUNTIME } from '../models/spawners.js';
import { Uses, type Assumptions, type Evaluator } from '../values/evaluator.js';
import type { Frame } from '../values/frames.js';
import { truthOf } from '../values/operators.js';
import { argumentValues } from '../values/slots.js';
import { hasHole } from '../values/texts.js';
import { isNullish, isText, type Slot } from '../values/values.js';
import type { Actor } from './actors.js';
import type { Role } from './roles.js';
import type { Link } from './reach.js';

export interface Facts {
  /** What keeps this actor from ever getting here. */
  excluded?: 'level' | 'role' | 'tools';
  /** It gets here only when it may spawn. "branch" is a configured guard's say, which ends with the branch. */
  maySpawn?: true | 'branch';
  mayWrite?: true | 'branch';
  /** The plan given to an earlier `announceFanOut()`. */
  announced?: { call: Call; plan: Slot | undefined };
}

const NOTHING: Facts = {};

export class Guards {
  readonly #byActor = new Map<Actor, WeakMap<Frame, Map<Path, Facts>>>();
  readonly #links = new Map<Actor, Map<Link, Facts>>();
  readonly #mayStop = new Map<Activation, boolean>();
  readonly #knowsLevels: boolean;

  constructor(
    private readonly context: Context,
    private readonly hasAnnouncements: boolean,
  ) {
    this.#knowsLevels = knowsLevels(context);
  }

  /** What holds when a link is taken. */
  on(link: Link, actor: Actor, frame?: Frame): Facts {
    if (!frame) {
      const known = cached(this.#links, actor, () => new Map<Link, Facts>());
      return cached(known, link, () => this.on(link, actor, this.context.ev.frames.closed(link.activation)));
    }
    const { site, edge } = link;
    const facts = this.at(site.path, actor, frame);
    if (!edge || facts.excluded || !actor.facts) return facts;
    if (this.#isNotHeld(edge, actor, frame) || this.#isNotChosen(edge, actor, frame)) return { excluded: 'tools' };
    return this.#takesOtherBranch(edge, link.to.callees, frame) ? { excluded: 'role' } : facts;
  }

  /** Whether a call's own arguments keep its callee from every way on to a site. */
  #takesOtherBranch(edge: Edge, onward: Link[], frame: Frame): boolean {
    const { ev } = this.context;
    if (edge.kind !== 'call' || onward.length === 0 || onward.some(({ site }) => !site.path)) return false;
    const inner = ev.frames.enter(edge, frame);
    return onward.every(({ site }) => ev.isRuledOut(site.path, inner));
  }

  #evaluator({ level, facts }: Actor, more?: Assumptions): Evaluator {
    return this.context.ev.assuming({ level, role: facts, keyIsLevel: true, ...more });
  }

  /** Whether an edge leads to a tool that the actor is not given, or to other code that is not its to run. */
  #isNotHeld(edge: Edge, actor: Actor, frame: Frame): boolean {
    const { tools, graph, launchedTools } = this.context;
    const { site, to, args } = edge;
    // A child that runs its parent's loop finds the modules loaded.
    if (site.kind !== 'call') return actor.role.code !== undefined && !actor.role.reloads;
    if (!args && isOthersCommand(site, actor.role)) return true;
    if (!tools.has(to.fn) || graph.pointsTo.modules.declarationOf(site.callee)?.assignments[0]?.value === to.fn)
      return false;
    if (actor.role.withheld.includes(to.fn)) return true;
    if (args) return false;
    const ev = this.#evaluator(actor, { isThorough: true });
    const given = (): Tools | undefined => {
      const lists = toolListsIn(ev, argumentValues(ev, site, frame));
      return lists.length > 0 ? toolsIn(ev, lists) : undefined;
    };
    const { result, uses } = ev.track(() => launchedTools.get(edge)?.(ev, frame) ?? given());
    const isChoice = (uses & (Uses.choice | Uses.role)) !== 0;
    return isChoice && result?.isOpen === false && ![...result.handlers.keys()].some(({ fn }) => fn === to.fn);
  }

  /** Whether a filter, a key or a branch keeps an edge's function from what the call calls. */
  #isNotChosen({ link }: Edge, actor: Actor, frame: Frame): boolean {
    const { graph, config } = this.context;
    if (!link?.args) return false;
    const { callee, self, form } = link.invocation.call;
    const declared = graph.pointsTo.modules.declarationOf(callee)?.assignments[0]?.value;
    if (declared === link.closure.fn || self || form === 'accessor' || callee.kind === 'function') return false;
    return [undefined, ...(actor.level < config.depth.limit ? [] : [false])].some((canSpawn) => {
      const { values, uses } = this.#evaluator(actor, { canSpawn }).measure(callee, frame);
      const isOther = values.every(
        (value) =>
          isNullish(value) ||
          value.kind === 'constant' ||
          (value.kind === 'function' && value.token.home !== link.closure.home),
      );
      return (
        (uses & Uses.choice) !== 0 &&
        isOther &&
        values.every(
          (value) => value.kind !== 'function' || value.fn !== link.closure.fn || value.token.activation.isLive,
        )
      );
    });
  }

  at(start: Path | undefined, actor: Actor, frame: Frame, helpers = 0): Facts {
    if (!start || !(actor.facts ?? this.#knowsLevels)) return NOTHING;
    const byFrame = cached(this.#byActor, actor, () => new WeakMap<Frame, Map<Path, Facts>>());
    const known = cached(byFrame, frame, () => new Map<Path, Facts>());
    // Oldest first and in a loop, because a function may have thousands of statements.
    const pending: Path[] = [];
    let path: Path | undefined = start;
    for (; path && !known.has(path); path = path.path) pending.push(path);
    let facts = (path && known.get(path)) ?? NOTHING;
    for (const step of pending.reverse()) {
      if (!facts.excluded) facts = this.#after(step, facts, actor, frame, helpers);
      known.set(step, facts);
    }
    return facts;
  }

  #after(step: Path, before: Facts, actor: Actor, frame: Frame, helpers: number): Facts {
    if (step.kind === 'join') return this.#afterJoin(step, before, actor, frame, helpers);
    const gained =
      step.kind === 'test' ? this.#fromTest(step, actor, frame) : this.#fromCall(step, actor, frame, helpers);
    return gained === NOTHING ? before : merge(before, gained);
  }

  /** `assertCanWrite` lets a subagent pass when it is asked about a file that is not memory. */
  #isElsewhere(path: Expr | undefined, frame: Frame): boolean {
    const { ev, memory } = this.context;
    const values = path ? ev.evaluate(path, frame) : [];
    return values.every((value) => isText(value) && !hasHole(value.value) && memory.judge(value.value) === 'elsewhere');
  }

  #afterJoin({ arms }: Join, before: Facts, actor: Actor, frame: Frame, helpers: number): Facts {
    return merge(before, common(arms.map((arm) => this.at(arm, actor, frame, helpers))));
  }

  #fromTest({ test, holds }: Pick<Test, 'test' | 'holds'>, actor: Actor, frame: Frame): Facts {
    const { values, uses } = this.#evaluator(actor).measure(test, frame);
    if (truthOf(values) === !holds && uses & (Uses.level | Uses.role))
      return { excluded: uses & Uses.level ? 'level' : 'role' };
    if (uses & Uses.guard) return { maySpawn: 'branch', mayWrite: 'branch' };
    // Code that looks whether the guard exists is judged where it does.
    if (!holds && this.#asksForGuard(test, frame)) return { excluded: 'level' };
    if (!(uses & Uses.canSpawn)) return NOTHING;
    const refused = this.#evaluator(actor, { canSpawn: false }).evaluate(test, frame);
    return truthOf(refused) === !holds ? { maySpawn: true } : NOTHING;
  }

  /** As `typeof manager?.check === 'function'` and `if (manager.check)` do. */
  #asksForGuard(test: Expr, frame: Frame): boolean {
    const { guards, ev } = this.context;
    if (test.kind === 'operation')
      return /^(?:typeof|===?)$/.test(test.operator) && test.operands.some((each) => this.#asksForGuard(each, frame));
    if (test.kind !== 'member') return false;
    return guards.some(({ method, functions }) =>
      method === undefined
        ? ev.evaluate(test, frame).some((value) => value.kind === 'function' && functions.includes(value.fn))
        : method === test.name,
    );
  }

  /** Whether a helper may refuse to return. No other is worth reading. */
  #stops(activation: Activation, helpers: number): boolean {
    const known = this.#mayStop.get(activation);
    if (known !== undefined || helpers >= MAX_GUARD_HELPERS) return known ?? false;
    const stops =
      activation.fn.throws ||
      [...activation.invocations.values()].some(
        (invocation) =>
          ASSERTION.test(calleeName(invocation.call)) ||
          invocation.externals.some(({ module, name }) => module === RUNTIME || name === 'exit') ||
          this.context.guards.some((guard) => callsSymbol(guard, invocation)) ||
          edgesOf(invocation).some(({ to, args }) => args && this.#stops(to, helpers + 1)),
      );
    if (stops || helpers === 0) this.#mayStop.set(activation, stops);
    return stops;
  }

  #fromCall(call: Call, actor: Actor, frame: Frame, helpers: number): Facts {
    const { ev, guards } = this.context;
    // No call holds the orchestrator back, so only an announcement could matter there.
    if (!actor.facts && !this.hasAnnouncements) return NOTHING;
    const [first] = call.args;
    if (first && ASSERTION.test(calleeName(call))) return this.#fromTest({ test: first, holds: true }, actor, frame);
    const invocation = frame.activation.invocations.get(call);
    if (!invocation) return NOTHING;
    const edges = edgesOf(invocation).filter(({ args }) => args);
    const [external, other] = invocation.externals;
    if (external?.module === RUNTIME && !other && edges.length === 0) {
      if (external.name === 'assertCanSpawn') return { maySpawn: true };
      if (external.name === 'assertCanWrite') return this.#isElsewhere(first, frame) ? NOTHING : { mayWrite: true };
      if (external.name === 'announceFanOut') return { announced: { call, plan: first && { expr: first, frame } } };
    }
    const callee = edges[0]?.to.fn;
    if (guards.some((guard) => callsSymbol(guard, invocation))) {
      // A guard that answers yes or no guards nothing until someone branches on it.
      const answers = callee && !callee.throws && callee.exits.every(({ value }) => value && value.kind !== 'call');
      if (callee?.throws === true || (!answers && !call.into)) return { maySpawn: true, mayWrite: true };
    }
    if (!callee || external || helpers >= MAX_GUARD_HELPERS) return NOTHING;
    if (!edges.every(({ to }) => this.#stops(to, helpers))) return NOTHING;
    const ends = edges.flatMap((edge) => {
      const inner = call.args.length > 0 && helpers === 0 ? ev.frames.enter(edge, frame) : ev.frames.closed(edge.to);
      return edge.to.fn.exits.map(({ value, path }) =>
        this.at(value?.kind === 'call' ? value : path, actor, inner, helpers + 1),
      );
    });
    // A helper such as `die()` ends its branch. A method may be a stub, and an endless loop may not be awaited.
    const isFatal = !callee.owner && callee.calls.every(({ loop }) => !loop);
    return ends.length > 0 || isFatal ? common(ends) : NOTHING;
  }
}

/** Whether a call registers a command that a person runs, or a subcommand that the child is not started with. */
function isOthersCommand(call: Call, { reloads }: Role): boolean {
  const { commands, words } = reloads ?? {};
  for (
    let step: Expr = call;
    words && step.kind === 'call' && step.callee.kind === 'member';
    step = step.callee.object
  ) {
    const [spec] = step.callee.name === 'command' ? step.args : [];
    const name = spec?.kind === 'literal' ? /^\w[\w:-]*/.exec(String(spec.value))?.[0] : undefined;
    if (name !== undefined) return !words.includes(name);
  }
  return commands?.test(calleeName(call)) ?? false;
}

const speaking = new WeakMap<SourceFile, boolean>();

export const importsRuntime = ({ imports, language }: SourceFile): boolean =>
  imports.some(({ specifier }) => language.moduleName(specifier) === RUNTIME);

export const speaksOfLevels = (file: SourceFile, depthKey: DepthKey): boolean =>
  cached(speaking, file, () => depthKey.occursIn(file.text) || importsRuntime(file));

/** In a project that never learns its level no test holds the orchestrator back, which spares reading them. */
const knowsLevels = ({ graph, guards, depthKey }: Context): boolean =>
  guards.length > 0 || graph.files.some((file) => speaksOfLevels(file, depthKey));

function merge(before: Facts, gained: Facts): Facts {
  if (gained === NOTHING) return before;
  return {
    excluded: before.excluded ?? gained.excluded,
    maySpawn: before.maySpawn === true ? true : (gained.maySpawn ?? before.maySpawn),
    mayWrite: before.mayWrite === true ? true : (gained.mayWrite ?? before.mayWrite),
    // The first announcement fixes the total.
    announced: before.announced ?? gained.announced,
  };
}

/** What holds whichever of the arms was taken. */
function common(arms: Facts[]): Facts {
  if (arms.includes(NOTHING)) return NOTHING;
  const live = arms.filter(({ excluded }) => !excluded);
  if (live.length === 0) return { excluded: arms[0]?.excluded ?? 'level' };
  const isCovered = live.every(({ announced, maySpawn }) => announced !== undefined || maySpawn === true);
  return {
    maySpawn: live.every(({ maySpawn }) => maySpawn === true) || undefined,
    mayWrite: live.every(({ mayWrite }) => mayWrite === true) || undefined,
    announced: isCovered ? live.find(({ announced }) => announced)?.announced : undefined,
  };
}
