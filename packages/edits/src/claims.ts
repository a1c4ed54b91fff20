// One spawn claims one leaf, so an edit must know what has claimed already.
import type * as ES from 'oxc-parser';
import { definitionOf, importOf } from './bindings.js';
import { RUNTIME_PART } from './draft.js';
import { evaluatedWith, isFunction, isWithin } from './nodes.js';
import { namesKitPart } from './packages.js';
import type { Source } from './source.js';
import { spansWithin } from './spans.js';

export function callsRuntime(source: Source, node: ES.Node, name: string): node is ES.CallExpression {
  const origin = node.type === 'CallExpression' ? importOf(source, node.callee) : undefined;
  return origin?.name === name && namesKitPart(origin.specifier, RUNTIME_PART);
}

/** What a node is built from, through the variables of its file. */
export function ingredientsOf(source: Source, root: ES.Node): ES.Node[] {
  const nodes = new Set(evaluatedWith(root));
  for (const node of nodes) {
    const parent = source.parentOf(node);
    if (node.type !== 'Identifier' || !source.isVariable(node)) continue;
    if (parent?.type === 'CallExpression' && parent.callee === node) continue;
    for (const part of evaluatedWith(definitionOf(source, node))) nodes.add(part);
  }
  return [...nodes];
}

export function claimsIn(source: Source, spawn: ES.Node): ES.CallExpression[] {
  const parts = spawn.type === 'CallExpression' || spawn.type === 'NewExpression' ? spawn.arguments : [spawn];
  return parts
    .flatMap((part) => ingredientsOf(source, part))
    .filter((node) => callsRuntime(source, node, 'nextDepth') || callsRuntime(source, node, 'subagentEnv'));
}

/** Whether a node runs once for each run of a spawn, and feeds no other: it is in the call, or in a variable of its own. */
export function isMadeFor(source: Source, node: ES.Node, spawn: ES.Node): boolean {
  if (isWithin(node, spawn)) return true;
  const ancestors = source.ancestorsOf(node);
  const [declarator, , block] = ancestors.slice(ancestors.findIndex(({ type }) => type === 'VariableDeclarator'));
  if (declarator?.type !== 'VariableDeclarator' || declarator.id.type !== 'Identifier' || !block) return false;
  const uses = spansWithin(source.mentionsOf(declarator.id.name), block).filter((id) => id !== declarator.id);
  const around = source.ancestorsOf(spawn);
  const repeats = (each: ES.Node): boolean => isFunction(each) || /^(?:For|While|DoWhile|Class)/.test(each.type);
  return (
    uses.every((use) => isWithin(use, spawn)) &&
    around.includes(block) &&
    !around.slice(0, around.indexOf(block)).some(repeats)
  );
}
