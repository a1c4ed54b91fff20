// The values of operations. Constants are computed, and a choice whose test is known takes one side.
import { spread } from '../ir/implied.js';
import type { Expr, Operation, Primitive } from '../ir/nodes.js';
import { nameOf } from '../ir/queries.js';
import { MAX_SPELLINGS } from '../limits.js';
import { gather } from '../maps.js';
import { Uses, type Evaluator } from './evaluator.js';
import type { Frame } from './frames.js';
import { slotsOf, spellAll } from './slots.js';
import { hasHole } from './texts.js';
import { constant, isNullish, isOpaque, isText, type Value } from './values.js';

// A level may be a number or, from the environment, its digits.
const same = (a: Primitive, b: Primitive): boolean => a === b || (a !== '' && b !== '' && String(a) === String(b));

const BINARY: Partial<Record<string, (a: Primitive, b: Primitive) => Primitive>> = {
  '===': same,
  '!==': (a, b) => !same(a, b),
  '==': (a, b) => same(a ?? null, b ?? null),
  '!=': (a, b) => !same(a ?? null, b ?? null),
  '<': (a, b) => Number(a) < Number(b),
  '<=': (a, b) => Number(a) <= Number(b),
  '>': (a, b) => Number(a) > Number(b),
  '>=': (a, b) => Number(a) >= Number(b),
  '+': (a, b) => Number(a) + Number(b),
  '-': (a, b) => Number(a) - Number(b),
  '*': (a, b) => Number(a) * Number(b),
  '/': (a, b) => Number(a) / Number(b),
};

const isFalsy = (value: Value): boolean => value.kind === 'constant' && !value.value;

/** Only constants decide a branch: an object may come from a list that turns out empty. */
export function truthOf(values: Value[]): boolean | undefined {
  const known = knownIn(values);
  return known?.every((value) => Boolean(value) === Boolean(known[0])) ? Boolean(known[0]) : undefined;
}

/** The possible values, if all are known in full. */
export function knownIn(values: Value[]): Primitive[] | undefined {
  const known = gather(values, (value) =>
    value.kind === 'constant' && !hasHole(String(value.value)) ? [value.value] : [],
  );
  return known.length === values.length && known.length > 0 ? known : undefined;
}

/** Whether `known` is the tool's name that the evaluator assumes, and `other` may be any. */
export function isToolName(ev: Evaluator, known: Value[], other: Value[]): boolean {
  const { toolName } = ev.assumed;
  const isIt = toolName !== undefined && knownIn(known)?.every((name) => name === toolName) === true;
  return isIt && knownIn(other)?.length !== 1 && (ev.use(Uses.role), true);
}

/** For the level and a limit that is known only at run time, what their comparison gives once it is reached. */
function againstLimit(ev: Evaluator, expr: Operation, frame: Frame): Value[] | undefined {
  const sides = expr.operands.map((each) => ev.measure(each, frame));
  const level = sides.findIndex(({ values, uses }) => uses & Uses.level && knownIn(values));
  if (level === -1 || knownIn(sides[1 - level]?.values ?? [])) return undefined;
  ev.use(Uses.canSpawn);
  return [constant(expr.operator.startsWith('>') === (level === 0), expr)];
}

/** In `max !== undefined && depth >= max` the left side only asks whether there is a limit, and there is taken to be. */
function asksForLimit(ev: Evaluator, [left, right]: Expr[], frame: Frame): boolean {
  if (ev.assumed.canSpawn !== false || !left || right?.kind !== 'operation' || !/^[<>]/.test(right.operator))
    return false;
  const [asked, compared] = [variablesIn(left), variablesIn(right)];
  if (asked.length === 0 || !asked.every((name) => compared.includes(name))) return false;
  return ev.decide(left, frame) === undefined && (ev.measure(right, frame).uses & Uses.canSpawn) !== 0;
}

function variablesIn(expr: Expr): string[] {
  if (expr.kind === 'operation') return expr.operands.flatMap(variablesIn);
  if (expr.kind === 'call') return expr.args.length > 0 ? expr.args.flatMap(variablesIn) : [''];
  return expr.kind === 'literal' ? [] : [nameOf(expr)];
}

export function operate(ev: Evaluator, expr: Operation, frame: Frame): Value[] {
  const { operator, operands } = expr;
  const operand = (position: number): Value[] => (operands[position] ? ev.evaluate(operands[position], frame) : []);
  const computed: Value[] = [{ kind: 'unknown', source: { expr, frame } }];
  const [first] = operands;
  if (!first) return computed;
  if ((operator === '&&' || operator === '||') && asksForLimit(ev, operands, frame)) return operand(1);
  switch (operator) {
    case '!': {
      const truth = truthOf(operand(0));
      return truth === undefined ? computed : [constant(!truth, expr)];
    }
    case '?:': {
      const truth = ev.decide(first, frame);
      return truth === undefined ? [...operand(1), ...operand(2)] : operand(truth ? 1 : 2);
    }
    case '&&': {
      const truth = ev.decide(first, frame);
      if (truth !== undefined) return operand(truth ? 1 : 0);
      return [constant(false, expr), ...operand(1)];
    }
    case '||':
    case '??': {
      const left = operand(0);
      const kept = left.filter((value) => !(operator === '??' ? isNullish(value) : isFalsy(value)));
      if (kept.length === left.length && kept.length > 0 && !kept.some(isOpaque)) return kept;
      const right = operand(1);
      const [only, other] = right;
      // Whatever the left side is, a test that ends in `|| true` holds.
      return operator === '||' && !other && only?.kind === 'constant' && only.value === true
        ? right
        : [...kept, ...right];
    }
    case 'either':
    case '|':
      return operands.flatMap((_, position) => operand(position));
  }
  const apply = BINARY[operator];
  if (!apply) return computed;
  if (/^[<>]/.test(operator) && ev.assumed.level !== undefined) {
    const holds = againstLimit(ev, expr, frame);
    if (holds) return ev.assumed.canSpawn === false ? holds : computed;
  }
  if (/^[!=]=/.test(operator) && ev.assumed.toolName !== undefined)
    if (isToolName(ev, operand(0), operand(1)) || isToolName(ev, operand(1), operand(0)))
      return [constant(operator.startsWith('='), expr)];
  if (operator !== '+' && !knownIn(operand(0))) return computed;
  const sides = operands.map((_, position) => operand(position));
  // Python adds lists.
  if (operator === '+' && sides.flat().some(({ kind }) => kind === 'list') && !sides.flat().some(isText))
    return [{ kind: 'list', items: slotsOf(operands.map(spread), frame) }];
  const isSum =
    operands.length === 1 || (!sides.flat().some(isText) && sides.flat().some(({ kind }) => kind === 'constant'));
  if (operator === '+' && !isSum)
    return spellAll(ev, slotsOf(operands, frame)).map((pick) => constant(pick.join(''), expr));
  let results: Primitive[] | undefined = operands.length === 1 ? [0] : knownIn(sides.shift() ?? []);
  for (const side of sides) {
    const known = knownIn(side);
    const fits = known && results && known.length * results.length <= MAX_SPELLINGS;
    results = fits ? results?.flatMap((a) => known.map((b) => apply(a, b))) : undefined;
  }
  return results?.map((value) => constant(value, expr)) ?? computed;
}
