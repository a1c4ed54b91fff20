// dagre's own declarations do not resolve under `module: nodenext`, so this types the part that is used.
import * as untyped from '@dagrejs/dagre';

export interface Point {
  x: number;
  y: number;
}

/** Options for the page, a node or an edge. `layout` adds the size, position or route to the same object. */
export interface Box extends Partial<Point>, Record<string, unknown> {
  width?: number;
  height?: number;
  points?: Point[];
}

interface Graph {
  setGraph(page: Box): this;
  setNode(id: string, box: Box): this;
  setEdge(from: string, to: string, box: Box, id?: string): this;
  node(id: string): Box;
}

export const dagre = untyped as unknown as {
  Graph: new (options: { multigraph: boolean }) => Graph;
  layout(graph: Graph): void;
};
