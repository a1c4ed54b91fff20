// One spawn claims one leaf, so an edit must know what has claimed already.
import type * as ES from 'oxc-parser';
import { definitionOf, importOf } from './bindings.js';
import { RUNTIME_PART } from './draft.js';
import { evaluatedWith } from './nodes.js';
import { namesKitPart } from './packages.js';
import type { Source } from './source.js';

export function callsRuntime(source: Source, node: ES.Node, name: string): node is ES.CallExpression {
  const origin = node.type === 'CallExpression' ? importOf(source, node.callee) : undefined;
  return origin?.name === name && namesKitPart(origin.specifier, RUNTIME_PART);
}

/** What a node is built from, through the variables of its file. */
export function ingredientsOf(source: Source, root: ES.Node): ES.Node[] {
  const nodes = new Set(evaluatedWith(root));
  for (const node of nodes) {
    const parent = source.parentOf(node);
    if (node.type !== 'Identifier' || !source.mentionsOf(node.name).includes(node)) continue;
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
