import type { Config } from '@subagent-doctrine/policy';
import type { Expr, Span, Summary } from '../extract/summary.js';
import type { CallGraph } from '../link/call-graph.js';
import type { Evaluator } from '../link/evaluator.js';
import type { ConfiguredSymbol } from '../link/symbols.js';
import type { MemoryPaths } from './canonical.js';
import type { DepthKey } from './depth-key.js';

export type Located = Span & { file: Summary };

/** What one analysis works with. */
export interface Inquiry {
  config: Config;
  ev: Evaluator;
  graph: CallGraph;
  depthKey: DepthKey;
  memory: MemoryPaths;
  guards: ConfiguredSymbol[];
  /** Task texts that were too costly to read in full. */
  costlyTexts: Set<Expr>;
  isOrchestrator(file: Summary): boolean;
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
