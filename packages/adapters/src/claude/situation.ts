import type { Policy } from '@subagent-doctrine/policy';
import type { DoctrineViolation } from '@subagent-doctrine/runtime-asserts';
import type { EventFacts } from '@subagent-doctrine/runtime-asserts/internal';
import type { Caller } from './caller.js';
import type { Host } from './host.js';
import type { HookCall } from './input.js';

/** One hook call and what is known around it. */
export interface Situation {
  call: HookCall;
  host: Host;
  policy: Policy;
  /** Set when the config is broken. `policy` then holds the defaults, and nothing that depends on it is allowed. */
  configError?: Error;
  session: Caller;
}

export interface Verdict {
  updatedInput?: Record<string, unknown>;
  additionalContext?: string;
  /** For the user, when something could not be checked. */
  warning?: string;
}

/** The doctrine says no. Any other error means that it could not be checked, which is a no as well. */
export class Refusal extends Error {}

export interface Violation {
  code: DoctrineViolation['code'];
  /** All that the model is told. */
  reason: string;
  /** What is published when it is refused. */
  facts?: EventFacts;
  path?: string;
}

/** Throws the refusal. Under `enforce: false` it only reports, and the call goes on. */
export function refuse({ host, policy }: Situation, caller: Caller, { code, reason, facts, path }: Violation): void {
  if (!policy.config.enforce) {
    host.publish(policy, caller, { type: 'violation.tolerated', code, ...(path !== undefined && { path }) });
    return;
  }
  if (facts) host.publish(policy, caller, facts);
  throw new Refusal(reason);
}

export function isSubagent({ call, session }: Situation): boolean {
  return call.agentId !== undefined || session.id !== null;
}
