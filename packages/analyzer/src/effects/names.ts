// What an argument's name says about it, when its value cannot be seen.
import type { Expr } from '../ir/nodes.js';

const TEXT_NAME = /(?:task|prompt|text|message|instructions?|goal|query|question|description|topic|name|role)$/i;
export const OPTIONS_NAME = /(?:options|opts|contract|config|params|spec|job|request)$/i;
/** It neither is the task nor holds the depth. */
export const PLUMBING_NAME =
  /(?:[sS]ignal|[cC]allback|[cC]wd|Dir|Id|[mM]odel|[tT]imeout(?:Ms)?)$|^(?:id|cb|done|on[A-Z].*)$/;

export function nameOf(expr: Expr): string {
  return expr.kind === 'ref' ? expr.binding.name : expr.kind === 'member' ? expr.name : '';
}

/** Whether its type or its name says that an expression is a string. */
export function isTaskText(expr: Expr): boolean {
  if (expr.kind === 'ref' && expr.binding.type) return expr.binding.type.kind === 'literal';
  return TEXT_NAME.test(nameOf(expr));
}
