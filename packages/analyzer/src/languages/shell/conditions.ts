// `[ ... ]`, `test` and `[[ ... ]]`.
import type * as Sh from 'unbash';
import type { Expr, Span } from '../../ir/nodes.js';
import type { Builder } from './builder.js';
import { buildText } from './words.js';

const COMPARISONS = new Map(
  Object.entries({
    '=': '===',
    '==': '===',
    '!=': '!==',
    '-eq': '===',
    '-ne': '!==',
    '-lt': '<',
    '-le': '<=',
    '-gt': '>',
    '-ge': '>=',
  }),
);

export function compare(b: Builder, at: Span, left: Expr, written: string, right: Sh.Word): Expr {
  const isPattern = right.parts?.some(({ type }) => type.endsWith('Glob'));
  const [operator, other] = [COMPARISONS.get(written), buildText(b, right)];
  return operator && !isPattern ? b.operation(at, operator, [left, other]) : b.unknown(at);
}

function unary(b: Builder, at: Span, operator: string, word: Sh.Word): Expr {
  const value = operator === '-v' ? b.variable(at, word.value) : buildText(b, word);
  if (operator === '-z') return b.operation(at, '!', [value]);
  return operator === '-n' || operator === '-v' ? value : b.unknown(at);
}

export function buildTestWords(b: Builder, at: Span, words: Sh.Word[]): Expr {
  const [first, second, third, more] = words;
  if (first?.value === '!') return b.operation(at, '!', [buildTestWords(b, at, words.slice(1))]);
  if (!first || more) return b.unknown(at);
  if (!second) return buildText(b, first);
  return third ? compare(b, at, buildText(b, first), second.value, third) : unary(b, at, first.value, second);
}

export function buildTest(b: Builder, node: Sh.TestExpression): Expr {
  const at = b.span(node);
  switch (node.type) {
    case 'TestUnary':
      return unary(b, at, node.operator, node.operand);
    case 'TestBinary':
      return compare(b, at, buildText(b, node.left), node.operator, node.right);
    case 'TestLogical':
      return node.operands
        .map((each) => buildTest(b, each))
        .reduce((left, right) => b.operation(at, node.operator, [left, right]));
    case 'TestNot':
      return node.negations.reduce<Expr>((test) => b.operation(at, '!', [test]), buildTest(b, node.operand));
    default:
      return buildTest(b, node.expression);
  }
}
