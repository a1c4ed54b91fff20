import { edgeLabel, type Graph, type GraphNode } from '../graph.js';
import type { Point } from './dagre.js';
import { NODE_HEIGHT, NODE_WIDTH, place, type Placed } from './layout.js';
import { markup, type Markup } from './markup.js';

const LABEL_LETTERS = 20;
const DETAIL_LETTERS = 30;

export function diagram(graph: Graph): Markup {
  const { width, height, nodes, edges } = place(graph);
  const columns = new Map(nodes.map(({ node, x }) => [node.level, x]));
  const headings = [...columns].map(
    ([level, x]) => markup`
      <rect class="column" x="${x - NODE_WIDTH / 2 - 10}" width="${NODE_WIDTH + 20}" height="${height}" rx="10"/>
      <text class="heading" x="${x}" y="24">${level === undefined ? 'Canonical memory' : `Level ${level}`}</text>`,
  );
  const arrows = ['sound', 'violation'].map(
    (kind) => markup`
      <marker id="${kind}" viewBox="0 0 8 8" refX="7" refY="4" markerUnits="userSpaceOnUse" markerWidth="9"
        markerHeight="9" orient="auto"><path d="M0 0 8 4 0 8z"/></marker>`,
  );

  return markup`
    <svg viewBox="0 0 ${width} ${height}" width="${width}" aria-label="Who spawns whom, and who writes memory">
      <defs>${arrows}</defs>${headings}${edges.map(drawEdge)}${nodes.map(drawNode)}
    </svg>`;
}

function drawEdge({ edge, x, y, points }: Placed['edges'][number]): Markup {
  const kind = edge.findings.length > 0 ? 'violation' : 'sound';
  const path = curve(points);
  return markup`
    <g class="edge ${kind} ${edge.to.kind === 'memory' ? 'write' : 'spawn'}" data-show="${edge.id}" role="button"
      tabindex="0" aria-label="${edge.from.label} to ${edge.to.label}: ${edgeLabel(edge)}">
      <path class="target" d="${path}"/><path class="line" d="${path}" marker-end="url(#${kind})"/>
      <text x="${x}" y="${y - 5}">${edgeLabel(edge)}</text>
    </g>`;
}

function drawNode({ node, x, y }: Point & { node: GraphNode }): Markup {
  return markup`
    <g class="node ${node.kind}" transform="translate(${x} ${y})" data-show="${node.id}" role="button" tabindex="0">
      <title>${node.label} (${node.detail})</title>
      <rect x="${-NODE_WIDTH / 2}" y="${-NODE_HEIGHT / 2}" width="${NODE_WIDTH}" height="${NODE_HEIGHT}" rx="7"/>
      <text class="label" y="-3">${tail(node.label, LABEL_LETTERS)}</text>
      <text class="detail" y="14">${tail(node.detail, DETAIL_LETTERS)}</text>
    </g>`;
}

/** Passes through every point, and is level at each. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    const middle = ((from?.x ?? x) + x) / 2;
    return from ? `C${middle} ${from.y} ${middle} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return steps.join('');
}

/** The end of a path or a dotted name says the most. */
function tail(text: string, letters: number): string {
  const all = Array.from(text);
  return all.length > letters ? `…${all.slice(1 - letters).join('')}` : text;
}
