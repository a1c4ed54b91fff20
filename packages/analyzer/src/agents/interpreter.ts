// Computes tests and depths for code that runs at a given level.
import type { Call, Expr, Operation, Path, Primitive } from '../ir/nodes.js';
import { RUNTIME } from '../models/spawners.js';
import { slotsOf } from '../values/lists.js';
import { callsSymbol } from '../graph/symbols.js';
import { hasHole, isHole } from '../values/texts.js';
import { callFrame, frameOf, isExternal, isText } from '../values/values.js';
import type { Frame, Open, Value } from '../values/values.js';
import { assignmentsSeenBy } from '../ir/variables.js';
import type { Context } from '../effects/context.js';
import { nameOf } from '../effects/names.js';

/** Undefined when it is not known. */
export type Known = { value: Primitive } | undefined;

export interface Assumptions {
  level: number;
  /** What `canSpawn()` gives. */
  canSpawn?: boolean;
  /** Whether anything named like the depth key is the current level, as it is in a test. */
  keyIsLevel?: boolean;
  /** Whether a parameter holds the current level. */
  isOwnLevel?: (open: Open) => boolean;
}

const MAX_STEPS = 400;
const CONVERSIONS: Partial<Record<string, (value: Primitive) => Primitive>> = {
  Number: (value) => Number(value),
  parseInt: (value) => Number.parseInt(String(value)),
  'Number.parseInt': (value) => Number.parseInt(String(value)),
  String: (value) => String(value),
  Boolean: (value) => Boolean(value),
  isNaN: (value) => Number.isNaN(Number(value)),
  'Number.isNaN': (value) => Number.isNaN(value),
  'Number.isFinite': (value) => Number.isFinite(value),
  'Number.isInteger': (value) => Number.isInteger(value),
};

const same = (a: Primitive, b: Primitive): boolean => a === b || (a !== '' && b !== '' && String(a) === String(b));
const BINARY: Partial<Record<string, (a: Primitive, b: Primitive) => Primitive>> = {
  // A level may be a number or, from the environment, its digits.
  '===': same,
  '!==': (a, b) => !same(a, b),
  '==': (a, b) => same(a ?? null, b ?? null),
  '!=': (a, b) => !same(a ?? null, b ?? null),
  '<': (a, b) => Number(a) < Number(b),
  '<=': (a, b) => Number(a) <= Number(b),
  '>': (a, b) => Number(a) > Number(b),
  '>=': (a, b) => Number(a) >= Number(b),
  '+': (a, b) => (typeof a === 'string' || typeof b === 'string' ? `${String(a)}${String(b)}` : Number(a) + Number(b)),
  '-': (a, b) => Number(a) - Number(b),
  '*': (a, b) => Number(a) * Number(b),
  '/': (a, b) => Number(a) / Number(b),
};

export class Interpreter {
  /** What the results so far depended on. */
  readonly used = { level: false, canSpawn: false, guard: false };
  #steps = 0;

  constructor(
    private readonly context: Context,
    private readonly assumed: Assumptions,
  ) {}

  truth(expr: Expr, frame: Frame): boolean | undefined {
    const known = this.value(expr, frame);
    return known && Boolean(known.value);
  }

  value(expr: Expr, frame: Frame): Known {
    if (++this.#steps > MAX_STEPS) return undefined;
    const { ev, depthKey } = this.context;
    const known = this.#computed(expr, frame);
    if (known || !this.assumed.keyIsLevel || !depthKey.matches(nameOf(expr))) return known;
    const isComputed = ev.evaluate(expr, frame).some((value) => value.kind === 'unknown' && value.source);
    return isComputed ? undefined : this.#inheritedLevel();
  }

  #computed(expr: Expr, frame: Frame): Known {
    const { ev } = this.context;
    switch (expr.kind) {
      case 'literal':
        return { value: expr.value };
      case 'operation':
        return this.#operation(expr, frame);
      case 'call':
        return this.#call(expr, frame);
      case 'param': {
        const argument = expr.isRest ? undefined : ev.argumentFor(expr, frame);
        if (argument !== undefined) return argument ? this.value(argument.expr, argument.frame) : { value: undefined };
        break;
      }
      case 'ref': {
        const [only, other] = assignmentsSeenBy(expr);
        if (only && !other) return this.value(only.value, frameOf(expr.binding.fn, frame) ?? frame.base);
      }
    }
    return this.#fromValues(ev.evaluate(expr, frame));
  }

  #fromValues(values: Value[]): Known {
    const { config, ev } = this.context;
    const { level, isOwnLevel } = this.assumed;
    // Any other possibility beside the variable is its default, which a subagent does not get.
    if (values.some((value) => isExternal(value, 'process', `env.${config.depth.env}`))) return this.#inheritedLevel();
    const [only, other] = values;
    if (!only || other) return undefined;
    if (isExternal(only, RUNTIME, 'currentDepth()') || (only.kind === 'open' && isOwnLevel?.(only)))
      return this.#level(level);
    if (isExternal(only, RUNTIME, 'nextDepth()')) return this.#level(level + 1);
    if (isExternal(only, RUNTIME, 'canSpawn()')) return this.#canSpawn();
    if (only.kind === 'unknown') return only.source && this.value(only.source.expr, only.source.frame);
    if (only.kind !== 'constant') return undefined;
    if (!isText(only) || !hasHole(only.value)) return { value: only.value };
    const [hole] = isHole(only.value) ? ev.texts.holesIn(only.value) : [];
    return hole && this.value(hole.slot.expr, hole.slot.frame);
  }

  #level(value: number): Known {
    this.used.level = true;
    return { value };
  }

  /** Nobody has to tell the orchestrator its level, so there the variable or key may be unset. */
  #inheritedLevel(): Known {
    const { level, keyIsLevel } = this.assumed;
    return keyIsLevel && level === this.context.config.depth.orchestrator ? undefined : this.#level(level);
  }

  #canSpawn(): Known {
    this.used.canSpawn = true;
    return this.assumed.canSpawn === undefined ? undefined : { value: this.assumed.canSpawn };
  }

  #operation({ operator, operands }: Operation, frame: Frame): Known {
    const operand = (position: number): Known => operands[position] && this.value(operands[position], frame);
    const first = operand(0);
    switch (operator) {
      case '!':
        return first && { value: !first.value };
      case '??':
        return first && (first.value ?? null) === null ? operand(1) : first;
      case '&&':
      case '||': {
        const decides = (known: Known): boolean => known !== undefined && Boolean(known.value) === (operator === '||');
        if (decides(first)) return first;
        const second = operand(1);
        // With an unknown left side only the truth of the result is known, and only if the right side decides it.
        return first ? second : decides(second) && typeof second?.value === 'boolean' ? second : undefined;
      }
      case '?:':
        return first && operand(first.value ? 1 : 2);
    }
    const apply = BINARY[operator];
    if (!apply) return undefined;
    if (operands.length === 1) return first && { value: apply(0, Number(first.value)) };
    const rest = operands.slice(1).map((_, index) => operand(index + 1));
    return rest.reduce((left, right) => left && right && { value: apply(left.value, right.value) }, first);
  }

  #call(call: Call, frame: Frame): Known {
    const { ev, guards } = this.context;
    const callees = ev.callees(call.callee, frame);
    this.used.guard ||= guards.some((guard) => callees.some((callee) => callsSymbol(guard, call, callee)));
    const [callee, other] = callees;
    if (!callee || other) return undefined;
    if (callee.kind === 'external') {
      const convert = callee.module === '' ? CONVERSIONS[callee.name] : undefined;
      if (!convert)
        return callee.module === RUNTIME || callee.module === 'process'
          ? this.#fromValues(ev.evaluate(call, frame))
          : undefined;
      const given = call.args[0] && this.value(call.args[0], frame);
      return given && { value: convert(given.value) };
    }
    if (callee.kind !== 'function')
      return call.callee.kind === 'member' && call.callee.name === 'toString'
        ? this.value(call.callee.object, frame)
        : undefined;

    const inner = callFrame(callee, slotsOf(call.args, frame), frame);
    let result: Known;
    for (const { value, path } of callee.fn.exits) {
      if (this.#isRuledOut(path, inner)) continue;
      const known = value ? this.value(value, inner) : { value: undefined };
      if (!known || (result && result.value !== known.value)) return undefined;
      result = known;
    }
    return result;
  }

  #isRuledOut(start: Path | undefined, frame: Frame): boolean {
    for (let path = start; path && this.#steps <= MAX_STEPS; path = path.path) {
      if (path.kind === 'test' && this.truth(path.test, frame) === !path.holds) return true;
    }
    return false;
  }
}
