import type { Spawn } from '@subagent-doctrine/analyzer';
import { DEFAULTS } from '@subagent-doctrine/policy';
import type { Clues } from './clues.js';
import { folded } from './names.js';
import { hasStandardOrchestrator } from './roles.js';
import { byFrequency, type Proposal, type Trial } from './trial.js';

export interface DepthProposals {
  key?: Proposal;
  env?: Proposal;
  orchestrator?: Proposal<number>;
}

/** The project's own names for a level, where they are not the doctrine's. */
export function proposeDepth({ depthKeys, depthVariables, depthFallbacks }: Clues): DepthProposals {
  const key = commonest(depthKeys, DEFAULTS.depth.key, 'set in objects');
  const env = commonest(depthVariables, DEFAULTS.depth.env, 'used as an environment variable');
  const names = [key?.value ?? DEFAULTS.depth.key, env?.value ?? DEFAULTS.depth.env].map(folded);
  const [fallback] = byFrequency(
    depthFallbacks.filter(({ name }) => names.includes(folded(name))).map(({ value }) => value),
  );
  return {
    key,
    env,
    orchestrator: fallback === 0 ? { value: 0, evidence: 'an absent depth is read as 0' } : undefined,
  };
}

/** The severity of the two depth rules. They would report every spawn of a project that counts no levels. */
export function proposeDepthRules(spawns: Spawn[], trial: Trial): Proposal | undefined {
  const sites = spawns.filter(({ site }) => site);
  const counts = sites.some(({ depth, bound }) => depth === 'carried' || bound === 'level');
  if (sites.length === 0 || counts || hasStandardOrchestrator(trial)) return undefined;
  const bounded = sites.filter(({ bound }) => bound === 'role' || bound === 'tools');
  if (bounded.length === 0) return { value: 'off', evidence: 'no spawn carries a level', unsure: true };
  return { value: 'off', evidence: `a role or a tool list bounds the child at ${trial.cite(bounded)}` };
}

function commonest(sightings: string[], standard: string, evidence: string): Proposal | undefined {
  if (sightings.some((name) => folded(name) === folded(standard))) return undefined;
  const [value, ...others] = byFrequency(sightings);
  if (value === undefined) return undefined;
  return { value, evidence: others.length > 0 ? `${evidence}; also seen: ${others.slice(0, 3).join(', ')}` : evidence };
}
