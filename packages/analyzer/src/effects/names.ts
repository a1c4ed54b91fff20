// Whether an argument is a spawn's options or its task. Its name has a say only where no caller shows its value.
import type { Expr } from '../ir/nodes.js';
import { nameOf } from '../ir/queries.js';
import type { Value } from '../values/values.js';
import { mayFill, type Context } from './context.js';

const TEXT_NAME = /(?:task|prompt|text|message|instructions?|goal|query|question|description|topic|name|role)$/i;
export const OPTIONS_NAME = /(?:options|opts|contract|config|params|spec|job|request)$/i;
/** It neither is the task nor holds the depth. */
export const PLUMBING_NAME =
  /(?:[sS]ignal|[cC]allback|[cC]wd|Dir|Id|[mM]odel|[tT]imeout(?:Ms)?)$|^(?:id|cb|done|on[A-Z].*)$/;

export const isTypedText = (expr: Expr): boolean => expr.kind === 'ref' && expr.binding.type?.kind === 'string';

/** Whether some caller passes an object for a parameter among the values. */
export function isGivenObject(context: Context, values: Value[]): boolean {
  const holes = values.filter((value) => value.kind === 'open');
  return mayFill(context, holes, 'object', () => (value) => value.kind === 'object' || []);
}

/** Whether its type or its name says that an expression is a string. */
export function isTaskText(expr: Expr): boolean {
  if (expr.kind === 'ref' && expr.binding.type && expr.binding.type.kind !== 'scalar') return isTypedText(expr);
  return TEXT_NAME.test(nameOf(expr));
}
