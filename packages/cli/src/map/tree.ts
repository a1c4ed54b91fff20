// Who spawns whom and who writes what, as a tree from the orchestrator. Each agent is in it once, at its first level.
import type { RatedFinding } from '@subagent-doctrine/analyzer';
import { groupBy } from '@subagent-doctrine/policy';
import type { Report } from '../inspect-paths.js';
import { findAgents, type Agent } from './agents.js';
import { indexFindings } from './blame.js';
import { patternFinder } from './patterns.js';
import { waysOf, type Site, type Way } from './ways.js';

export interface Node extends Agent {
  level: number;
  branches: Branch[];
  /** The agents that it stands for, when the tree is folded. */
  members?: Node[];
}

/** What an agent does by some tools or by a route, or to one pattern of memory. */
export interface Branch extends Way {
  findings: RatedFinding[];
  children: Node[];
  /** Children that are elsewhere in the tree. */
  repeats: Node[];
  /** One of its children is this agent, or leads back to it. */
  isRecursive: boolean;
}

export function buildTree(report: Report): Node {
  const { orchestrator, children, declared } = findAgents(report);
  const policies = report.workspaces.map(({ policy }) => policy);
  const top = policies[0]?.config.depth.orchestrator ?? 1;
  const patternsOf = patternFinder(policies);
  const findingsAt = indexFindings(report);
  const sites = [...report.spawns, ...report.memoryWrites].filter(({ site }) => site);
  const childrenOf = (site: Site): Agent[] => ('target' in site ? [] : (children.get(site) ?? []));

  const byEntry = groupBy(
    sites.flatMap((site) => site.reachedBy.map((id) => ({ id, site }))),
    ({ id }) => id,
  );
  const sitesRunBy = ({ entries }: Agent): Site[] => [
    ...new Set(entries.flatMap(({ id }) => byEntry.get(id) ?? []).map(({ site }) => site)),
  ];

  // A recursion that only its own children reach has to begin somewhere.
  const reached = new Set([...sites.filter(({ levels }) => levels.includes(top)), ...declared.flatMap(sitesRunBy)]);
  for (const site of reached) for (const next of childrenOf(site).flatMap(sitesRunBy)) reached.add(next);
  const topSites = sites.filter((site) => site.levels.includes(top) || !reached.has(site));

  const root: Node = { ...orchestrator, level: top, branches: [] };
  const nodes = new Map([[orchestrator, root]]);

  function addBranch(parent: Node, way: Way, started = way.sites.flatMap(childrenOf)): void {
    const findings = [...new Set(way.sites.flatMap((site) => findingsAt(site, parent.entries)))];
    const branch: Branch = { ...way, findings, children: [], repeats: [], isRecursive: false };
    for (const agent of new Set(started)) {
      const node = nodes.get(agent) ?? { ...agent, level: parent.level + 1, branches: [] };
      (nodes.has(agent) ? branch.repeats : branch.children).push(node);
      nodes.set(agent, node);
    }
    parent.branches.push(branch);
  }

  for (const node of nodes.values()) {
    const own = node === root ? topSites : sitesRunBy(node);
    for (const way of waysOf(node, own, { childrenOf, patternsOf })) addBranch(node, way);
    if (node === root && declared.length > 0) addBranch(root, { kind: 'declared', names: [], sites: [] }, declared);
  }
  for (const node of nodes.values())
    for (const branch of node.branches) branch.isRecursive = descendantsOf(branch).has(node);
  return root;
}

function descendantsOf(branch: Branch): Set<Node> {
  const found = new Set([...branch.children, ...branch.repeats]);
  for (const { branches } of found)
    for (const { children, repeats } of branches) for (const child of [...children, ...repeats]) found.add(child);
  return found;
}

/** A node and all under it, parents first. */
export function nodesOf(root: Node): Node[] {
  const nodes = [root];
  for (const { branches } of nodes) nodes.push(...branches.flatMap(({ children }) => children));
  return nodes;
}
