import type * as ES from 'oxc-parser';
import type { Draft } from './draft.js';
import { evaluatedWith } from './nodes.js';
import { insertion } from './text-edits.js';

const ALWAYS_EVALUATES_ITS_PARTS =
  /^(?:(?:Await|Call|New|Object|Member|TS\w+)Expression|Property|SpreadElement|Variable\w+|(?:Expression|Return)Statement|Export\w+)$/;
const HAS_EFFECT = /^(?:Call|New|Await|Yield|Assignment|Update|TaggedTemplate)Expression$|^VariableDeclarator$/;

/** Replaces an expression with code that mentions it more than once, while it still runs only once. */
export function useOnce(draft: Draft, node: ES.Node, write: (name: string) => string): void {
  const { source } = draft;
  const ancestors = source.ancestorsOf(node);
  const between = ancestors.slice(
    0,
    ancestors.findIndex(({ type }) => type === 'BlockStatement' || type === 'Program'),
  );
  const statement = between.at(-1);
  const indent = statement && source.indentBefore(statement.start);
  const canMoveUp =
    statement &&
    between.every(({ type }) => ALWAYS_EVALUATES_ITS_PARTS.test(type)) &&
    !evaluatedWith(statement).some(({ type, end }) => end <= node.start && HAS_EFFECT.test(type)) &&
    // A comment above the statement, such as a disable comment, must stay directly above it.
    source.text.slice(source.codeEndBefore(statement.start), statement.start).trim() === '';
  if (!canMoveUp || indent === undefined)
    return draft.surround(node, (inner) => `((given) => (${write('given')}))(${inner})`);

  const name = draft.declare('given');
  const { semicolon, newline } = source.style;
  draft.edits.push(insertion(statement.start, `const ${name} = ${source.textOf(node)}${semicolon}${newline}${indent}`));
  draft.replace(node, write(name));
}
