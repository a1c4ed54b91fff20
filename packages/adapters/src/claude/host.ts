import path from 'node:path';
import { CONFIG_VARIABLE, findPolicy, readPolicy, type Policy } from '@subagent-doctrine/policy';
import type { EventFacts } from '@subagent-doctrine/runtime-asserts/internal';

/** Whom an event is about. */
export interface Subject {
  id: string | null;
  parentId: string | null;
  depth: number;
  name?: string;
}

/** All that differs between the SDK adapter and the plugin. */
export interface Host {
  /** Keeps the two leaf counts apart, for a session that has both. */
  name: 'sdk' | 'plugin';
  root: string;
  /** The environment of Claude Code and its shell. */
  env: NodeJS.ProcessEnv;
  /** How far below the orchestrator the code is that started the session. */
  levelsDown: number;
  plugins: string[];
  /** The SDK's `settings` option: the settings, or a file that holds them. */
  settings?: string | { autoMemoryDirectory?: string };
  /** Whether the shell needs no permission, so that adding to a command cannot break a permission rule. */
  allowsAnyCommand: boolean;
  publish(policy: Policy, subject: Subject, facts: EventFacts): void;
}

/** Read on every call, so that a config counts as soon as it is mended. */
export function policyOf({ root, env }: Pick<Host, 'root' | 'env'>): Policy {
  const named = env[CONFIG_VARIABLE];
  return named ? readPolicy(path.resolve(root, named)) : findPolicy(root);
}
