// What the tests and calls on the way to a point guarantee there.
import {
  moduleMention,
  type Call,
  type Expr,
  type Import,
  type Join,
  type Path,
  type SourceFile,
  type Test,
} from '../ir/nodes.js';
import { RUNTIME } from '../models/spawners.js';
import { calleeName } from '../graph/callbacks.js';
import { slotsOf } from '../values/lists.js';
import { callsSymbol } from '../graph/symbols.js';
import { hasHole } from '../values/texts.js';
import type { Edge } from '../graph/trace.js';
import { callFrame, isExternal, isText, type Frame, type Slot } from '../values/values.js';
import { cached } from '../maps.js';
import type { Context } from '../effects/context.js';
import { choicesOf } from './choices.js';
import { Interpreter } from './interpreter.js';

export interface Facts {
  /** Code at this level never gets here. */
  excluded?: boolean;
  /** It gets here only when it may spawn. "branch" is a configured guard's say, which ends with the branch. */
  maySpawn?: true | 'branch';
  mayWrite?: true;
  /** The plan given to an earlier `announceFanOut()`. */
  announced?: { call: Call; plan: Slot | undefined };
}

const MAX_HELPERS = 3;
const ASSERTION = /^(?:assert|ok|invariant)$/;
const NOTHING: Facts = {};

export class Guards {
  readonly #byLevel = new Map<number, WeakMap<Frame, Map<Path, Facts>>>();

  readonly #choices = new Map<Edge, (Path | undefined)[]>();
  readonly #knowsLevels: boolean;

  constructor(
    private readonly context: Context,
    private readonly hasAnnouncements: boolean,
  ) {
    this.#knowsLevels = knowsLevels(context);
  }

  /** What holds when a link is taken. */
  on({ site, edge }: { site: Call | Import; edge: Edge | undefined }, level: number, frame?: Frame): Facts {
    const facts = this.at(site.path, level, frame);
    if (!edge || !this.#knowsLevels) return facts;
    const choices = cached(this.#choices, edge, () => choicesOf(this.context.ev, edge));
    return choices.length > 0 ? merge(facts, common(choices.map((path) => this.at(path, level)))) : facts;
  }

  at(start: Path | undefined, level: number, frame = this.context.ev.base, helpers = 0): Facts {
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
    const plain = new Interpreter(this.context, { level, keyIsLevel: true });
    if (plain.truth(test, frame) === !holds && plain.used.level) return { excluded: true };
    if (plain.used.guard) return { maySpawn: 'branch' };
    if (!plain.used.canSpawn) return NOTHING;
    const refused = new Interpreter(this.context, { level, keyIsLevel: true, canSpawn: false });
    return refused.truth(test, frame) === !holds ? { maySpawn: true } : NOTHING;
  }

  #fromCall(call: Call, level: number, frame: Frame, helpers: number): Facts {
    const { ev, guards } = this.context;
    // No call holds the orchestrator back, so only an announcement could matter there.
    if (level === this.context.config.depth.orchestrator && !this.hasAnnouncements) return NOTHING;
    const [first] = call.args;
    if (first && ASSERTION.test(calleeName(call))) return this.#fromTest({ test: first, holds: true }, level, frame);
    const [callee, other] = ev.callees(call.callee, frame);
    if (!callee || other) return NOTHING;
    if (isExternal(callee, RUNTIME, 'assertCanSpawn')) return { maySpawn: true };
    if (isExternal(callee, RUNTIME, 'assertCanWrite'))
      return this.#isElsewhere(first, frame) ? NOTHING : { mayWrite: true };
    if (isExternal(callee, RUNTIME, 'announceFanOut'))
      return { announced: { call, plan: first && { expr: first, frame } } };
    // A guard that answers yes or no guards nothing until someone branches on it.
    const answers =
      callee.kind === 'function' &&
      !callee.fn.throws &&
      callee.fn.exits.every(({ value }) => value && value.kind !== 'call');
    if (!answers && !call.into && guards.some((guard) => callsSymbol(guard, call, callee))) return { maySpawn: true };
    if (callee.kind !== 'function' || helpers >= MAX_HELPERS) return NOTHING;
    if (callee.fn.throws && guards.some((guard) => callsSymbol(guard, call, callee))) return { maySpawn: true };

    const inner = call.args.length > 0 && helpers === 0 ? callFrame(callee, slotsOf(call.args, frame)) : frame.base;
    const ends = callee.fn.exits.map(({ value, path }) =>
      this.at(value?.kind === 'call' ? value : path, level, inner, helpers + 1),
    );
    return ends.length > 0 ? common(ends) : NOTHING;
  }
}

const speaksOfDepth = new WeakMap<SourceFile, boolean>();

/** A project that never learns its level has no guards, which spares reading its tests. */
function knowsLevels({ ev: { codebase }, guards, depthKey }: Context): boolean {
  if (guards.length > 0 || codebase.isMentioned(moduleMention(RUNTIME))) return true;
  return [...codebase.files.values()].some((file) => cached(speaksOfDepth, file, () => depthKey.occursIn(file.text)));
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
