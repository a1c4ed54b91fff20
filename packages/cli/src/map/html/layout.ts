import stringWidth from 'fast-string-width';
import { edgeLabel, type Graph, type GraphEdge, type GraphNode } from '../graph.js';
import { dagre, type Box, type Point } from './dagre.js';

export const NODE_WIDTH = 190;
export const NODE_HEIGHT = 46;
const LABEL_HEIGHT = 18;
const LETTER_WIDTH = 7;
const HEADING_HEIGHT = 44;

export interface Placed {
  width: number;
  height: number;
  nodes: (Point & { node: GraphNode })[];
  edges: (Point & { edge: GraphEdge; points: Point[] })[];
}

/** Places each level in a column of its own, and memory in the last. Positions are centres. */
export function place({ orchestrator, nodes, edges, levels }: Graph): Placed {
  const column = ({ level }: GraphNode) => (level === undefined ? levels.length : levels.indexOf(level));
  const page: Box = { rankdir: 'LR', nodesep: 18, edgesep: 10, ranksep: 64, marginx: 16, marginy: HEADING_HEIGHT };
  const graph = new dagre.Graph({ multigraph: true }).setGraph(page);

  const boxes = nodes.map((node) => {
    const box: Box = { width: NODE_WIDTH, height: NODE_HEIGHT };
    graph.setNode(node.id, box);
    return { node, box };
  });
  const labels = edges.map((edge) => {
    const size = { width: stringWidth(edgeLabel(edge)) * LETTER_WIDTH, height: LABEL_HEIGHT };
    const box: Box = { ...size, labelpos: 'c', minlen: column(edge.to) - column(edge.from) };
    graph.setEdge(edge.from.id, edge.to.id, box, edge.id);
    return { edge, box };
  });

  // A subagent that nothing is seen to start still belongs in its level's column.
  const started = new Set(edges.map(({ to }) => to));
  for (const node of nodes) {
    if (column(node) > 0 && !started.has(node)) graph.setEdge(orchestrator.id, node.id, { minlen: column(node) });
  }

  dagre.layout(graph);
  return {
    width: page.width ?? 0,
    height: page.height ?? 0,
    nodes: boxes.map(({ node, box: { x = 0, y = 0 } }) => ({ node, x, y })),
    edges: labels.map(({ edge, box: { x = 0, y = 0, points = [] } }) => {
      const [from, to] = [side(graph.node(edge.from.id), 1), side(graph.node(edge.to.id), -1)];
      return { edge, x, y, points: [from, ...points.slice(1, -1), to] };
    }),
  };
}

/** An arrow leaves a box on the right and enters on the left, where dagre would aim at its centre. */
function side({ x = 0, y = 0 }: Box, direction: 1 | -1): Point {
  return { x: x + (direction * NODE_WIDTH) / 2, y };
}
