// Finds the depth in a prompt or on a command line.
import type { DepthKey } from '@subagent-doctrine/analyzer';
import type * as ES from 'oxc-parser';
import { evaluatedWith, isString } from './nodes.js';
import type { Source } from './source.js';

export interface SpelledDepth {
  /** The expression that gives the depth, or else the string or piece of a template that holds it at `span`. */
  node: ES.Node;
  span?: ES.Span;
  /** It is a word of a command line, which must be a string. */
  isArgument?: boolean;
}

export function findSpelledDepth(source: Source, key: DepthKey, root: ES.Node): SpelledDepth | undefined {
  const endsInKey = (text: string): boolean => key.valuesIn(`${text}§`).at(-1) === '§';
  const lastText = (node: ES.Node | null): string =>
    node?.type === 'BinaryExpression' ? lastText(node.right) : node && isString(node) ? node.value : '';

  for (const node of evaluatedWith(root)) {
    if (node.type === 'TemplateLiteral') {
      const hole = node.expressions.find((_, index) => endsInKey(node.quasis[index]?.value.cooked ?? ''));
      if (hole) return { node: hole };
    } else if (node.type === 'BinaryExpression') {
      if (endsInKey(lastText(node.left))) return { node: node.right };
    } else if (node.type === 'ArrayExpression') {
      const word = node.elements.find((_, index) => endsInKey(`${lastText(node.elements[index - 1] ?? null)} `));
      if (word) return { node: word, isArgument: true };
    } else if (isString(node) || node.type === 'TemplateElement') {
      // An escaped line break must not read as letters next to the key or its value.
      const span = spanOfDepth(key, source.textOf(node).replace(/\\[nrt]/g, '\n\n'));
      if (span) return { node, span: { start: node.start + span.start, end: node.start + span.end } };
    }
  }
  return undefined;
}

/** Where a text first gives the depth as a word or a number. */
export function spanOfDepth(key: DepthKey, text: string): ES.Span | undefined {
  const value = /^[\w.-]*\w/.exec(key.valuesIn(text)[0] ?? '')?.[0];
  if (value === undefined) return undefined;
  for (let start = text.indexOf(value); start !== -1; start = text.indexOf(value, start + 1)) {
    const end: number = start + value.length;
    if (key.valuesIn(text.slice(0, end))[0] === value) return { start, end };
  }
  return undefined;
}
