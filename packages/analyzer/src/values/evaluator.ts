// Answers "what may this expression be?": texts, paths, options and tests. Who calls what comes from the call graph.
import type { Policy } from '@subagent-doctrine/policy';
import type { CallGraph } from '../graph/call-graph.js';
import { edgesOf, type Activation, type Closure, type Edge, type Invocation } from '../graph/tokens.js';
import type * as IR from '../ir/nodes.js';
import { assignmentsSeenBy, constructs, nameOf } from '../ir/queries.js';
import {
  MAX_CALL_DEPTH,
  MAX_EXCURSION_STEPS,
  MAX_QUICK_STEPS,
  MAX_HOPS,
  MAX_LEVEL_HOPS,
  MAX_SUPPLIERS,
  MAX_TOOL_STEPS,
  MAX_VALUE_DEPTH,
} from '../limits.js';
import { cached, gather } from '../maps.js';
import { RUNTIME } from '../models/spawners.js';
import { callBuiltin } from './builtins.js';
import type { Frame, Frames } from './frames.js';
import { labelByName } from './labels.js';
import { elementsOf, externalMember, iterate, memberOf, partsOf, storedOn, valuesOfTokens } from './members.js';
import { Memo } from './memo.js';
import { callMethod, isValueMethod } from './methods.js';
import { operate, truthOf } from './operators.js';
import { itemAt, slotsOf, spellAll, valuesOf } from './slots.js';
import { isSpelledOut } from './spelled.js';
import type { Texts } from './texts.js';
import { ABSENT, constant, distinct, GAVE_UP, isNullish, isOpaque, UNKNOWN } from './values.js';
import type { External, Label, Open, Part, Slot, Value } from './values.js';

/** What a result depended on. A "choice" left out something that the call graph keeps, such as a filtered tool. */
export const Uses = { level: 1, canSpawn: 2, guard: 4, choice: 8, role: 16 } as const;

/** What all evaluators of one analysis share. */
export interface Surroundings {
  policy: Policy;
  graph: CallGraph;
  frames: Frames;
  texts: Texts;
  /** The variables and the functions that the config calls memory, and the calls that it calls guards. */
  memoryLabels: ReadonlyMap<IR.Binding | IR.Expr, Label>;
  memoryLabelOfCall(invocation: Invocation): Label | undefined;
  isGuard(invocation: Invocation): boolean;
  isDepthKey(name: string): boolean;
}

/** What a subagent's code may assume. */
export interface RoleFacts {
  id: number;
  isEntry(fn: IR.Fn): boolean;
  /** Whether a subagent may run it. */
  runs(activation: Activation): boolean;
  /** What its spawn gave it under a name, where that is what has these values. */
  given(name: string, values: Value[], isRefused: boolean): { values: Value[]; isCounter?: boolean } | undefined;
}

export interface Assumptions {
  /** The level at which the code runs. */
  level?: number;
  role?: RoleFacts;
  /** A name that every string which is compared with it is taken to be. */
  toolName?: string;
  /** What `canSpawn()` gives. */
  canSpawn?: boolean;
  /** Whether anything named like the depth key is the current level, as it is in a test. */
  keyIsLevel?: boolean;
  /** How far from a function its values are looked for. */
  hops?: number;
  /** Whether each excursion has fewer steps. */
  isQuick?: boolean;
  /** Whether it has more. */
  isThorough?: boolean;
  /** Whether a parameter holds the current level. */
  isOwnLevel?: (open: Open) => boolean;
}

const NOTHING: Assumptions = {};

export class Evaluator {
  readonly policy: Policy;
  readonly graph: CallGraph;
  readonly frames: Frames;
  readonly texts: Texts;
  readonly #id: number;
  readonly #isPlain: boolean;
  readonly #hops: number;
  readonly #memo: Memo;
  #tester: Evaluator | undefined;

  constructor(
    private readonly around: Surroundings,
    readonly assumed: Assumptions = NOTHING,
    private readonly family = new Map<string, Evaluator>(),
  ) {
    ({ policy: this.policy, graph: this.graph, frames: this.frames, texts: this.texts } = around);
    this.#id = assumed === NOTHING ? 0 : family.size + 1;
    this.#isPlain = assumed.level === undefined && assumed.hops === undefined;
    this.#hops = assumed.hops ?? (assumed.level === undefined || assumed.isThorough ? MAX_HOPS : MAX_LEVEL_HOPS);
    const steps = assumed.isThorough ? MAX_TOOL_STEPS : assumed.isQuick ? MAX_QUICK_STEPS : MAX_EXCURSION_STEPS;
    this.#memo = new Memo(this.#id, this.#hops, steps);
  }

  /** The evaluator for code that runs at a level. */
  assuming(assumed: Assumptions): Evaluator {
    const key = [
      assumed.level,
      assumed.canSpawn,
      assumed.keyIsLevel,
      assumed.hops,
      assumed.isQuick === true,
      assumed.isThorough,
      assumed.role?.id,
      assumed.toolName,
      !assumed.isOwnLevel,
    ].join();
    return cached(this.family, key, () => new Evaluator(this.around, assumed, this.family));
  }

  evaluate(expr: IR.Expr, frame: Frame): Value[] {
    if (expr.kind === 'literal') return this.#labelOf(expr) ?? [constant(expr.value, expr)];
    return this.#memo.remember(expr, frame, this.#computeLabelled);
  }

  /** The values of an expression, and what they depended on. */
  measure(expr: IR.Expr, frame: Frame): { values: Value[]; uses: number } {
    const { result, uses } = this.track(() => this.evaluate(expr, frame));
    return { values: result, uses };
  }

  track<T>(compute: () => T): { result: T; uses: number } {
    const before = this.#memo.uses;
    this.#memo.uses = 0;
    const tracked = { result: compute(), uses: this.#memo.uses };
    this.#memo.uses = before;
    return tracked;
  }

  /** What the role of the subagent that runs this code says that a name holds. */
  given(name: string, values: Value[] = []): Value[] | undefined {
    const given = this.assumed.role?.given(name, values, this.assumed.canSpawn === false);
    if (given) this.use(given.isCounter ? Uses.level | Uses.canSpawn : Uses.role);
    return given?.values;
  }

  use(uses: number): void {
    this.#memo.uses |= uses;
  }

  /** Whether a test holds, if that is known. */
  decide(test: IR.Expr, frame: Frame): boolean | undefined {
    // With no level to assume, only what the calls in view pass can decide one.
    if (this.#isPlain && (frame.hops > 0 || (this.assumed.isQuick && !isSpelledOut(test, frame)))) return undefined;
    this.#tester ??= this.#isPlain ? this.assuming({ hops: 0, isQuick: true }) : this;
    const { values, uses } = this.#tester.measure(test, frame);
    const truth = truthOf(values);
    this.use(truth === undefined ? uses & (Uses.canSpawn | Uses.guard) : uses | Uses.choice);
    return truth;
  }

  /** Whether a test on the way to a point fails. Only a call's arguments or the level can make one fail. */
  isRuledOut(start: IR.Path | undefined, frame: Frame): boolean {
    if (this.assumed.level === undefined && (!frame.args || (this.#isPlain && frame.hops > 0))) return false;
    let steps = 0;
    for (let path = start; path && steps++ < MAX_VALUE_DEPTH; path = path.path)
      if (path.kind === 'test' && this.decide(path.test, frame) === !path.holds) return true;
    return false;
  }

  /** Whether the callback of a `filter` may keep an item. */
  passes(call: IR.Call, frame: Frame, item: Slot): boolean {
    const callbacks = this.graph.invocationOf(call, frame.activation).expansions.flatMap(({ calls }) => calls);
    const edges = callbacks.flatMap((each) => edgesOf(this.graph.invoke(each, frame.activation)));
    if (edges.length === 0 || frame.depth > MAX_CALL_DEPTH) return true;
    const mayKeep = (edge: Edge): boolean =>
      truthOf(
        this.returned(
          this.frames.call(edge, frame, [item, ...slotsOf(edge.args?.slice(1) ?? [], frame)], frame.depth + 1),
        ),
      ) !== false;
    return edges.some(mayKeep) || (this.use(Uses.choice), false);
  }

  /** Every value that a variable has, in a frame of its function or at a file's top level. */
  held(binding: IR.Binding, frame?: Frame, assignments = binding.assignments): Value[] {
    const label = this.#labelOf(binding);
    if (label) return label;
    const { pointsTo } = this.graph;
    const home = frame
      ? this.frames.of(pointsTo.around(frame.activation, binding.fn), frame)
      : this.frames.closed(pointsTo.top(binding.fn.file));
    const values = gather(assignments, (each) => {
      if (each.fn === binding.fn)
        return assignments.length > 1 && this.isRuledOut(each.path, home) ? [] : this.evaluate(each.value, home);
      const assigners = pointsTo.assignersOf(each, home.activation).filter(({ isLive }) => isLive);
      return gather(assigners, (activation) => this.evaluate(each.value, this.frames.of(activation, frame ?? home)));
    });
    return this.#withLocalStores(binding, assignments.length > 0 ? values : [UNKNOWN], home);
  }

  /** The result of a call, by the models of the built-ins that it may call. */
  modelled(call: IR.Call, frame: Frame): Value[] {
    const expansions = frame.activation.invocations.get(call)?.expansions ?? [];
    return gather(expansions, ({ result }) => (result ? this.evaluate(result, frame) : []));
  }

  /** Nobody has to tell the orchestrator its level, so there the variable or the key may be unset. */
  inheritedLevel(): Value[] | undefined {
    const { level, keyIsLevel } = this.assumed;
    return level === undefined || (keyIsLevel && level === this.policy.config.depth.orchestrator)
      ? undefined
      : this.#level(level);
  }

  #level(level: number): Value[] {
    this.use(Uses.level);
    return [constant(level)];
  }

  readonly #computeLabelled = (expr: IR.Expr, frame: Frame): Value[] =>
    this.#labelOf(expr) ?? this.#compute(expr, frame);

  #labelOf(holder: IR.Binding | IR.Expr): Value[] | undefined {
    const { memoryLabels } = this.around;
    const label = memoryLabels.size > 0 ? memoryLabels.get(holder) : undefined;
    return label && [label];
  }

  #compute(expr: IR.Expr, frame: Frame): Value[] {
    const { pointsTo, codebase } = this.graph;
    switch (expr.kind) {
      case 'template':
        return spellAll(this, slotsOf(expr.parts, frame)).map((pick) => constant(pick.join(''), expr));
      case 'ref':
        return this.#named(expr, this.held(expr.binding, frame, assignmentsSeenBy(expr)));
      case 'global':
        return this.#named(expr, externalMember(this, { kind: 'external', module: '', name: '' }, expr.name, expr));
      case 'member': {
        const getter = this.graph.getterCall(expr);
        const got = getter ? this.#results(this.graph.invocationOf(getter, frame.activation), frame) : [];
        const stored = gather(this.evaluate(expr.object, frame), (value) => memberOf(this, value, expr.name, expr));
        return this.#named(expr, got.length > 0 ? [...got, ...stored.filter((value) => value !== UNKNOWN)] : stored);
      }
      case 'index': {
        const keys = expr.key && this.evaluate(expr.key, frame);
        return gather(this.evaluate(expr.object, frame), (value) =>
          keys ? elementsOf(this, value, keys, expr) : iterate(this, value),
        );
      }
      case 'call':
        return this.#call(expr, frame);
      case 'import': {
        const file = codebase.targetOf(expr);
        return [
          file
            ? { kind: 'module', file }
            : { kind: 'external', module: expr.file.language.moduleName(expr.specifier), name: '' },
        ];
      }
      case 'object': {
        const token = pointsTo.tokenOf(expr, frame.activation);
        return [{ kind: 'object', parts: partsOf(this, token, frame), frame, token, origin: expr }];
      }
      case 'array': {
        const token = pointsTo.tokenOf(expr, frame.activation);
        const stored = storedOn(this, token, frame);
        // Sorting a list stores its own elements on it.
        const added = stored.filter(
          ({ key, expr: value }) =>
            key !== 'length' &&
            (value.kind !== 'index' || value.key !== undefined || value.object.into?.kind !== 'member'),
        );
        return [
          {
            kind: 'list',
            items: [...slotsOf(expr.items, frame), ...added],
            token,
            isChanged: stored.length > 0 || token.isBlurred,
          },
        ];
      }
      case 'spread':
        return this.evaluate(expr.value, frame);
      case 'operation':
        return operate(this, expr, frame);
      case 'function':
      case 'class': {
        const token = pointsTo.tokenOf(expr, frame.activation) as Closure;
        return [{ kind: 'function', fn: token.fn, token, frame }];
      }
      case 'this':
        return this.#this(this.frames.of(pointsTo.around(frame.activation, expr.fn), frame));
      case 'param':
        return this.#param(expr, this.frames.of(pointsTo.around(frame.activation, expr.fn), frame));
      default:
        return [UNKNOWN];
    }
  }

  /** What a name says about a value. */
  #named(expr: IR.Ref | IR.Member | IR.Global, values: Value[]): Value[] {
    const { keyIsLevel, isOwnLevel, level } = this.assumed;
    const [only, other] = values;
    if (level !== undefined && only?.kind === 'open' && !other && isOwnLevel?.(only)) return this.#level(level);
    if (keyIsLevel && !(this.#memo.uses & Uses.level) && this.around.isDepthKey(nameOf(expr))) {
      const isComputed = values.some((value) => value.kind === 'unknown' && value.source?.expr.kind === 'operation');
      const isFixed =
        only?.kind === 'constant' &&
        !other &&
        expr.kind === 'ref' &&
        expr.binding.assignments[0]?.value === only.origin;
      if (!isFixed && !isComputed) return this.inheritedLevel() ?? [UNKNOWN];
    }
    const given = this.given(only?.kind === 'open' ? (only.path.at(-1) ?? nameOf(expr)) : nameOf(expr), values);
    if (given) return given;
    const label = labelByName(this, expr, values);
    if (!label) return values;
    return label.label === 'temp' ? [label] : [...values.filter((value) => value.kind !== 'label'), label];
  }

  /** What a function stores on its own variable counts even where the solver has no token for the object. */
  #withLocalStores(binding: IR.Binding, values: Value[], frame: Frame): Value[] {
    const isUnseen = (value: Value): boolean =>
      isOpaque(value) || (value.kind === 'object' && value.token?.isBlurred === true);
    if (binding.isExport || !values.some(isUnseen)) return values;
    const stores = cached(localStores, binding, () =>
      gather(binding.refs, (ref) =>
        ref.into?.kind === 'store' && ref.into.object === ref && ref.fn === binding.fn ? ref.into : [],
      ),
    );
    if (stores.length === 0) return values;
    const parts = stores.map(({ key, value }): Part => ({ key, expr: value, frame, isStored: true }));
    return values.map((base) =>
      isUnseen(base)
        ? { kind: 'object', parts, frame, base, origin: 'origin' in base ? base.origin : undefined }
        : base,
    );
  }

  #this(frame: Frame): Value[] {
    const given = valuesOf(this, frame.self);
    if (given.length > 0 && given.every(({ kind }) => kind !== 'unknown')) return given;
    const tokens = this.graph.solver.tokensOf(frame.activation.self);
    return tokens.length > 0 ? valuesOfTokens(this, tokens, frame) : [UNKNOWN];
  }

  #param(param: IR.Param, frame: Frame): Value[] {
    const { activation, kind, args } = frame;
    const { fn, index, isRest } = param;
    const passed = (slots: Slot[] | undefined): Value[] => {
      if (!slots) return [UNKNOWN];
      if (isRest) return [{ kind: 'list', items: slots.slice(index) }];
      const argument = itemAt(this, slots, index);
      return argument ? valuesOf(this, argument) : [ABSENT];
    };
    if (kind === 'open') return [{ kind: 'open', activation, fn, index, path: [] }];
    if (kind === 'call') return passed(args);
    const { role } = this.assumed;
    const all = this.frames.callersOf(activation);
    // In a subagent only its own calls count, unless the function ran before it started.
    const own = role ? all.filter(({ from }) => role.runs(from)) : [];
    const isEntry = role?.isEntry(fn) === true;
    const callers = own.length > 0 && !isEntry ? own : all;
    const unseen: Value = isEntry ? { kind: 'open', activation, fn, index, path: [] } : UNKNOWN;
    if (frame.hops === this.#hops || callers.length > MAX_SUPPLIERS) return [isEntry ? unseen : GAVE_UP];
    if (callers === own) this.use(Uses.role);
    const uses = this.#memo.uses;
    const values = gather(callers, (edge) =>
      passed(edge.args && slotsOf(edge.args, this.frames.closed(edge.from, frame.hops + 1))),
    );
    this.#memo.uses &= uses | ~Uses.guard;
    if (values.length > MAX_SUPPLIERS && distinct(values).length > MAX_SUPPLIERS) return [GAVE_UP];
    const isOpen = activation.isRoot || callers.length === 0 || (isEntry && values.includes(UNKNOWN));
    return isOpen ? [...values, unseen] : values;
  }

  #call(call: IR.Call, frame: Frame): Value[] {
    const invocation = this.graph.invocationOf(call, frame.activation);
    const label = this.around.memoryLabelOfCall(invocation);
    if (label) return [label];
    if (this.around.isGuard(invocation)) this.use(Uses.guard);
    const { callee } = call;
    const isLookUp = callee.kind === 'member' && this.assumed.role && /^(?:has|getStore)$/.test(callee.name);
    const noted = isLookUp && this.given(`${nameOf(callee.object)}.${callee.name}()`);
    if (noted) return noted;
    const { links, externals, expansions, opaque } = invocation;
    const own = this.#results(invocation, frame);
    if (links.some(({ args }) => args) && externals.length + expansions.length === 0)
      return opaque ? [...own, UNKNOWN] : own;

    const receivers =
      callee.kind === 'member' && isValueMethod(callee.name)
        ? this.evaluate(callee.object, frame).filter((value) => !isNullish(value))
        : [];
    const byMethod =
      callee.kind === 'member' ? receivers.map((receiver) => callMethod(this, receiver, call, callee, frame)) : [];
    const results = [...own, ...gather(byMethod, (values) => values ?? [])];
    if (byMethod.length > 0 && !byMethod.includes(undefined)) return results;

    const packaged = externals.length > 0 ? this.#packaged(invocation, frame) : [];
    const known = packaged.map((target) => this.#fromRuntime(target) ?? callBuiltin(this, target, call, frame));
    if (known.length > 0 && !known.includes(undefined)) return [...results, ...gather(known, (values) => values ?? [])];
    const modelled = this.modelled(call, frame);
    const isPlain = expansions.length === 0 || externals.some(({ isResult }) => isResult);
    const made = isPlain
      ? packaged.map((target): External => ({
          ...target,
          name: `${target.name}()`,
          made: { call, frame, callee: target },
          origin: call,
        }))
      : [];
    // A wrapper from a package stands for the function that it is handed, and a computed import for its module.
    const tokens = made.length > 0 && invocation.result ? this.graph.solver.tokensOf(invocation.result) : [];
    const handed = valuesOfTokens(
      this,
      tokens.filter(({ kind }) => kind === 'closure' || kind === 'module'),
      frame,
    );
    const all = [...results, ...modelled, ...made, ...handed];
    return all.length === 0 || (opaque && expansions.length === 0 && made.length === 0) ? [...all, UNKNOWN] : all;
  }

  /** What a call calls in packages. Only for a method of a result does it matter how that was made. */
  #packaged({ call, externals }: Invocation, frame: Frame): External[] {
    const isPlain = externals.every(
      ({ isResult, isWatched, module }) => !(isResult && isWatched) && module !== 'process',
    );
    if (isPlain) return externals.map(({ module, name }) => ({ kind: 'external', module, name }));
    return gather(this.evaluate(call.callee, frame), (value) => (value.kind === 'external' ? value : []));
  }

  #fromRuntime({ module, name }: External): Value[] | undefined {
    const { level, canSpawn } = this.assumed;
    if (module !== RUNTIME || level === undefined) return undefined;
    if (name === 'currentDepth' || name === 'nextDepth') return this.#level(level + Number(name === 'nextDepth'));
    if (name !== 'canSpawn') return undefined;
    this.use(Uses.canSpawn);
    return [canSpawn === undefined ? UNKNOWN : constant(canSpawn)];
  }

  /** What the project's functions give for a call. */
  #results(invocation: Invocation, frame: Frame): Value[] {
    const { call, result } = invocation;
    return gather(edgesOf(invocation), (edge): Value[] => {
      if (!edge.args) return [];
      let isRecursion = false;
      for (let outer: Frame | undefined = frame; outer; outer = outer.caller)
        isRecursion ||= outer.activation === edge.to;
      const isTooDeep = isRecursion || frame.depth >= MAX_CALL_DEPTH;
      const inner = isTooDeep
        ? this.frames.closed(edge.to, frame.hops + 1)
        : this.frames.enter(edge, frame, frame.depth + 1);
      if (!constructs(call, edge.to.fn)) return this.returned(inner);
      const made = result ? this.graph.solver.tokensOf(result) : [];
      return gather(made, (token) =>
        token.kind === 'instance' && token.of.fn === edge.to.fn && (token.isActive || !token.twin)
          ? { kind: 'instance', token, frame: inner, origin: call }
          : [],
      );
    });
  }

  returned(frame: Frame): Value[] {
    const { exits } = frame.activation.fn;
    return this.#memo.remember(exits, frame, () =>
      gather(exits, ({ value, path }) => {
        if (exits.length > 1 && this.isRuledOut(path, frame)) return [];
        return value ? this.evaluate(value, frame) : ABSENT;
      }),
    );
  }
}

const localStores = new WeakMap<IR.Binding, IR.Store[]>();
