import type { Policy } from '@subagent-doctrine/policy';
import type { Assignment, Binding, Call, Expr, Fn, Global, Member, Operation, Param, Ref, This } from '../ir/nodes.js';
import { gather } from '../maps.js';
import { callExternal } from './builtins.js';
import { asClass, basesOf, construct, instanceMember } from '../graph/classes.js';
import type { Codebase } from '../graph/codebase.js';
import { spellAll, valuesOf, type Evaluation } from './context.js';
import { Exports } from '../graph/exports.js';
import { labelByName } from './labels.js';
import { itemAt, slotsOf } from './lists.js';
import { bindTo, elementsOf, globalValue, inside, memberOf, packageValue } from './members.js';
import { callMethod } from './methods.js';
import { callsSymbol, findSymbol, splitSpec, type ConfiguredSymbol } from '../graph/symbols.js';
import { Texts } from './texts.js';
import { ABSENT, baseFrame, callFrame, constant, distinct, frameOf, GAVE_UP } from './values.js';
import { isInert, isNullish, isOpaque, isText, UNKNOWN } from './values.js';
import type { Closure, Frame, Label, Slot, Value } from './values.js';
import { assignmentsSeenBy, withPatches } from '../ir/variables.js';

const MAX_DEPTH = 400;
const MAX_STEPS = 10_000;
const COSTLY_STEPS = 600;
const MAX_CALL_DEPTH = 12;
const IN_PROGRESS: Value[] = [];

/** Answers "what may this expression be?" on demand, so that its cost follows the questions and not the project. */
export class Evaluator implements Evaluation {
  readonly texts = new Texts();
  readonly base = baseFrame();
  readonly exports: Exports;
  readonly memoryPaths: ConfiguredSymbol[] = [];
  readonly #memoryLabels = new Map<Binding | Fn, Label>();
  #depth = 0;
  /** What the current question may still spend. */
  #fuel = 0;
  #isRationed = false;
  /** Questions that ran out of fuel once. They would again, under any caller. */
  readonly #tooCostly = new Set<Expr>();
  readonly #costlyPerCaller = new Set<Expr>();
  #stepsInCalls = 0;

  constructor(
    readonly policy: Policy,
    readonly codebase: Codebase,
  ) {
    this.exports = new Exports(codebase);
    this.memoryPaths = policy.config.memory.paths.map((spec) => findSymbol(this, spec));
    this.base.memo.clear();
    for (const symbol of this.memoryPaths) {
      const holders = symbol.functions.length > 0 ? symbol.functions : symbol.bindings;
      for (const holder of holders) this.#memoryLabels.set(holder, memoryLabel(symbol));
    }
  }

  evaluate(expr: Expr, frame: Frame): Value[] {
    const isQuestion = this.#depth === 0 && !this.#isRationed;
    if (isQuestion) this.#fuel = this.#tooCostly.has(expr) ? 0 : MAX_STEPS;
    if (this.#depth > MAX_DEPTH) this.#fuel = 0;
    if (--this.#fuel < 0) return [GAVE_UP];
    this.#depth++;
    const values = this.#compute(expr, frame);
    this.#depth--;
    this.#fuel -= values.length;
    if (frame !== this.base) this.#stepsInCalls += 1 + values.length;
    if (isQuestion && this.#fuel < 0 && frame === this.base) this.#tooCostly.add(expr);
    return values;
  }

  /** Runs questions that share a small ration, and says whether it was enough. */
  rationed(steps: number, ask: () => void): boolean {
    if (this.#isRationed) {
      ask();
      return true;
    }
    [this.#isRationed, this.#fuel] = [true, steps];
    ask();
    this.#isRationed = false;
    return this.#fuel >= 0;
  }

  held(binding: Binding, frame: Frame, assignments = binding.assignments): Value[] {
    if (this.#depth === 0 && !this.#isRationed) this.#fuel = MAX_STEPS;
    const label = this.#memoryLabels.get(binding);
    if (label) return [label];
    const home = frameOf(binding.fn, frame) ?? frame.base;
    const [only] = assignments;
    if (only && assignments.length === 1 && !binding.patches && !binding.additions) return this.#assigned(only, home);
    const all = (): Value[] => {
      const values = gather(assignments, (assignment) => this.#assigned(assignment, home));
      return distinct(withPatches(binding, only ? values : [UNKNOWN], home));
    };
    return assignments === binding.assignments ? this.#remember(binding, home, all) : all();
  }

  invoke(closure: Closure, args: Slot[] | undefined, caller: Frame): Value[] {
    const label = this.#memoryLabels.get(closure.fn);
    if (label) return [label];
    let depth = 0;
    for (let frame = caller; frame.caller; frame = frame.caller) {
      if (frame.fn === closure.fn) return [];
      if (++depth > MAX_CALL_DEPTH) return [GAVE_UP];
    }
    const results = (frame: Frame): Value[] =>
      distinct(gather(closure.fn.exits, ({ value }) => (value ? this.evaluate(value, frame) : ABSENT)));
    const general = this.#remember(closure.fn, this.base, () => results(this.base));
    return this.#isSettled(general) && !closure.self ? general : results(callFrame(closure, args, caller));
  }

  /** The argument behind a parameter: null when the caller gave none, undefined when no caller is in view. */
  argumentFor({ fn, index }: Param, frame: Frame): Slot | null | undefined {
    const args = this.#argumentsOf(fn, frame);
    return args && (itemAt(this, args, index) ?? null);
  }

  #argumentsOf(fn: Fn, frame: Frame): Slot[] | undefined {
    const own = frameOf(fn, frame);
    const side = own ? undefined : frame.base.sides?.get(fn);
    return side ? slotsOf(side, frame.base) : own?.args;
  }

  #remember(key: object, frame: Frame, compute: () => Value[]): Value[] {
    let values = frame.memo.get(key);
    if (values) return values;
    frame.memo.set(key, IN_PROGRESS);
    values = compute();
    if (this.#fuel < 0) frame.memo.delete(key);
    else frame.memo.set(key, values);
    return values;
  }

  /** What took long under one caller is not computed again for the next. Its general value has to do. */
  #unlessCostly(expr: Expr, frame: Frame, compute: () => Value[]): Value[] {
    if (frame === this.base) return this.#remember(expr, frame, compute);
    if (this.#costlyPerCaller.has(expr) && !frame.memo.has(expr)) {
      const close = (value: Value): Value =>
        isText(value) ? constant(this.texts.close(value.value), value.origin) : value.kind === 'open' ? UNKNOWN : value;
      return this.#remember(expr, frame, () => distinct(this.evaluate(expr, this.base).map(close)));
    }
    const before = this.#stepsInCalls;
    const values = this.#remember(expr, frame, compute);
    if (this.#stepsInCalls - before > COSTLY_STEPS) {
      this.#costlyPerCaller.add(expr);
      // The expressions around it are not to blame.
      this.#stepsInCalls = before;
    }
    return values;
  }

  #assigned(assignment: Assignment, frame: Frame): Value[] {
    const { kind } = assignment.value;
    if (kind === 'param' || kind === 'literal') return this.evaluate(assignment.value, frame);
    const general = this.#remember(assignment, this.base, () => this.evaluate(assignment.value, this.base));
    if (frame === this.base || this.#isSettled(general)) return general;
    return this.#remember(assignment, frame, () => this.evaluate(assignment.value, frame));
  }

  /** Whether values that were computed for no caller in particular are the same for every caller. */
  #isSettled(values: Value[]): boolean {
    return (
      values.length > 0 &&
      values.every((value) => {
        if (value.kind === 'constant') return !isText(value) || this.texts.isSettled(value.value);
        return isInert(value);
      })
    );
  }

  #compute(expr: Expr, frame: Frame): Value[] {
    switch (expr.kind) {
      case 'literal':
        return [constant(expr.value, expr)];
      case 'template':
        return this.#concatenate(expr, expr.parts, frame);
      case 'ref':
        return this.#labelled(expr, this.held(expr.binding, frame, assignmentsSeenBy(expr)));
      case 'global':
        return this.#labelled(expr, [globalValue(expr.name, expr)]);
      case 'member':
        return this.#unlessCostly(expr, frame, () => this.#labelled(expr, this.#member(expr, frame)));
      case 'index': {
        const keys = expr.key && this.evaluate(expr.key, frame);
        return distinct(gather(this.evaluate(expr.object, frame), (value) => elementsOf(this, value, keys, expr)));
      }
      case 'call':
        return this.#unlessCostly(expr, frame, () => distinct(this.#call(expr, frame)));
      case 'import': {
        const file = this.codebase.targetOf(expr);
        return [file ? { kind: 'module', file, frame: frame.base } : packageValue(expr.specifier)];
      }
      case 'object':
        return [{ kind: 'object', entries: expr.entries, frame, origin: expr }];
      case 'array':
        return [{ kind: 'list', items: slotsOf(expr.items, frame) }];
      case 'spread':
        return this.evaluate(expr.value, frame);
      case 'operation':
        return distinct(this.#operation(expr, frame));
      case 'function':
        return [{ kind: 'function', fn: expr, frame }];
      case 'class':
        return [{ kind: 'class', node: expr, frame }];
      case 'this':
        return this.#this(expr, frame);
      case 'param':
        return this.#param(expr, frame);
      case 'unknown':
        return [UNKNOWN];
    }
  }

  #labelled(expr: Ref | Member | Global, values: Value[]): Value[] {
    const label = labelByName(this, expr, values);
    if (!label) return values;
    return label.label === 'temp' ? [label] : [...values.filter((value) => value.kind !== 'label'), label];
  }

  #concatenate(origin: Expr, parts: Expr[], frame: Frame): Value[] {
    return this.#remember(origin, frame, () =>
      spellAll(this, slotsOf(parts, frame)).map((pick) => constant(pick.join(''), origin)),
    );
  }

  #param(param: Param, frame: Frame): Value[] {
    const { fn, index, isRest } = param;
    const args = this.#argumentsOf(fn, frame);
    if (!args)
      return [frameOf(fn, frame) || frame.base.sides?.has(fn) ? UNKNOWN : { kind: 'open', fn, index, path: [] }];
    if (isRest) return [{ kind: 'list', items: args.slice(index) }];
    const argument = itemAt(this, args, index);
    return argument ? valuesOf(this, argument) : [ABSENT];
  }

  #this({ owner, isStatic }: This, frame: Frame): Value[] {
    if (owner.kind === 'object') return this.evaluate(owner, frame);
    for (let current: Frame | undefined = frame; current; current = current.outer) {
      if (current.self && current.fn?.owner === owner) return [current.self];
    }
    const { base } = frame;
    return [
      isStatic
        ? { kind: 'class', node: owner, frame: base }
        : { kind: 'instance', node: owner, construction: undefined, frame: base },
    ];
  }

  #member(expr: Member, frame: Frame): Value[] {
    const { object, name } = expr;
    if (object.kind === 'this' && object.isSuper && object.owner.kind === 'class') {
      const [self = UNKNOWN] = this.evaluate(object, frame);
      const bases = basesOf(this, object.owner, frame);
      if (object.isStatic) return gather(bases, (base) => memberOf(this, base, name));
      const own = { kind: 'instance', node: object.owner, construction: undefined, frame: frame.base } as const;
      return bindTo(this, self, instanceMember(this, own, name, true));
    }
    const receivers = this.evaluate(object, frame);
    const typed = receivers.every((value) => isOpaque(value) || isNullish(value)) ? this.#byType(expr, frame) : [];
    return distinct(gather([...receivers, ...typed], (value) => memberOf(this, value, name, expr)));
  }

  /** What the type annotation of an untraced receiver says that it is. */
  #byType({ object, into }: Member, frame: Frame): Value[] {
    const owner = object.kind === 'member' && object.object.kind === 'this' ? object.object.owner : undefined;
    const field = owner?.kind === 'class' && object.kind === 'member' ? owner.members.get(object.name) : undefined;
    const type = (object.kind === 'ref' ? object.binding : field)?.type;
    if (type?.kind !== 'ref') return [];
    return gather(this.evaluate(type, frame), (value): Value[] => {
      if (value.kind === 'class')
        return [{ kind: 'instance', node: value.node, construction: undefined, frame: frame.base }];
      const isCalled =
        into?.kind === 'call' &&
        into.callee.into === into &&
        into.callee.kind === 'member' &&
        into.callee.object === object;
      return value.kind === 'external' && isCalled ? [{ ...value, name: `${value.name}()` }] : [];
    });
  }

  #call(call: Call, frame: Frame): Value[] {
    const { callee } = call;
    const args = slotsOf(call.args, frame);
    if (callee.kind === 'member') {
      const receivers = this.evaluate(callee.object, frame).filter((value) => !isNullish(value));
      const results = receivers.map((receiver) => callMethod(this, receiver, call, callee, frame));
      if (results.some((result) => result !== undefined)) return gather(results, (result) => result ?? UNKNOWN);
    }
    return gather(this.callees(callee, frame), (target): Value[] => {
      const configured = isOpaque(target) && this.memoryPaths.find((symbol) => callsSymbol(symbol, call, target));
      if (configured) return [memoryLabel(configured)];
      const constructed = call.form === 'new' ? asClass(target) : undefined;
      if (constructed) return [Object.assign(construct(constructed, args, frame), { origin: call })];
      if (target.kind === 'function') return this.invoke(target, args, frame);
      if (target.kind === 'external') return callExternal(this, target, call, frame, args);
      if (target.kind === 'open') return [inside(target, '()')];
      return isNullish(target) ? [] : [target === GAVE_UP ? target : UNKNOWN];
    });
  }

  /** What is called when this expression is. A CommonJS module may be a function. */
  callees(callee: Expr, frame: Frame): Value[] {
    return gather(this.evaluate(callee, frame), (value) => {
      if (value.kind === 'object' && value.base) return value.base;
      return value.kind === 'module'
        ? this.held(value.file.commonjs, value.frame).map((whole) => (whole.kind === 'object' && whole.base) || whole)
        : value;
    });
  }

  #operation(expr: Operation, frame: Frame): Value[] {
    const { operator, operands } = expr;
    const operand = (position: number): Value[] =>
      valuesOf(this, operands[position] && { expr: operands[position], frame });
    switch (operator) {
      case '?:': {
        const test = isPlain(operands[0]) ? operand(0) : [];
        return [...(test.length > 0 && test.every(isFalsy) ? [] : operand(1)), ...(isCertain(test) ? [] : operand(2))];
      }
      case '&&':
        return [...operand(0).filter(isFalsy), ...operand(1)];
      case '||':
      case '??': {
        const left = operand(0);
        const kept = left.filter((value) => !(operator === '??' ? isNullish(value) : isFalsy(value)));
        return kept.length === left.length && kept.length > 0 && !kept.some(isOpaque) ? kept : [...kept, ...operand(1)];
      }
      case '|':
        return [...operand(0), ...operand(1)];
      case '+': {
        const values = operands.flatMap((_, position) => operand(position));
        const isSum =
          operands.length === 1 || (!values.some(isText) && values.some((value) => value.kind === 'constant'));
        if (!isSum) return this.#concatenate(expr, operands, frame);
      }
    }
    return [{ kind: 'unknown', source: { expr, frame } }];
  }
}

function memoryLabel({ spec }: ConfiguredSymbol): Label {
  return { kind: 'label', label: 'memory', name: splitSpec(spec)[1] ?? spec };
}

/** A test is worth evaluating only when it is a variable, such as a flag that a caller sets. */
const isPlain = (test: Expr | undefined): boolean =>
  test?.kind === 'ref' && test.binding.assignments.every(({ value }) => value.kind !== 'call');

const isFalsy = (value: Value): boolean => value.kind === 'constant' && !value.value;

/** Only constants decide a branch: an object may come from a list that turns out empty. */
const isCertain = (values: Value[]): boolean =>
  values.length > 0 && values.every((value) => value.kind === 'constant' && value.value === true);
