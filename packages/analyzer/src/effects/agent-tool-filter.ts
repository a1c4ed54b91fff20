// A cheap look at a call's arguments, so that only those that mention the Agent tool are evaluated.
import type { CallGraph } from '../graph/call-graph.js';
import type { Binding, Call, Expr } from '../ir/nodes.js';
import { alternativesOf } from '../ir/queries.js';
import { MAX_VALUE_DEPTH } from '../limits.js';
import { AGENT_TOOL_NAMES, AGENT_TYPE_KEY } from '../models/spawners.js';

const MENTION = new RegExp(`${AGENT_TYPE_KEY}|['"\`](?:${[...AGENT_TOOL_NAMES].join('|')})['"\`]`);

export function agentToolFilter({ files, pointsTo }: CallGraph): (call: Call) => boolean {
  if (!files.some(({ text }) => MENTION.test(text))) return () => false;
  const known = new Map<Binding, boolean>();
  const mentions = (expr: Expr | undefined, depth: number): boolean => {
    if (!expr) return false;
    if (depth > MAX_VALUE_DEPTH) return true;
    const within = (part: Expr | undefined): boolean => mentions(part, depth + 1);
    const declared = pointsTo.modules.declarationOf(expr);
    if (declared && !known.has(declared))
      known.set(declared, false).set(
        declared,
        declared.assignments.some(({ value }) => within(value)),
      );
    if (declared) return known.get(declared) === true;
    switch (expr.kind) {
      case 'literal':
        return AGENT_TOOL_NAMES.has(expr.value);
      case 'object':
        return expr.entries.some(({ key, value }) => key === AGENT_TYPE_KEY || within(value));
      case 'function':
        return expr.into?.kind !== 'call' && expr.exits.some(({ value }) => within(value));
      case 'operation':
        return alternativesOf(expr.operator, expr.operands)?.some(within) ?? false;
      case 'call':
        return within(expr.callee);
      default:
        return expr.kind === 'member' && within(expr.object);
    }
  };
  return ({ args }) => args.some((arg) => mentions(arg, 0));
}
