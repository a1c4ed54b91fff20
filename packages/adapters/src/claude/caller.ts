// Who made a call. Hooks are told an agent's id, but neither its parent nor its level.
import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '@subagent-doctrine/policy';
import { entriesOf } from '@subagent-doctrine/shell';
import type { Host, Subject } from './host.js';
import type { HookCall } from './input.js';

export interface Caller extends Subject {
  /** Why its level is not certain. `depth` is then the least that it can be. */
  doubt?: string;
}

/** The file that Claude Code keeps beside each subagent's transcript. It is not documented. */
interface AgentRecord {
  spawnDepth: number;
  toolUseId?: string;
  parentAgentId?: string;
  finished?: boolean;
}

const RETRY_MS = 20;

/** The session's own agent: the orchestrator, unless the whole session was started as a subagent. */
export function sessionAgent(call: HookCall, host: Host, { depth }: Config): Caller {
  const text = host.env[depth.env] ?? String(depth.orchestrator);
  const id = call.sessionId ?? 'session';
  if (!/^\d{1,15}$/.test(text) || Number(text) < depth.orchestrator) {
    const doubt = `${depth.env} must be a whole number, ${depth.orchestrator} or more, not ${JSON.stringify(text)}.`;
    return { id, parentId: null, depth: depth.limit + 1, doubt };
  }
  const level = Math.max(Number(text), depth.orchestrator + host.levelsDown);
  return { id: level > depth.orchestrator ? id : null, parentId: null, depth: level };
}

/** A record can appear just after its agent's first call, so this waits for up to `patienceMs`. */
export async function identify(call: HookCall, session: Caller, patienceMs = 100): Promise<Caller> {
  const { agentId } = call;
  if (agentId === undefined) return session;
  let record = readRecord(call, agentId);
  for (let waited = 0; !record && call.transcriptPath && waited < patienceMs; waited += RETRY_MS) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    record = readRecord(call, agentId);
  }
  if (!record) {
    const doubt = `The level of agent ${agentId} is unknown: Claude Code has no readable record of its depth.`;
    return { id: agentId, parentId: session.id, depth: session.depth + 1, doubt };
  }
  // An agent goes by the id of the call that started it, which is all there is when its spawn is published.
  const { toolUseId = agentId, parentAgentId, spawnDepth } = record;
  const parentId = parentAgentId ? (readRecord(call, parentAgentId)?.toolUseId ?? parentAgentId) : session.id;
  return { id: toolUseId, parentId, depth: session.depth + spawnDepth, doubt: session.doubt };
}

export function readRecord({ transcriptPath }: HookCall, agentId: string): AgentRecord | undefined {
  if (transcriptPath === undefined) return undefined;
  const folder = path.join(transcriptPath.replace(/\.jsonl$/, ''), 'subagents');
  const runs = entriesOf(path.join(folder, 'workflows')).map(({ name }) => path.join(folder, 'workflows', name));
  for (const place of [folder, ...runs]) {
    try {
      const record = JSON.parse(fs.readFileSync(path.join(place, `agent-${agentId}.meta.json`), 'utf8')) as AgentRecord;
      if (Number.isInteger(record.spawnDepth) && record.spawnDepth > 0) return record;
    } catch {
      // Not here, or half written.
    }
  }
  return undefined;
}
