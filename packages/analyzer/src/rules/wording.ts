// Words that several rules share.
import type { Config } from '@subagent-doctrine/policy';
import type { SpawnSite } from '../effects/spawn.js';

export function childName({ definition, route, name }: SpawnSite): string {
  if (!definition) return 'This child agent';
  return route === 'agent-file' ? `The agent "${name}"` : `The child agent "${name}"`;
}

export function adviceForAgentFile({ key, orchestrator }: Config['depth']): string {
  return `Put the line "${key}: ${orchestrator + 1}" in its prompt, below the front matter.`;
}
