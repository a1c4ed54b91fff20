// A cheap look at a call's arguments, so that only those that mention the Agent tool are evaluated.
import type { Modules } from '../graph/modules.js';
import type { Binding, Expr, SourceFile } from '../ir/nodes.js';
import { alternativesOf } from '../ir/queries.js';
import { MAX_VALUE_DEPTH } from '../limits.js';
import { cached } from '../maps.js';
import { AGENT_TOOL_NAMES, AGENT_TYPE_KEY } from '../models/spawners.js';

const MENTION = new RegExp(`${AGENT_TYPE_KEY}|['"\`](?:${[...AGENT_TOOL_NAMES].join('|')})['"\`]`);

const mentioning = new WeakMap<SourceFile, boolean>();

export function agentToolFilter(modules: Modules): (arg: Expr) => boolean {
  const files = [...modules.codebase.files.values()];
  if (!files.some((file) => cached(mentioning, file, () => MENTION.test(file.text)))) return () => false;
  const known = new Map<Binding, boolean>();
  const mentions = (expr: Expr | undefined, depth: number): boolean => {
    if (!expr) return false;
    if (depth > MAX_VALUE_DEPTH) return true;
    const within = (part: Expr | undefined): boolean => mentions(part, depth + 1);
    const declared = modules.declarationOf(expr);
    // A parameter is given nothing here.
    if (declared?.assignments.length === 1 && declared.assignments[0]?.value.kind === 'param') return false;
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
  return (arg) => mentions(arg, 0);
}
