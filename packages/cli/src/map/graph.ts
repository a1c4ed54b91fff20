import { displayPath, type MemoryWrite, type Place, type RatedFinding } from '@subagent-doctrine/analyzer';
import type { Spawn, Subagent } from '@subagent-doctrine/analyzer';
import type { Report } from '../inspect-paths.js';
import { indexFindings } from './blame.js';

export interface GraphNode {
  id: string;
  /** An "unseen" node stands for the children of one route whose code is not in the project. */
  kind: 'orchestrator' | 'subagent' | 'unseen' | 'memory';
  label: string;
  detail: string;
  /** Undefined for memory. */
  level?: number;
  place?: Place;
}

/** All the calls by which one node spawns or writes another over one route. */
export interface GraphEdge {
  id: string;
  from: GraphNode;
  to: GraphNode;
  /** A spawn's route, or "writes". */
  route: string;
  sites: (Spawn | MemoryWrite)[];
  findings: RatedFinding[];
}

export interface Graph {
  orchestrator: GraphNode;
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** The agents' levels, rising. */
  levels: number[];
}

/** Who spawns whom and who writes what. Code that runs at two levels is a node at each. */
export function buildGraph(report: Report): Graph {
  const topLevel = report.workspaces[0]?.policy.config.depth.orchestrator ?? 1;
  const subagents = new Map(report.subagents.map((subagent) => [subagent.id, subagent]));
  const findingsAt = indexFindings(report);
  const nodes = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();

  function node(key: string, fields: Omit<GraphNode, 'id'>): GraphNode {
    const fullKey = `${fields.kind} ${fields.level ?? ''} ${key}`;
    const found = nodes.get(fullKey) ?? { id: `n${nodes.size}`, ...fields };
    nodes.set(fullKey, found);
    return found;
  }

  function subagentNode(subagent: Subagent, level: number): GraphNode {
    const detail = `${displayPath(report.cwd, subagent.file)}:${subagent.line}`;
    return node(subagent.id, { kind: 'subagent', label: subagent.name, detail, level, place: subagent });
  }

  function runnersOf({ levels, reachedBy }: Spawn | MemoryWrite): GraphNode[] {
    const runners = reachedBy
      .flatMap((id) => subagents.get(id) ?? [])
      .flatMap((one) => one.levels.filter((level) => levels.includes(level)).map((level) => subagentNode(one, level)));
    return levels.includes(topLevel) || runners.length === 0 ? [orchestrator, ...runners] : runners;
  }

  function childrenOf({ starts, route }: Spawn, level: number): GraphNode[] {
    const children = starts.flatMap((id) => subagents.get(id) ?? []).map((child) => subagentNode(child, level));
    if (children.length > 0) return children;
    return [node(route, { kind: 'unseen', label: `via ${route}`, detail: 'code not in view', level })];
  }

  function connect(from: GraphNode, to: GraphNode, route: string, site: Spawn | MemoryWrite): void {
    const key = `${from.id} ${to.id} ${route}`;
    const edge = edges.get(key) ?? { id: `e${edges.size}`, from, to, route, sites: [], findings: [] };
    edges.set(key, edge);
    edge.sites.push(site);
    edge.findings = [...new Set([...edge.findings, ...findingsAt(site, from.place)])];
  }

  const hasWednesday = report.files.some((file) => /\bwednesday\b/.test(displayPath(report.cwd, file)));
  const label = hasWednesday ? 'Wednesday' : 'Orchestrator';
  const orchestrator = node('', {
    kind: 'orchestrator',
    label,
    detail: 'and code no subagent reaches',
    level: topLevel,
  });
  for (const subagent of report.subagents) for (const level of subagent.levels) subagentNode(subagent, level);
  for (const spawn of report.spawns) {
    for (const from of runnersOf(spawn)) {
      for (const to of childrenOf(spawn, (from.level ?? topLevel) + 1)) connect(from, to, spawn.route, spawn);
    }
  }
  for (const write of report.memoryWrites) {
    const to = node(write.target, { kind: 'memory', label: write.target, detail: 'canonical memory' });
    for (const from of runnersOf(write)) connect(from, to, 'writes', write);
  }

  const levels = [...new Set([...nodes.values()].flatMap(({ level }) => level ?? []))].sort((a, b) => a - b);
  return { orchestrator, nodes: [...nodes.values()], edges: [...edges.values()], levels };
}

export function edgeLabel({ route, findings }: GraphEdge): string {
  return findings.length > 0 ? `✖ ${route}` : route;
}

export function describeSite(site: Spawn | MemoryWrite): string {
  const call = 'name' in site ? `${site.name} in ${site.within}` : `in ${site.within}`;
  const facts = [call, 'depth' in site && `depth ${site.depth}`, site.wrapper && 'through a wrapper'];
  return facts.filter(Boolean).join(', ');
}
