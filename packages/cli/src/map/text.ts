import { displayPath, type Place } from '@subagent-doctrine/analyzer';
import type { Report } from '../inspect-paths.js';
import { oneLine, paint } from '../terminal/output.js';
import { count, describeNotChecked } from '../words.js';
import { buildGraph, describeSite, type GraphEdge, type GraphNode } from './graph.js';

export function render(report: Report): string {
  const { cwd, spawns, memoryWrites, unresolved } = report;
  const { nodes, edges, levels } = buildGraph(report);
  const at = ({ file, line }: Place) => oneLine(`${displayPath(cwd, file)}:${line}`);

  function describeAgent(agent: GraphNode): string {
    const place = agent.place ? `  ${paint('dim', at(agent.place))}` : '';
    const lines = edges
      .filter(({ from }) => from === agent)
      .flatMap((edge) => [
        `  ${describeEdge(edge)}`,
        ...edge.sites.map((site) => `    ${at(site)}  ${paint('dim', oneLine(describeSite(site)))}`),
      ]);
    return [paint('bold', `Level ${agent.level ?? ''}: ${oneLine(agent.label)}`) + place, ...lines].join('\n');
  }

  const agents = levels.flatMap((level) => nodes.filter((node) => node.level === level && node.kind !== 'unseen'));
  const sections = agents.map(describeAgent);
  if (unresolved.length > 0) {
    const lines = unresolved.map((site) => `  ${at(site)}  ${oneLine(site.reason)}`);
    sections.push([paint('bold', 'Unresolved'), ...lines].join('\n'));
  }
  const totals = `${count(spawns.length, 'spawn')}, ${count(memoryWrites.length, 'memory write')}`;
  return `${[...sections, `${totals}, ${unresolved.length} unresolved.${describeNotChecked(report.notChecked)}`].join('\n\n')}\n`;
}

function describeEdge({ to, route, findings }: GraphEdge): string {
  const how = to.kind === 'subagent' ? ` via ${route}` : '';
  const action = oneLine(`${to.kind === 'memory' ? 'writes' : 'spawns'} ${to.label}${how}`);
  const rules = [...new Set(findings.map(({ rule }) => rule))];
  return rules.length > 0 ? `${action}  ${paint('red', `✖ ${rules.join(', ')}`)}` : action;
}
