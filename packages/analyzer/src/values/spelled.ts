// A cheap look at a test. Few are decided by what a caller passes, and evaluating the others costs more than all else.
import type { Expr } from '../ir/nodes.js';
import { MAX_QUICK_STEPS } from '../limits.js';
import type { Frame } from './frames.js';

/** Whether an expression leads to something that the source spells out, by variables, arguments and properties alone. */
export function isSpelledOut(expr: Expr, frame: Frame | undefined, steps = MAX_QUICK_STEPS): boolean {
  if (steps < 1) return false;
  switch (expr.kind) {
    case 'literal':
    case 'array':
    case 'object':
      return true;
    case 'member':
      return expr.name !== 'length' && isSpelledOut(expr.object, frame, steps - 1);
    case 'call':
      return expr.callee.kind === 'member' && isSpelledOut(expr.callee.object, frame, steps - 1);
    case 'ref': {
      const { assignments } = expr.binding;
      return assignments.length === 1 && isSpelledOut(assignments[0]?.value ?? expr, frame, steps - 1);
    }
    case 'param': {
      while (frame && frame.activation.fn !== expr.fn) frame = frame.caller;
      const slot = frame?.args?.[expr.index];
      return slot ? isSpelledOut(slot.expr, slot.frame, steps - 1) : frame?.args !== undefined;
    }
    case 'operation': {
      const { operator, operands } = expr;
      const isSpelled = (operand: Expr): boolean => isSpelledOut(operand, frame, steps / operands.length - 1);
      if (operator === '&&' || operator === '||') return operands.some(isSpelled);
      return operator !== 'typeof' && operands.every(isSpelled);
    }
    default:
      return false;
  }
}
