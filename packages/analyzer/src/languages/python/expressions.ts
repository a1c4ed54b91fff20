import { packageMember } from '../../ir/implied.js';
import type { Expr, Span } from '../../ir/nodes.js';
import { cached } from '../../maps.js';
import { sourceOf, standardName, type Builder } from './builder.js';
import { buildCall } from './calls.js';
import { buildFunction } from './functions.js';
import type { Node } from './parse.js';
import { buildString, interpolate } from './strings.js';
import { asLongAs, assignTo, forEach, keyOf, listOf } from './targets.js';

const COMPARISONS: Partial<Record<string, string>> = { '==': '===', '!=': '!==', is: '==', 'is not': '!=' };
const CONSTANTS = new Map([
  ['sys.executable', 'python3'],
  ['os.sep', '/'],
  ['os.path.sep', '/'],
  ['os.curdir', '.'],
  ['os.pardir', '..'],
  ['os.devnull', '/dev/null'],
]);

export function buildExpression(b: Builder, node: Node, name: string): Expr {
  const child = (position: number): Expr => b.expression(node.child(position));
  switch (node.kind) {
    case 'identifier':
      return orConstant(b, b.name(node, b.source(node)));
    case 'attribute':
      return orConstant(b, b.member(node, child(0), b.source(node.child(1))));
    case 'call':
      return buildCall(b, node);
    case 'subscript':
      return buildSubscript(b, node);
    case 'string':
    case 'concatenated_string':
      return buildString(b, node);
    case 'integer':
    case 'float':
      return b.literal(node, Number(b.source(node).replaceAll('_', '')));
    case 'true':
    case 'false':
      return b.literal(node, node.kind === 'true');
    case 'none':
      return b.literal(node, null);
    case 'list':
    case 'tuple':
    case 'set':
    case 'expression_list':
      return b.array(
        node,
        node.children.map((item) => b.expression(item)),
      );
    case 'list_splat':
      return b.spread(node, child(0));
    case 'dictionary':
      return buildDictionary(b, node);
    case 'list_comprehension':
    case 'set_comprehension':
    case 'dictionary_comprehension':
    case 'generator_expression':
      return b.inScope(() => buildComprehension(b, node));
    case 'lambda':
      return buildFunction(b, node, name);
    case 'binary_operator':
      return buildBinary(b, node);
    case 'comparison_operator':
      return buildComparison(b, node);
    case 'boolean_operator': {
      const [left, isAnd] = [child(0), operatorOf(node) === 'and'];
      return b.operation(node, isAnd ? '&&' : '||', [left, when(b, left, isAnd, node.child(1))]);
    }
    case 'conditional_expression': {
      const test = child(1);
      return b.operation(node, '?:', [test, when(b, test, true, node.child(0)), when(b, test, false, node.child(2))]);
    }
    case 'not_operator':
      return b.operation(node, '!', [child(0)]);
    case 'unary_operator':
      return b.operation(node, operatorOf(node), [child(0)]);
    case 'named_expression':
      assignTo(b, node.child(0), child(1), node.end);
      return b.name({ start: node.end, end: node.end }, b.source(node.child(0)));
    case 'yield':
      if (node.children.length > 0) buildYield(b, node, child(0));
      return b.unknown(node);
    case 'await':
    case 'parenthesized_expression':
      return child(0);
    default:
      return b.unknown(node);
  }
}

export const operatorOf = (node: Node): string => node.field('operator')?.kind ?? '';

function orConstant(b: Builder, value: Expr): Expr {
  const text = CONSTANTS.get(standardName(value));
  return text === undefined ? value : b.literal(value, text);
}

function when(b: Builder, test: Expr, holds: boolean, node: Node): Expr {
  let value!: Expr;
  b.branch(node.end, b.test(test, holds), () => (value = b.expression(node)));
  return value;
}

function buildSubscript(b: Builder, node: Node): Expr {
  const [object, inside] = [b.expression(node.child(0)), node.child(1)];
  if (inside.kind === 'slice') {
    const bounds = inside.children.slice(0, 2).map((bound) => b.expression(bound));
    const hasStart = inside.children[0]?.start === inside.start;
    const isStepped = /:[^\]]*:/.test(b.source(inside));
    return b.method(
      node,
      object,
      'slice',
      isStepped ? [] : hasStart ? bounds : [b.literal(inside, 0), ...bounds].slice(0, 2),
    );
  }
  const key = keyOf(b, inside);
  if (typeof key === 'string') return b.member(node, object, key);
  if (object.kind !== 'member' || object.name !== 'parents' || key.kind !== 'literal')
    return b.index(node, object, key);
  let folder = object.object;
  for (let left = Math.min(Number(key.value), b.file.name.length); left >= 0; left--)
    folder = b.member(node, folder, 'parent');
  return folder;
}

function buildDictionary(b: Builder, node: Node): Expr {
  const dict = b.dict(node);
  for (const item of node.children) {
    const key = item.kind === 'pair' ? keyOf(b, item.child(0)) : undefined;
    b.addEntry(dict, key, b.expression(item.child(-1), typeof key === 'string' ? key : ''));
  }
  return dict;
}

function buildComprehension(b: Builder, node: Node): Expr {
  const [body, ...clauses] = node.children as [Node, ...Node[]];
  const [dict, lists, items] = [b.dict(node), [] as Expr[], [] as Expr[]];
  const build = (position: number): void => {
    const clause = clauses[position];
    if (!clause) {
      if (body.kind === 'pair') b.addEntry(dict, keyOf(b, body.child(0)), b.expression(body.child(1)));
      else items.push(b.expression(body));
    } else if (clause.kind === 'if_clause') {
      b.branch(node.end, b.test(b.expression(clause.child(0)), true), () => build(position + 1));
    } else {
      const over = b.expression(clause.child(1));
      lists.push(over);
      forEach(b, node, over, (element) => {
        assignTo(b, clause.child(0), element, node.start);
        build(position + 1);
      });
    }
  };
  build(0);
  const [over = b.unknown(node), other] = lists;
  if (items[0]) return listOf(b, node, other ? b.unknown(node) : over, items[0]);
  // With no condition, it holds all that the dictionary behind `items()` does.
  const isCopy = clauses.length === 1 && /^\{\s*(\w+): (\w+)\s+for \1, \2 in /.test(b.source(node));
  return isCopy ? b.dict(node, [asLongAs(over)]) : dict;
}

function buildYield(b: Builder, node: Node, value: Expr): void {
  const list = cached(b.yields, b.at.fn, () => {
    const made = b.hold(b.array(node, []));
    b.exit(b.ref(node, made));
    return made;
  });
  const isFrom = /^yield\s+from\b/.test(b.source(node));
  b.store(node, b.ref(node, list), b.unknown(node), isFrom ? b.index(node, value) : value);
}

/** `a + b + c` becomes one operation, so a long concatenation is not deep. */
function buildBinary(b: Builder, node: Node): Expr {
  const operator = operatorOf(node);
  const operands = [node.child(1)];
  let left = node.child(0);
  for (; operator === '+' && left.kind === 'binary_operator' && operatorOf(left) === '+'; left = left.child(0))
    operands.push(left.child(1));
  return operate(
    b,
    node,
    operator,
    [left, ...operands.reverse()].map((operand) => b.expression(operand)),
  );
}

/** An operator means what its operands make it mean. */
export function operate(b: Builder, at: Span, operator: string, operands: Expr[]): Expr {
  const sources = operands.map(sourceOf);
  const [left, right] = [sources[0], operands[1]];
  const isNumber = (expr: Expr): boolean => expr.kind === 'literal' && typeof expr.value === 'number';
  const isDict = (expr: Expr): boolean => expr.kind === 'object' || standardName(expr) === 'os.environ';
  if (operator === '/' && !sources.some(isNumber))
    return b.call(at, packageMember(b.unknown(at), 'path', 'resolve'), operands);
  if (operator === '|' && sources.some(isDict)) return b.dict(at, operands);
  if (operator === '%' && left?.kind === 'literal' && typeof left.value === 'string' && right)
    return interpolate(b, at, left.value, right);
  if (operator !== '+' || !sources.some(({ kind }) => kind === 'array')) return b.operation(at, operator, operands);
  return b.array(
    at,
    operands.flatMap((operand) => (operand.kind === 'array' ? operand.items : b.spread(operand, operand))),
  );
}

/** `a < b < c` is two comparisons. */
function buildComparison(b: Builder, node: Node): Expr {
  const operands = node.children.map((operand) => b.expression(operand));
  const tests = node.fields('operators').map(({ kind }, position) => {
    const [left, right] = operands.slice(position) as [Expr, Expr];
    if (!kind.endsWith('in')) return b.operation(node, COMPARISONS[kind] ?? kind, [left, right]);
    const holds = membership(b, node, left, right);
    return kind === 'in' ? holds : b.operation(node, '!', [holds]);
  });
  return tests.reduce((earlier, test) => b.operation(node, '&&', [earlier, test]));
}

function membership(b: Builder, at: Span, item: Expr, holder: Expr): Expr {
  if (sourceOf(holder).kind === 'array') return b.method(at, holder, 'includes', [item]);
  if (standardName(holder) !== 'os.environ') return b.operation(at, 'in', [item, holder]);
  return b.operation(at, '!=', [b.index(at, holder, item), b.literal(at, null)]);
}
