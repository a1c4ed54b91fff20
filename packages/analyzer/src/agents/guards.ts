// What the tests and calls on the way to a point guarantee there.
import type { Context } from '../effects/context.js';
import { callsSymbol } from '../graph/symbols.js';
import { edgesOf, type Edge } from '../graph/tokens.js';
import type { Call, Expr, Join, Path, SourceFile, Test } from '../ir/nodes.js';
import { calleeName } from '../ir/queries.js';
import { MAX_GUARD_HELPERS } from '../limits.js';
import { cached } from '../maps.js';
import { RUNTIME } from '../models/spawners.js';
import { Uses } from '../values/evaluator.js';
import type { Frame } from '../values/frames.js';
import { truthOf } from '../values/operators.js';
import { hasHole } from '../values/texts.js';
import { isNullish, isText, type Slot } from '../values/values.js';
import type { Link } from './reach.js';

export interface Facts {
  /** Code at this level never gets here. */
  excluded?: boolean;
  /** It gets here only when it may spawn. "branch" is a configured guard's say, which ends with the branch. */
  maySpawn?: true | 'branch';
  mayWrite?: true;
  /** The plan given to an earlier `announceFanOut()`. */
  announced?: { call: Call; plan: Slot | undefined };
}

const ASSERTION = /^(?:assert|ok|invariant)$/;
const NOTHING: Facts = {};

export class Guards {
  readonly #byLevel = new Map<number, WeakMap<Frame, Map<Path, Facts>>>();

  readonly #knowsLevels: boolean;

  constructor(
    private readonly context: Context,
    private readonly hasAnnouncements: boolean,
  ) {
    this.#knowsLevels = knowsLevels(context);
  }

  /** What holds when a link is taken. */
  on({ site, edge, activation }: Link, level: number, frame = this.context.ev.frames.closed(activation)): Facts {
    const facts = this.at(site.path, level, frame);
    return edge && !facts.excluded && this.#isNotChosen(edge, level, frame) ? { excluded: true } : facts;
  }

  /** Whether a filter, a key or a branch on the level keeps an edge's function from what the call calls. */
  #isNotChosen({ link }: Edge, level: number, frame: Frame): boolean {
    const { ev, graph, config } = this.context;
    if (!link?.args || level === config.depth.orchestrator) return false;
    const { callee, self, form } = link.invocation.call;
    const declared = graph.pointsTo.modules.declarationOf(callee)?.assignments[0]?.value;
    if (declared === link.closure.fn || self || form === 'accessor' || callee.kind === 'function') return false;
    return [undefined, ...(level < config.depth.limit ? [] : [false])].some((canSpawn) => {
      const { values, uses } = ev.assuming({ level, keyIsLevel: true, canSpawn }).measure(callee, frame);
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

  at(start: Path | undefined, level: number, frame: Frame, helpers = 0): Facts {
    if (!start || !this.#knowsLevels) return NOTHING;
    const byFrame = cached(this.#byLevel, level, () => new WeakMap<Frame, Map<Path, Facts>>());
    const known = cached(byFrame, frame, () => new Map<Path, Facts>());
    // Oldest first and in a loop, because a function may have thousands of statements.
    const pending: Path[] = [];
    let path: Path | undefined = start;
    for (; path && !known.has(path); path = path.path) pending.push(path);
    let facts = (path && known.get(path)) ?? NOTHING;
    for (const step of pending.reverse()) {
      if (!facts.excluded) facts = this.#after(step, facts, level, frame, helpers);
      known.set(step, facts);
    }
    return facts;
  }

  #after(step: Path, before: Facts, level: number, frame: Frame, helpers: number): Facts {
    if (step.kind === 'join') return this.#afterJoin(step, before, level, frame, helpers);
    const gained =
      step.kind === 'test' ? this.#fromTest(step, level, frame) : this.#fromCall(step, level, frame, helpers);
    return gained === NOTHING ? before : merge(before, gained);
  }

  /** `assertCanWrite` lets a subagent pass when it is asked about a file that is not memory. */
  #isElsewhere(path: Expr | undefined, frame: Frame): boolean {
    const { ev, memory } = this.context;
    const values = path ? ev.evaluate(path, frame) : [];
    return values.every((value) => isText(value) && !hasHole(value.value) && memory.judge(value.value) === 'elsewhere');
  }

  #afterJoin({ arms }: Join, before: Facts, level: number, frame: Frame, helpers: number): Facts {
    return merge(before, common(arms.map((arm) => this.at(arm, level, frame, helpers))));
  }

  #fromTest({ test, holds }: Pick<Test, 'test' | 'holds'>, level: number, frame: Frame): Facts {
    const { ev } = this.context;
    const { values, uses } = ev.assuming({ level, keyIsLevel: true }).measure(test, frame);
    if (truthOf(values) === !holds && uses & Uses.level) return { excluded: true };
    if (uses & Uses.guard) return { maySpawn: 'branch' };
    if (!(uses & Uses.canSpawn)) return NOTHING;
    const refused = ev.assuming({ level, keyIsLevel: true, canSpawn: false }).evaluate(test, frame);
    return truthOf(refused) === !holds ? { maySpawn: true } : NOTHING;
  }

  #fromCall(call: Call, level: number, frame: Frame, helpers: number): Facts {
    const { ev, guards } = this.context;
    // No call holds the orchestrator back, so only an announcement could matter there.
    if (level === this.context.config.depth.orchestrator && !this.hasAnnouncements) return NOTHING;
    const [first] = call.args;
    if (first && ASSERTION.test(calleeName(call))) return this.#fromTest({ test: first, holds: true }, level, frame);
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
      if (callee?.throws === true || (!answers && !call.into)) return { maySpawn: true };
    }
    if (!callee || external || helpers >= MAX_GUARD_HELPERS) return NOTHING;
    const ends = edges.flatMap((edge) => {
      const inner = call.args.length > 0 && helpers === 0 ? ev.frames.enter(edge, frame) : ev.frames.closed(edge.to);
      return edge.to.fn.exits.map(({ value, path }) =>
        this.at(value?.kind === 'call' ? value : path, level, inner, helpers + 1),
      );
    });
    return ends.length > 0 ? common(ends) : NOTHING;
  }
}

const speaksOfDepth = new WeakMap<SourceFile, boolean>();

/** A project that never learns its level has no guards, which spares reading its tests. */
function knowsLevels({ graph, guards, depthKey }: Context): boolean {
  const speaks = ({ text, imports, language }: SourceFile): boolean =>
    depthKey.occursIn(text) || imports.some(({ specifier }) => language.moduleName(specifier) === RUNTIME);
  return guards.length > 0 || graph.files.some((file) => cached(speaksOfDepth, file, () => speaks(file)));
}

function merge(before: Facts, gained: Facts): Facts {
  if (gained === NOTHING) return before;
  return {
    excluded: before.excluded ?? gained.excluded,
    maySpawn: before.maySpawn === true ? true : (gained.maySpawn ?? before.maySpawn),
    mayWrite: before.mayWrite ?? gained.mayWrite,
    // The first announcement fixes the total.
    announced: before.announced ?? gained.announced,
  };
}

/** What holds whichever of the arms was taken. */
function common(arms: Facts[]): Facts {
  if (arms.includes(NOTHING)) return NOTHING;
  const live = arms.filter(({ excluded }) => !excluded);
  if (live.length === 0) return { excluded: true };
  const isCovered = live.every(({ announced, maySpawn }) => announced !== undefined || maySpawn === true);
  return {
    maySpawn: live.every(({ maySpawn }) => maySpawn === true) || undefined,
    mayWrite: live.every(({ mayWrite }) => mayWrite) || undefined,
    announced: isCovered ? live.find(({ announced }) => announced)?.announced : undefined,
  };
}
