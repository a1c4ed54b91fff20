// How a caller's arguments relate to the spawn or the write that they end up in.
import { step } from '../agents/routes.js';
import type { Reading, Summary } from '../effects/summaries.js';
import type { Call, Expr } from '../ir/nodes.js';
import { calleeName, functionName } from '../ir/queries.js';
import type { ChainStep } from '../report.js';
import type { Open } from '../values/values.js';

/** Where a caller writes what stands behind an open parameter. */
export function suppliedBy<R extends Reading>(node: Summary<R>, open: Open[]): Expr | undefined {
  const { edge } = node;
  const supplied = open.filter(({ fn }) => fn === edge?.to.fn && edge.site === node.call);
  return supplied
    .map(({ index, path }) => {
      let expr = edge?.args?.[index];
      for (const key of path)
        expr = (expr?.kind === 'object' && expr.entries.findLast((entry) => entry.key === key)?.value) || expr;
      return expr;
    })
    .find(Boolean);
}

/** From a wrapper's caller down to the call that it wraps. */
export function wrapperChain<R extends Reading>(node: Summary<R>, primitive: Call): ChainStep[] {
  const edges = node.stack.filter(({ kind }) => kind === 'call').reverse();
  if (edges.length === 0) return [];
  const steps = edges.map(({ site, to }) => step(site, functionName(to.fn)));
  return [step(node.call, functionName(node.call.fn)), ...steps, step(primitive, calleeName(primitive) || 'a call')];
}
