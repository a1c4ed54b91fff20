import { getEnvironmentData } from 'node:worker_threads';
import { lazy, type Policy } from '@subagent-doctrine/policy';

export const HANDOFF_VARIABLE = 'SUBAGENT_DOCTRINE_HANDOFF';

/** What a process or a worker inherits besides its level. The Python module reads and writes it too. */
export interface Handoff {
  policy: Policy;
  run?: string;
  /** The folder in which the processes under one orchestrator meet. */
  exchange: string;
  /** Where it reports. Python reads no journal, so its leaves report to the one that it was given. */
  journal: string;
  /** What a Node process loads its guard from. */
  register: string;
  /** The mark by which a watchdog finds it. */
  tie?: string;
  /** Whether an agent CLI that it starts is the subagent's engine. */
  mayStartEngine?: boolean;
  id: string;
  parentId: string | null;
  depth: number;
}

const inherited = lazy(() => {
  // A worker that shares its parent's environment cannot have a variable of its own.
  const text = (getEnvironmentData(HANDOFF_VARIABLE) as string | undefined) ?? process.env[HANDOFF_VARIABLE];
  const handoff = parseHandoff(text);
  if (text && !handoff) throw new Error(`${HANDOFF_VARIABLE} is damaged. Pass it on to child processes unchanged.`);
  return { handoff };
});

export function inheritedHandoff(): Handoff | undefined {
  return inherited().handoff;
}

export function parseHandoff(text: string | undefined): Handoff | undefined {
  if (!text) return undefined;
  try {
    const handoff = JSON.parse(text) as Partial<Handoff>;
    return handoff.policy && typeof handoff.depth === 'number' ? (handoff as Handoff) : undefined;
  } catch {
    return undefined;
  }
}
