export { LAUNCHERS } from '@subagent-doctrine/policy';
export { AGENT_CLIS, type AgentCli } from './agent-clis.js';
export { descendants, DISK, entriesOf, isFolder, statOf, type Disk } from './disk.js';
export { effectsOf } from './effects.js';
export { agentCliIn, namesSpawner, spawnOf, type Spawn } from './spawns.js';
export { locate, UNKNOWN } from './state.js';
export type { Command, Effects, Gap, Options, Span, Write } from './state.js';
