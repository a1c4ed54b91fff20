import type { Config, MemoryWriter } from '@subagent-doctrine/policy';
import type { CallGraph } from '../graph/call-graph.js';
import type { ConfiguredSymbol } from '../graph/symbols.js';
import type { Activation, Allocation, Edge, Invocation } from '../graph/tokens.js';
import type { Call, Fn, Located, SourceFile } from '../ir/nodes.js';
import { cached } from '../maps.js';
import type { Open } from '../values/values.js';
import type { Evaluator } from '../values/evaluator.js';
import type { Frame } from '../values/frames.js';
import type { Plugins } from './plugins.js';
import type { ToolIndex } from './tool-index.js';
import type { Tools } from './tools.js';
import type { MemoryPaths } from './canonical.js';
import type { DepthKey } from './depth-key.js';
import { Suppliers, type Test } from './suppliers.js';
import type { Writes } from './writes.js';
import type { Spawner } from './recognise.js';

type ToolReader = (ev: Evaluator, frame: Frame) => Tools;

/** What one reading of the call graph works with. */
export interface Context {
  config: Config;
  ev: Evaluator;
  graph: CallGraph;
  depthKey: DepthKey;
  memory: MemoryPaths;
  guards: ConfiguredSymbol[];
  spawners: Spawner[];
  notSpawners: Spawner[];
  writers: (MemoryWriter & Spawner)[];
  /** The functions that tags and the config declare as entry points. */
  entries: Fn[];
  tools: ToolIndex;
  plugins: Plugins;
  /** By the question that they answer. */
  suppliers: Map<string, Suppliers>;
  mayUseAgentTool(call: Call): boolean;
  /** The functions that lead to a site, those whose callers must all be seen, and the objects whose stores must. */
  wanted: { hot: Set<Fn>; active: Set<Fn>; objects: Set<Allocation> };
  /** The writes that an earlier reading found to lead to no memory. A finer graph cannot change that. */
  elsewhere: Map<Call, Writes['unknown']>;
  /** The ways to run code that no call shows, such as starting a script. */
  launches: Edge[];
  /** For an edge from a run to a tool's handler, the tools that the run has under other assumptions. */
  launchedTools: Map<Edge, ToolReader>;
  isOrchestrator(file: SourceFile): boolean;
  /** Records a place where the analysis cannot tell. */
  cannotTell(at: Located, reason: string): void;
}

/** Whether a caller may fill one of the holes with what `test` looks for. All who ask one question share the answers. */
export function mayFill({ ev, suppliers }: Context, holes: Open[], question: string, test: () => Test): boolean {
  return holes.some((hole) =>
    cached(suppliers, question, () => new Suppliers(ev.assuming({ isQuick: true }), test())).mayFill(hole),
  );
}

/** Records that a call runs some code as a part of its caller. */
export function launch(
  { graph, launches, launchedTools, wanted }: Context,
  { call, activation }: Pick<Invocation, 'call' | 'activation'>,
  to: Activation,
  tools?: ToolReader,
): void {
  const [args, link] = [undefined, undefined];
  const edge: Edge = { site: call, from: activation, to, kind: 'callback', args, link, isStale: false };
  launches.push(edge);
  if (tools) launchedTools.set(edge, tools);
  if (graph.hot.has(to.fn)) wanted.hot.add(activation.fn);
}
