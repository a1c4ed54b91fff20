// Who may spawn, and the claim that each spawn makes.
import { holdsCredential } from './credentials.js';
import { emit } from './events.js';
import { announcedTotal, fixTotal, hasLeaf, takeLeaf } from './leaves.js';
import { createChildScope, isOrchestrator, policy, type Scope } from './scope.js';
import type { FanOutPlan } from './types.js';
import { DoctrineViolation } from './violation.js';

/** Most claims never become a process (Cowork, the Agent tool), so the oldest are forgotten. */
const MAX_OPEN_CLAIMS = 256;

/** Why the scope may not spawn now. With `takeLeaf` as `leaf`, an answer of undefined has used one up. */
export function refusalOf(scope: Scope, leaf = hasLeaf): DoctrineViolation | undefined {
  const barred = levelRefusal(scope);
  const { limit, maxLeaves } = policy().config.depth;
  if (barred || scope.depth < limit) return barred;

  const total = announcedTotal(scope);
  if (total === undefined) {
    const exception = maxLeaves > 0 ? `, or announce a fan-out first and start at most ${maxLeaves} leaves` : '';
    return new DoctrineViolation(
      'DEPTH_LIMIT',
      `Level ${scope.depth} may not spawn. Return the extra work to the orchestrator${exception}.`,
    );
  }
  if (leaf(scope, total)) return undefined;
  return new DoctrineViolation(
    'FAN_OUT_LIMIT',
    `This subagent has started all ${total} of its announced leaves. Return the extra work to the orchestrator.`,
  );
}

export function refuse(scope: Scope, violation: DoctrineViolation | undefined): void {
  if (!violation) return;
  emit(scope, { type: 'spawn.refused', code: violation.code });
  throw violation;
}

/** Claims one spawn, or throws. */
export function claim(parent: Scope): Scope {
  refuse(parent, refusalOf(parent, takeLeaf));
  const child = createChildScope(parent);
  emit(child, { type: 'subagent.spawned' });
  return child;
}

/** Claims a spawn that the caller will start by itself. */
export function claimForLater(parent: Scope): Scope {
  const child = claim(parent);
  const claims = (parent.claims ??= new Map<string | null, Scope>()).set(child.id, child);
  if (claims.size > MAX_OPEN_CLAIMS) useClaim(parent);
  return child;
}

/** Uses up the open claim with this id, or the oldest one when no id is given. */
export function useClaim(parent: Scope, id?: string): Scope | undefined {
  const child = id === undefined ? parent.claims?.values().next().value : parent.claims?.get(id);
  if (child) parent.claims?.delete(child.id);
  return child;
}

export function announce(scope: Scope, plan: Partial<FanOutPlan> | undefined): void {
  const { limit, maxLeaves } = policy().config.depth;
  const { intent, leaves = maxLeaves } = plan ?? {};
  const badPlan = (message: string) => new DoctrineViolation('FAN_OUT_LIMIT', message);
  const barred = levelRefusal(scope);
  if (barred) throw barred;
  if (typeof intent !== 'string' || intent.trim() === '') throw badPlan('A fan-out needs an intent that says why.');
  if (maxLeaves === 0) throw badPlan('No fan-out is allowed: "depth.maxLeaves" is 0.');
  if (!Number.isInteger(leaves) || leaves < 1 || leaves > maxLeaves) {
    throw badPlan(`A fan-out has from 1 to ${maxLeaves} leaves, not ${leaves}.`);
  }
  if (scope.depth === limit && !fixTotal(scope, leaves)) return;
  const told = holdsCredential(intent) ? '(withheld: it holds a credential)' : intent;
  emit(scope, { type: 'fanout.announced', intent: told, leaves });
}

/** What no announcement can change. */
function levelRefusal(scope: Scope): DoctrineViolation | undefined {
  const { env, limit, orchestrator } = policy().config.depth;
  if (scope.badDepth !== undefined) {
    const problem = `${env} must be a whole number, ${orchestrator} or more, not ${JSON.stringify(scope.badDepth)}`;
    return new DoctrineViolation('BAD_DEPTH', `${problem}. Unset it to run as the orchestrator.`);
  }
  if (scope.depth > limit) {
    return new DoctrineViolation('DEPTH_LIMIT', `Level ${scope.depth} is a leaf, and a leaf never spawns.`);
  }
  if (isOrchestrator(scope) && limit === orchestrator) {
    return new DoctrineViolation('DEPTH_LIMIT', `No spawn is allowed: "depth.limit" is the orchestrator's own level.`);
  }
  return undefined;
}
