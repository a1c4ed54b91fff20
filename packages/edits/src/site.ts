import type { Finding, Place, Repair, Spawn } from '@subagent-doctrine/analyzer';

/** One edit to make. */
export interface Site {
  repair: Repair;
  /** The call or the value that `repair` speaks of. */
  at: Place;
  /** The innermost spawn around it, where the caller knows that. */
  spawn?: Place & Pick<Spawn, 'name' | 'declared'> & Partial<Spawn>;
  /** The call is to a project function that hands its parameters on. */
  isWrapperCall?: boolean;
  /** no-context-leak already reports this call, so its child is not one that is kept from the environment. */
  leaks?: boolean;
  /** The edit takes credentials away, where otherwise it would add the depth. */
  stripsCredentials?: boolean;
  /** What the callee's types allow, where a type checker was asked. */
  typing?: Typing;
}

export interface Typing {
  /** The spelling of the depth key that the options type already has. */
  key?: string;
  /** The parameter takes only strings: as the depth, or as the values of an environment. */
  takesStrings?: boolean;
  /** The options type lacks the key and cannot be given it. */
  isClosed?: boolean;
  /** Why no edit would compile. */
  obstacle?: string;
}

export function siteOf(finding: Finding): Site {
  const { repair = { kind: 'manual', reason: 'There is no edit for it.' }, repairAt, chain, rule } = finding;
  return {
    repair,
    at: repairAt ?? finding,
    isWrapperCall: chain.length > 0 && repairAt === undefined,
    stripsCredentials: rule === 'no-context-leak',
  };
}

/** The part of a repair that says where the depth goes. */
export const carrierOf = (repair: Repair): Repair => ('carrier' in repair && repair.carrier) || repair;
