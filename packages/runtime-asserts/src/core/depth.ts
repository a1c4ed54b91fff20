// Who may spawn, and the claim that each spawn makes.
import { emit, enforce } from './events.js';
import { withoutSecret } from './leaks.js';
import { announcedTotal, fixTotal, leavesOf } from './leaves.js';
import { spawnCount } from './limits.js';
import { createChildScope, isOrchestrator, policy, type Scope } from './scope.js';
import type { FanOutPlan, Route } from './types.js';
import { DoctrineViolation } from './violation.js';

/** Most claims never become a process (Cowork, the Agent tool), so the oldest are forgotten. */
const MAX_OPEN_CLAIMS = 256;

/** Whether a count is only looked at, or a spawn is added to it. */
type Use = 'has' | 'take';

/** Why the scope may not spawn now. */
export function refusalOf(scope: Scope, use: Use = 'has'): DoctrineViolation | undefined {
  return levelRefusal(scope) ?? leafRefusal(scope, use) ?? totalRefusal(use);
}

export function refuse(scope: Scope, violation: DoctrineViolation | undefined): void {
  if (!violation) return;
  if (policy().config.enforce) emit(scope, { type: 'spawn.refused', code: violation.code });
  enforce(scope, violation);
}

/** Counts one spawn and returns its scope, or throws. */
export function admit(parent: Scope): Scope {
  // Looking comes first, so that a spawn which one count refuses is not added to the other.
  refuse(parent, refusalOf(parent) ?? refusalOf(parent, 'take'));
  return createChildScope(parent);
}

/** Admits a spawn that starts at once. */
export function claim(parent: Scope, route: Route): Scope {
  const child = admit(parent);
  emit(child, { type: 'subagent.spawned', route });
  return child;
}

/** Claims a spawn that the caller will start by itself. */
export function claimForLater(parent: Scope, route: Route): Scope {
  const child = claim(parent, route);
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
  const { intent = '', leaves = maxLeaves } = plan ?? {};
  const violation = levelRefusal(scope) ?? planRefusal(intent, leaves);
  if (violation) enforce(scope, violation);
  else if (scope.depth !== limit || fixTotal(scope, leaves)) {
    emit(scope, { type: 'fanout.announced', intent: withoutSecret(intent), leaves });
  }
}

function planRefusal(intent: unknown, leaves: number): DoctrineViolation | undefined {
  const { maxLeaves } = policy().config.depth;
  const badPlan = (message: string) => new DoctrineViolation('FAN_OUT_LIMIT', message);
  if (typeof intent !== 'string' || intent.trim() === '') return badPlan('A fan-out needs an intent that says why.');
  if (maxLeaves === 0) return badPlan('No fan-out is allowed: "depth.maxLeaves" is 0.');
  if (Number.isInteger(leaves) && leaves >= 1 && leaves <= maxLeaves) return undefined;
  return badPlan(`A fan-out has from 1 to ${maxLeaves} leaves, not ${leaves}.`);
}

function leafRefusal(scope: Scope, use: Use): DoctrineViolation | undefined {
  const { limit, maxLeaves } = policy().config.depth;
  if (scope.depth < limit) return undefined;
  const total = announcedTotal(scope);
  if (total === undefined) {
    const exception = maxLeaves > 0 ? `, or announce a fan-out first and start at most ${maxLeaves} leaves` : '';
    return new DoctrineViolation(
      'DEPTH_LIMIT',
      `Level ${scope.depth} may not spawn. Return the extra work to the orchestrator${exception}.`,
    );
  }
  if (leavesOf(scope)[use](total)) return undefined;
  return new DoctrineViolation(
    'FAN_OUT_LIMIT',
    `This subagent has started all ${total} of its announced leaves. Return the extra work to the orchestrator.`,
  );
}

function totalRefusal(use: Use): DoctrineViolation | undefined {
  const { total } = policy().config.limits;
  if (total === undefined || spawnCount()[use](total)) return undefined;
  return new DoctrineViolation(
    'SPAWN_LIMIT',
    `This run has started all ${total} subagents that "limits.total" allows.`,
  );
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
