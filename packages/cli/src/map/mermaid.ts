import type { Report } from '../inspect-paths.js';
import { oneLine } from '../terminal/output.js';
import { count } from '../words.js';
import { buildGraph, edgeLabel, type GraphNode } from './graph.js';

const SHAPES = {
  orchestrator: ['([', '])'],
  subagent: ['[', ']'],
  unseen: ['[[', ']]'],
  memory: ['[(', ')]'],
} as const;

export function render(report: Report): string {
  const { nodes, edges, levels } = buildGraph(report);
  const lines = [...levels, undefined].flatMap((level) => {
    const members = nodes.filter((node) => node.level === level).map((node) => `  ${declare(node)}`);
    const heading = level === undefined ? 'memory ["Canonical memory"]' : `level${level} ["Level ${level}"]`;
    return members.length > 0 ? [`subgraph ${heading}`, ...members, 'end'] : [];
  });

  for (const edge of edges) {
    const arrow = edge.to.kind === 'memory' ? '-.->' : '-->';
    lines.push(`${edge.from.id} ${arrow}|"${escape(edgeLabel(edge))}"| ${edge.to.id}`);
  }
  const violations = edges.flatMap(({ findings }, index) => (findings.length > 0 ? index : []));
  if (violations.length > 0) lines.push(`linkStyle ${violations.join(',')} stroke:red,color:red,stroke-width:2px`);

  const { unresolved, errors } = report;
  if (unresolved.length > 0) lines.push(`unresolved>"Not shown: ${count(unresolved.length, 'unresolved site')}"]`);
  if (errors.length > 0) lines.push(`errors>"Not shown: ${count(errors.length, 'file')} that could not be analysed"]`);
  return `flowchart LR\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

function declare({ id, kind, label, detail, place }: GraphNode): string {
  const [open, close] = SHAPES[kind];
  return `${id}${open}"${escape(label)}${place ? `<br>${escape(detail)}` : ''}"${close}`;
}

/** Mermaid reads HTML, Markdown, maths and directives inside a label, so all but harmless marks become entities. */
function escape(text: string): string {
  // "$$" for maths and "fa:fa-" for an icon are found even in entities, so a word joiner breaks them up.
  const plain = oneLine(text).replace(/\$(?=\$)|:(?=fa-)/g, '$&\u2060');
  return plain.replace(/(?!:\d+$)[^\p{L}\p{N} ./,()✖-]/gu, (mark) => `#${mark.codePointAt(0) ?? 0};`);
}
