// A subagent's engine is the agent CLI that does its work. It runs at the subagent's level, and is no spawn.
import type { Spawn } from '@subagent-doctrine/shell';
import { inheritedHandoff } from '../core/handoff.js';
import { isOrchestrator, policy, processFrame, type Scope } from '../core/scope.js';
import type { CommandLine } from './spawns.js';

/** A background job, or `xargs -P`. */
const IN_PARALLEL = /(?<![&<>])&(?![&>])|\s-P\s*\d/;

const running = new WeakSet<Scope>();

export function mayStartEngine(scope: Scope): boolean {
  if (isOrchestrator(scope) || running.has(scope)) return false;
  const inherited = scope === processFrame().scope ? inheritedHandoff()?.mayStartEngine : undefined;
  return inherited ?? scope.depth <= policy().config.depth.limit;
}

/** Whether a line starts nothing but agent CLIs, one at a time. */
export function isEngine(spawns: Spawn[], { words }: CommandLine): boolean {
  const isOneAtATime = spawns.length === 1 || (spawns.length > 1 && !IN_PARALLEL.test(words.join(' ')));
  return isOneAtATime && spawns.every(({ route }) => route === 'agent-cli');
}

/** Returns what to call when the engine has ended. */
export function startEngine(scope: Scope): () => void {
  running.add(scope);
  return () => running.delete(scope);
}
