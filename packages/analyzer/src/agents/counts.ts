// How many times a piece of code may run. Infinity means that no bound is in view.
import type { Context } from '../effects/context.js';
import { edgesOf } from '../graph/tokens.js';
import type { Binding, Call, Expr, Fn, Import, Loop, Path } from '../ir/nodes.js';
import { assignmentsSeenBy, calleeName } from '../ir/queries.js';
import { MAX_COUNT_STEPS } from '../limits.js';
import type { Frame } from '../values/frames.js';
import { knownIn } from '../values/operators.js';
import { itemAt } from '../values/slots.js';
import { isNullish, type Slot, type Value } from '../values/values.js';

/** They call their first argument with each element. */
const ITERATING = /^(?:map|flatMap|forEach|filter|find|findLast|findIndex|some|every|reduce)$/;
/** They may call their argument any number of times. */
const REPEATING = /^(?:setInterval|on|addListener|addEventListener|subscribe|schedule|watch)$/;
const SAME_LENGTH = /^(?:map|filter|sort|toSorted|reverse|toReversed|entries|keys|values|fill)$/;
const COPY = /^(?:Array\.from|Set|Map|Promise\.all|Object\.(?:keys|values|entries|freeze))$/;
const FLIPPED: Partial<Record<string, string>> = {
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
  '===': '===',
  '!==': '!==',
};
const NEGATED: Partial<Record<string, string>> = {
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
  '!==': '===',
  '===': '!==',
};

/** The bounds that hold at one call. */
export class Counts {
  #steps = 0;

  constructor(
    private readonly context: Context,
    private readonly site: Call | Import,
    private readonly frame: Frame,
  ) {}

  /** How often the loops around the call run it. */
  loops(): number {
    let times = 1;
    for (let { loop } = this.site; loop; loop = loop.outer) times = multiply(times, this.#rounds(loop));
    return times;
  }

  /** How often the call runs a callback that it is handed. */
  callbacks(): number {
    const { site, frame } = this;
    if (site.kind === 'import') return 1;
    const name = calleeName(site);
    if (site.callee.kind === 'member' && ITERATING.test(name)) return this.#length({ expr: site.callee.object, frame });
    if (name === 'from') return this.#resultLength(site, frame);
    const [source] = site.args;
    const isMapping = /^p?map|^forEach|^each|^times/i.test(name);
    if (source && isMapping && site.args.length > 1)
      return Math.min(this.#length({ expr: source, frame }), this.#atMost({ expr: source, frame }));
    return REPEATING.test(name) ? Infinity : 1;
  }

  #rounds(loop: Loop): number {
    if (!loop.repeats) return 1;
    const { over, counter } = loop;
    const { frame } = this;
    const byLength = over ? this.#length({ expr: over, frame }) : Infinity;
    if (!counter || !onlyCounts(counter.binding, loop, counter.step)) return Math.min(byLength, this.#byTally(loop));
    const { binding, step } = counter;
    const isCounter = (expr: Expr): boolean => expr.kind === 'ref' && expr.binding === binding;
    const from = { expr: counter.from, frame };
    const span =
      step > 0 ? this.#limit(isCounter) - (this.#exactly(from) ?? 0) : this.#atMost(from) - this.#floor(isCounter);
    return Math.min(Math.max(0, Math.floor(span / Math.abs(step)) + 1), this.#byTally(loop));
  }

  /** A variable from before the loop that goes up in it and is tested, as in `if (started++ >= 5) break`. */
  #byTally(loop: Loop): number {
    const isTally = (expr: Expr): boolean => {
      if (isPositionIn(loop, expr)) return true;
      const ref = expr.kind === 'operation' && expr.operator === 'x++' ? expr.operands[0] : expr;
      const [first, ...later] = ref?.kind === 'ref' ? ref.binding.assignments : [];
      const startsAtZero = first?.value.kind === 'literal' && first.value.value === 0 && first.start <= loop.start;
      const isCounted = later.some(
        ({ start, end }) => start > loop.start && (end >= this.site.start || start <= this.site.start),
      );
      return startsAtZero && isCounted && ref?.kind === 'ref' && onlyCounts(ref.binding, loop, 1);
    };
    return this.#limit(isTally) + 1;
  }

  #exactly({ expr, frame }: Slot): number | undefined {
    const { ev, config } = this.context;
    const [value, other] = knownIn(ev.assuming({ level: config.depth.limit }).evaluate(expr, frame)) ?? [];
    return typeof value === 'number' && other === undefined ? value : undefined;
  }

  #atMost(slot: Slot): number {
    const exact = this.#exactly(slot);
    if (exact !== undefined || ++this.#steps > MAX_COUNT_STEPS) return exact ?? Infinity;
    const { expr, frame } = slot;
    if (expr.kind === 'member' && /^(?:length|size)$/.test(expr.name))
      return this.#length({ expr: expr.object, frame });
    if (expr.kind === 'call' && this.#calls(expr, frame, 'Math.min'))
      return Math.min(...expr.args.map((arg) => this.#atMost({ expr: arg, frame })));
    const tested = expr.kind === 'ref' ? this.#limit((other) => isSame(other, expr)) : Infinity;
    return Math.min(
      tested,
      this.#through(slot, (source) => this.#atMost(source)),
    );
  }

  #length(slot: Slot): number {
    if (++this.#steps > MAX_COUNT_STEPS) return Infinity;
    const { expr, frame } = slot;
    const tested = this.#limit(
      (other) => other.kind === 'member' && /^(?:length|size)$/.test(other.name) && isSame(other.object, expr),
    );
    if (expr.kind === 'call') return Math.min(tested, this.#resultLength(expr, frame));
    const isChanged = this.context.ev
      .evaluate(expr, frame)
      .some((value) => value.kind === 'list' && value.isChanged && value.token);
    if (isChanged) return Math.min(tested, this.#valueLength(slot));
    return Math.min(
      tested,
      this.#through(slot, (source) => this.#length(source)),
      this.#valueLength(slot),
    );
  }

  #resultLength(call: Call, frame: Frame): number {
    const { callee, args } = call;
    const [first, second] = args.map((expr) => ({ expr, frame }));
    const invocation = this.context.graph.invocationOf(call, frame.activation);
    const edges = edgesOf(invocation).filter((edge) => edge.args);
    if (first && this.#calls(call, frame, 'Array')) return this.#atMost(first);
    if (first && invocation.externals.some(({ name }) => COPY.test(name))) {
      const size =
        first.expr.kind === 'object' ? first.expr.entries.find(({ key }) => key === 'length')?.value : undefined;
      return size ? this.#atMost({ expr: size, frame }) : this.#length(first);
    }
    if (callee.kind === 'member' && edges.length === 0) {
      const whole = this.#length({ expr: callee.object, frame });
      if (SAME_LENGTH.test(callee.name)) return whole;
      if (callee.name === 'splice' && second) return Math.min(whole, this.#atMost(second));
      if (callee.name !== 'slice') return Infinity;
      const from = first ? this.#exactly(first) : 0;
      if (from !== undefined && from < 0) return Math.min(whole, -from);
      const to = second ? this.#atMost(second) : Infinity;
      const [left, right] =
        second?.expr.kind === 'operation' && second.expr.operator === '+' ? second.expr.operands : [];
      const width =
        first && left && right && isSame(left, first.expr) ? this.#atMost({ expr: right, frame }) : Infinity;
      return Math.min(whole, width, to < 0 ? Infinity : Math.max(0, to - (from ?? 0)));
    }
    const results = edges.flatMap((edge) => {
      const inner = this.context.ev.frames.enter(edge, frame);
      return edge.to.fn.exits.map((exit) => (exit.value ? this.#length({ expr: exit.value, frame: inner }) : 0));
    });
    return results.length > 0 ? Math.max(...results) : Infinity;
  }

  /** The length of a value that is written out somewhere. */
  #valueLength({ expr, frame }: Slot): number {
    const lengthOf = (value: Value): number => {
      if (value.kind === 'object' && !value.base)
        return value.parts.some(({ key, isStored }) => key === undefined || isStored) ? Infinity : value.parts.length;
      if (value.kind !== 'list' || value.token?.isBlurred) return isNullish(value) ? 0 : Infinity;
      // An item that is added later counts once if it is added here, outside any loop. Any other stands for many.
      const counts = value.items.map((item) =>
        item.expr.into?.kind !== 'array' && !this.#isAddedOnce(item.expr)
          ? Infinity
          : item.expr.kind === 'spread'
            ? this.#length({ ...item, expr: item.expr.value })
            : 1,
      );
      return counts.reduce((sum, count) => sum + count, 0);
    };
    const values = this.context.ev.evaluate(expr, frame).filter(({ kind }) => kind !== 'label');
    return values.length > 0 ? Math.max(...values.map(lengthOf)) : Infinity;
  }

  #isAddedOnce({ into }: Expr): boolean {
    return (
      into?.kind === 'call' && into.fn === this.site.fn && !into.loop && /^(?:push|unshift|add)$/.test(calleeName(into))
    );
  }

  /** The largest measure among the expressions that a variable, parameter or choice may stand for. */
  #through({ expr, frame }: Slot, measure: (source: Slot) => number): number {
    let sources: (Slot | null | undefined)[] = [];
    const { ev, graph } = this.context;
    const frameOf = (fn: Fn): Frame => ev.frames.of(graph.pointsTo.around(frame.activation, fn), frame);
    const args = expr.kind === 'param' && !expr.isRest ? frameOf(expr.fn).args : undefined;
    if (args && expr.kind === 'param') sources = [itemAt(ev, args, expr.index) ?? null];
    if (expr.kind === 'ref')
      sources = assignmentsSeenBy(expr).map(({ value }) => ({
        expr: value,
        frame: frameOf(expr.binding.fn),
      }));
    if (expr.kind === 'operation' && /^(?:\?.|\|\|)$/.test(expr.operator))
      sources = expr.operands.slice(-2).map((operand) => ({ expr: operand, frame }));
    return sources.length > 0
      ? Math.max(...sources.map((source) => (source ? measure(source) : source === null ? 0 : Infinity)))
      : Infinity;
  }

  #calls(call: Call, frame: Frame, name: string): boolean {
    const { externals } = this.context.graph.invocationOf(call, frame.activation);
    return externals.some((each) => each.module === '' && each.name === name);
  }

  /** The largest whole number that the tests on the way allow for a subject. */
  #limit(isSubject: (expr: Expr) => boolean): number {
    const limits = comparisons(this.site.path, isSubject).map(({ operator, other }) =>
      /^(?:<|<=|===)$/.test(operator)
        ? this.#atMost({ expr: other, frame: this.frame }) - Number(operator === '<')
        : Infinity,
    );
    return Math.min(...limits);
  }

  #floor(isSubject: (expr: Expr) => boolean): number {
    const floors = comparisons(this.site.path, isSubject).map(({ operator, other }) =>
      operator.startsWith('>')
        ? (this.#exactly({ expr: other, frame: this.frame }) ?? -Infinity) + Number(operator === '>')
        : -Infinity,
    );
    return Math.max(...floors);
  }
}

/** The `index` in `for (const [index, item] of items.entries())`. */
function isPositionIn({ over }: Loop, expr: Expr): boolean {
  const source = (each: Expr | undefined): Expr | undefined =>
    each?.kind === 'ref' ? each.binding.assignments[0]?.value : undefined;
  const first = source(expr);
  const pair =
    first?.kind === 'index' && first.key?.kind === 'literal' && first.key.value === 0
      ? source(first.object)
      : undefined;
  return pair?.kind === 'index' && pair.object === over && over.kind === 'call' && calleeName(over) === 'entries';
}

/** Whether a loop only ever steps a variable in one direction. A retry that steps back has no bound. */
function onlyCounts({ assignments }: Binding, loop: Loop, step: number): boolean {
  const changes = assignments.filter(({ start }) => loop.start < start && start <= loop.end);
  return changes.every(({ value: { file, start, end } }) =>
    (step > 0 ? /\+[+=]/ : /-[-=]/).test(file.text.slice(start, end)),
  );
}

export const multiply = (a: number, b: number): number => (a === 0 || b === 0 ? 0 : a * b);

/** What is known on a path, each fact as "subject operator other". */
function comparisons(start: Path | undefined, isSubject: (expr: Expr) => boolean): { operator: string; other: Expr }[] {
  const facts = (test: Expr, holds: boolean): ReturnType<typeof comparisons> => {
    if (test.kind !== 'operation') return [];
    const [left, right] = test.operands;
    if (left && test.operator === '!') return facts(left, !holds);
    if (test.operator === (holds ? '&&' : '||')) return test.operands.flatMap((operand) => facts(operand, holds));
    const operator = holds ? test.operator : NEGATED[test.operator];
    const flipped = FLIPPED[operator ?? ''];
    if (!left || !right || !operator || !flipped) return [];
    return isSubject(left)
      ? [{ operator, other: right }]
      : isSubject(right)
        ? [{ operator: flipped, other: left }]
        : [];
  };
  const found = [];
  for (let path = start; path; path = path.path) if (path.kind === 'test') found.push(...facts(path.test, path.holds));
  return found;
}

function isSame(a: Expr, b: Expr): boolean {
  if (a.kind === 'ref' && b.kind === 'ref') return a.binding === b.binding;
  if (a.kind === 'member' && b.kind === 'member') return a.name === b.name && isSame(a.object, b.object);
  return a.kind === 'this' && b.kind === 'this';
}

/** Whether two calls of one function lie in branches of which only one runs. */
export function excludeEachOther(a: Call | Import, b: Call | Import): boolean {
  const taken = new Map<Expr, boolean>();
  for (let { path } = a; path; path = path.path) if (path.kind === 'test') taken.set(path.test, path.holds);
  for (let { path } = b; path; path = path.path)
    if (path.kind === 'test' && taken.get(path.test) === !path.holds) return true;
  return false;
}
