import type { Config } from '@subagent-doctrine/policy';
import type { Expr, Span, SourceFile } from '../ir/nodes.js';
import type { CallGraph } from '../graph/call-graph.js';
import type { Evaluator } from '../values/evaluator.js';
import type { ConfiguredSymbol } from '../graph/symbols.js';
import type { MemoryPaths } from './canonical.js';
import type { DepthKey } from './depth-key.js';

export type Located = Span & { file: SourceFile };

/** What one analysis works with. */
export interface Context {
  config: Config;
  ev: Evaluator;
  graph: CallGraph;
  depthKey: DepthKey;
  memory: MemoryPaths;
  guards: ConfiguredSymbol[];
  /** Task texts that were too costly to read in full. */
  costlyTexts: Set<Expr>;
  isOrchestrator(file: SourceFile): boolean;
  /** Records a place where the analysis cannot tell. */
  cannotTell(at: Located, reason: string): void;
}

export function contains(outer: Located, inner: Located): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

/** Source text as a name for a message: on one line, and short. */
export function excerpt({ file, start, end }: Located): string {
  const text = file.text.slice(start, Math.min(end, start + 200)).replace(/\s+/g, ' ');
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
