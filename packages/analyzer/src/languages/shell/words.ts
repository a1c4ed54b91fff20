// Words, their expansions, and arithmetic.
import type * as Sh from 'unbash';
import { SourceError } from '../../ir/builder.js';
import type { Expr, Span } from '../../ir/nodes.js';
import type { Builder } from './builder.js';

/** `$@`, `$*` and `${list[@]}`, with or without quotes. */
const EVERY_ITEM = /^"?\$(?:[@*]|\{[@*]\}|\{(\w+)\[[@*]\]\})"?$/;
const BRACES = /^([^{}$"'`]*)\{([^{}$"'`]*,[^{}$"'`]*)\}([^{}$"'`]*)$/;
const ARITHMETIC: Partial<Record<string, string>> = { '==': '===', '!=': '!==' };

/** The words that one word turns into. */
export function buildWords(b: Builder, word: Sh.Word): Expr[] {
  const at = b.span(word);
  const [whole, list] = EVERY_ITEM.exec(word.text) ?? [];
  if (whole) return list ? [b.spread(at, b.variable(at, list))] : allArguments(b, at);
  const [, before, choices, after] = BRACES.exec(word.text) ?? [];
  if (choices) return choices.split(',').map((choice) => b.literal(at, `${before}${choice}${after}`));
  const [only, other] = word.parts ?? [];
  const isSplit = !other && /^(?:Simple|Parameter|Command)Expansion$/.test(only?.type ?? '');
  const text = buildText(b, word);
  return [isSplit ? b.spread(at, b.invoke(at, 'python:shlex', 'split', [text])) : text];
}

/** A word as one text, as it is in an assignment. */
export function buildText(b: Builder, word: Sh.Word | Sh.HereDocBody): Expr {
  if (word.parts) return joined(b, b.span(word), word.parts);
  return b.literal(b.span(word), word.type === 'Word' ? word.value : word.text);
}

function joined(b: Builder, at: Span, parts: readonly Sh.WordPart[]): Expr {
  b.descend();
  const values = parts.map((part) => buildPart(b, part));
  b.ascend();
  if (values.every((value) => value.kind === 'literal'))
    return b.literal(at, values.map(({ value }) => value).join(''));
  return values.length === 1 && values[0] ? values[0] : b.template(at, values);
}

function buildPart(b: Builder, part: Sh.WordPart): Expr {
  const at = b.span(part);
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return b.literal(at, part.value);
    case 'DoubleQuoted':
    case 'LocaleString':
      return joined(b, at, part.parts);
    case 'SimpleExpansion':
      return parameter(b, at, part.text.slice(1));
    case 'ParameterExpansion':
      return buildExpansion(b, part);
    case 'CommandExpansion':
      return substitute(b, at, part.script);
    case 'ProcessSubstitution':
      substitute(b, at, part.script);
      return b.literal(at, '/dev/fd/63');
    case 'ArithmeticExpansion':
      return part.expression ? buildArithmetic(b, part.expression) : b.unknown(at);
    default:
      return b.literal(at, part.text);
  }
}

function substitute(b: Builder, at: Span, script: Sh.ParsedScript | undefined): Expr {
  if (!script) throw new SourceError('does not parse: a command in it is nested too deeply', at.start);
  const { offsetOf } = b;
  // Backticks with escapes in them are parsed from a copy.
  if (script.source !== undefined) b.offsetOf = (position) => Math.min(at.start + position, at.end);
  const { output } = b.subshell(script);
  b.offsetOf = offsetOf;
  return output;
}

function buildExpansion(b: Builder, part: Sh.ParameterExpansionPart): Expr {
  const { parameter: name, prefix, index, operation } = part;
  const at = b.span(part);
  let value = parameter(b, at, name);
  if (index && name !== 'BASH_SOURCE')
    value = /^[@*]$/.test(index.text)
      ? allOf(b, at, value)
      : b.index(at, value, b.operation(at, '+', [buildText(b, index)]));
  if (prefix) return b.unknown(at);
  if (!operation) return value;
  if (operation.type === 'Remove' && operation.operator === '%' && operation.operand.text === '/*')
    return b.member(at, value, 'parent');
  if (operation.type === 'Remove' && operation.operand.text === '/') return value;
  if (operation.type !== 'Default') return b.unknown(at);
  const operand = buildText(b, operation.operand);
  if (operation.operator.endsWith('?')) return value;
  if (operation.operator.endsWith('+')) return b.operation(at, '?:', [value, operand, b.literal(at, '')]);
  const result = b.operation(at, '||', [value, operand]);
  if (!operation.operator.endsWith('=')) return result;
  b.set(name, result, at.end);
  return b.variable({ start: at.end, end: at.end }, name);
}

const allOf = (b: Builder, at: Span, list: Expr): Expr =>
  b.call(at, b.member(at, list, 'join'), [b.literal(at, ' ')], 'optional');

function parameter(b: Builder, at: Span, name: string): Expr {
  if (name === '0' || name === 'BASH_SOURCE') return b.global(at, '__filename');
  if (name === 'PWD') return currentFolder(b, at);
  if (name === 'HOME') return b.invoke(at, 'os', 'homedir', []);
  if (name === '@' || name === '*') return allOf(b, at, b.array(at, allArguments(b, at)));
  if (/^[A-Za-z_]/.test(name)) return b.variable(at, name);
  const { first = [], rest, shifted = NaN } = b.positionals ?? {};
  const position = Number(name) - 1 + shifted;
  if (!rest || Number.isNaN(position)) return b.unknown(at);
  const own = first[position];
  return own ? b.ref(at, own) : b.index(at, b.ref(at, rest), b.literal(at, position - first.length));
}

export function allArguments(b: Builder, at: Span): Expr[] {
  // A script's own arguments are taken for its task.
  if (!b.positionals) return [b.unknown(at)];
  const { first, rest, shifted } = b.positionals;
  return [...first.slice(shifted).map((each) => b.ref(at, each)), b.spread(at, b.ref(at, rest))];
}

export const currentFolder = (b: Builder, at: Span): Expr =>
  b.folder.path ? b.ref(at, b.folder.path) : b.invoke(at, 'process', 'cwd', []);

export function buildArithmetic(b: Builder, node: Sh.ArithmeticExpression): Expr {
  b.descend();
  const value = arithmeticOf(b, node);
  b.ascend();
  return value;
}

function arithmeticOf(b: Builder, node: Sh.ArithmeticExpression): Expr {
  const at = b.span(node);
  const within = (...operands: Sh.ArithmeticExpression[]): Expr[] => operands.map((each) => buildArithmetic(b, each));
  const changed = (target: Sh.ArithmeticExpression): Expr => {
    if (target.type === 'ArithmeticWord') b.set(target.value, b.unknown(at), at.end);
    return b.unknown(at);
  };
  switch (node.type) {
    case 'ArithmeticWord':
      if (/^\d+$/.test(node.value)) return b.literal(at, Number(node.value));
      return b.operation(at, '+', [
        node.parts ? joined(b, at, node.parts) : parameter(b, at, node.value.replace(/^\$/, '')),
      ]);
    case 'ArithmeticBinary':
      if (/^(?:[-+*/%&|^]|<<|>>)?=$/.test(node.operator)) return changed(node.left);
      return b.operation(at, ARITHMETIC[node.operator] ?? node.operator, within(node.left, node.right));
    case 'ArithmeticUnary':
      return node.operator.length > 1 ? changed(node.operand) : b.operation(at, node.operator, within(node.operand));
    case 'ArithmeticTernary':
      return b.operation(at, '?:', within(node.test, node.consequent, node.alternate));
    case 'ArithmeticGroup':
      return buildArithmetic(b, node.expression);
    default:
      return substitute(b, at, node.script);
  }
}
