import type { Policy } from '@subagent-doctrine/policy';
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

/** The model still learns the rule when the event cannot be published. */
export function refusal({ host, policy }: Situation, caller: Caller, facts: EventFacts, reason: string): Refusal {
  try {
    host.publish(policy, caller, facts);
    return new Refusal(reason);
  } catch (error) {
    return new Refusal(`${reason} This refusal could not be logged: ${(error as Error).message}`);
  }
}

export function isSubagent({ call, session }: Situation): boolean {
  return call.agentId !== undefined || session.id !== null;
}
