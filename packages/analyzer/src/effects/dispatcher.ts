// The dispatcher runs at its child's level, so the agent that it launches with no new depth is that child itself.
import path from 'node:path';
import { HERMES_SCRIPT } from '@subagent-doctrine/policy';
import type { Activation } from '../graph/tokens.js';
import type { SourceFile } from '../ir/nodes.js';
import { Uses, type Evaluator } from '../values/evaluator.js';
import { knownIn } from '../values/operators.js';
import type { Context } from './context.js';
import type { Payload } from './payload.js';

export const isDispatcher = ({ name }: SourceFile): boolean => path.basename(name) === HERMES_SCRIPT;

/** Whether some code is in the dispatcher, or is called by nothing else. */
export function isDispatchers(ev: Evaluator, start: Activation): boolean {
  const reached = new Set([start]);
  for (const activation of reached) {
    if (isDispatcher(activation.fn.file)) continue;
    const callers = ev.frames.callersOf(activation);
    if (callers.length === 0) return false;
    for (const { from } of callers) reached.add(from);
  }
  return [...reached].some(({ fn }) => isDispatcher(fn.file));
}

/** Whether a launch gives no depth, or only tells the agent the level that it is at already. */
export function carriesOnlyOwnLevel({ ev, config }: Context, { carriers }: Payload): boolean {
  const level = config.depth.orchestrator + 1;
  return carriers.every(({ slot }) => {
    const { values = [], uses = 0 } = slot
      ? ev.assuming({ level, keyIsLevel: true }).measure(slot.expr, slot.frame)
      : {};
    return (uses & Uses.level) !== 0 && knownIn(values)?.every((value) => Number(value) === level) === true;
  });
}
