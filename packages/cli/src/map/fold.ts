// A picture has to fit on a screen, so in a large tree siblings of one shape are drawn as one.
import { groupBy } from '@subagent-doctrine/policy';
import { count } from '../words.js';
import type { Branch, Node } from './tree.js';

const MAX_ROWS = 12;

/** Folds the largest groups first, and no more than it takes. */
export function foldToFit(root: Node): Node {
  let tree = root;
  for (const least of [8, 4, 3, 2]) if (rowsOf(tree) > MAX_ROWS) tree = fold(root, least);
  return tree;
}

function rowsOf({ branches }: Node): number {
  const rows = branches.flatMap(({ children }) => (children.length > 0 ? children.map(rowsOf) : 1));
  return rows.reduce((sum, each) => sum + each, 0) || 1;
}

function fold(node: Node, least: number): Node {
  const merged = <T>(items: T[], shapeOf: (item: T) => string, merge: (group: [T, ...T[]]) => T): T[] =>
    [...groupBy(items, shapeOf).values()].flatMap((group) => (group.length < least ? group : merge(group)));
  const branches = merged(node.branches, shapeOfBranch, mergeBranches).map((branch) => ({
    ...branch,
    children: merged(branch.children, shapeOfNode, mergeNodes).map((child) => fold(child, child.members ? 2 : least)),
  }));
  return { ...node, branches };
}

function shapeOfNode({ bound, branches }: Node): string {
  return `${bound ?? ''} ${branches.length > 0}`;
}

function shapeOfBranch({ kind, names, isRecursive, children }: Branch): string {
  return kind === 'tool'
    ? [isRecursive, ...new Set(children.map(shapeOfNode).sort())].join()
    : `${kind} ${names.join()}`;
}

function mergeNodes(members: [Node, ...Node[]]): Node {
  const branches = members.flatMap((member) => member.branches);
  return { ...members[0], name: count(members.length, 'agent'), place: undefined, branches, members };
}

function mergeBranches(group: [Branch, ...Branch[]]): Branch {
  const all = <T>(pick: (branch: Branch) => T[]): T[] => [...new Set(group.flatMap(pick))];
  return {
    kind: group[0].kind,
    names: all(({ names }) => names),
    sites: all(({ sites }) => sites),
    findings: all(({ findings }) => findings),
    children: all(({ children }) => children),
    repeats: all(({ repeats }) => repeats),
    isRecursive: group.some(({ isRecursive }) => isRecursive),
  };
}
