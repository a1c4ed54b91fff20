import path from 'node:path';
import type { Situation } from './situation.js';

/** Where the caller's leaves are counted: each plugin call is a process of its own, and a session can be resumed. */
export function leafFolder({ call, host, policy }: Situation): string {
  const owner = encodeURIComponent(`${host.name}-${call.sessionId ?? ''}-${call.agentId ?? 'session'}`);
  return path.join(policy.tempRoot, 'leaves', owner);
}
