// What the hooks do when a call has returned, and when an agent starts or stops.
import { identify, readRecord } from './caller.js';
import { countSpawn, freePlaces, passPlace } from './counts.js';
import type { Situation, Verdict } from './situation.js';
import { backgroundWatch, dropWatches, endWatch } from './watch.js';

const WORKFLOW_AGENT = 'workflow-subagent';

/** A workflow's agents come from no tool call. Only a session's own agent has the Workflow tool. */
export function onAgentStart(situation: Situation): Verdict {
  const { call, host, policy, session, configError } = situation;
  if (call.agentType !== WORKFLOW_AGENT) return {};
  if (configError) throw configError;
  const child = { id: call.agentId ?? null, parentId: session.id, depth: session.depth + 1 };
  countSpawn(situation);
  host.publish(policy, child, { type: 'subagent.spawned', route: 'Workflow' });
  return { additionalContext: `You are a subagent.\n${policy.config.depth.key}: ${child.depth}` };
}

export async function onAgentStop(situation: Situation): Promise<Verdict> {
  const { call, host, policy, session, configError } = situation;
  if (configError) throw configError;
  const agent = await identify(call, session);
  freePlaces(situation, (holder) => holder === agent.id || holder === call.agentId);
  const verdict = await endBackgroundWatch(situation);
  host.publish(policy, agent, { type: 'subagent.finished', status: 'ok' });
  return verdict;
}

/** When the session's own agent ends its turn, nothing runs but what is in the background. */
export async function onTurnEnd(situation: Situation): Promise<Verdict> {
  const { backgroundIds } = situation.call;
  if (situation.configError || !backgroundIds) return {};
  freePlaces(situation, (holder) => !backgroundIds.includes(holder));
  const verdict = await endBackgroundWatch(situation);
  if (backgroundIds.length === 0) dropWatches(situation);
  return verdict;
}

export function afterAgent(situation: Situation): Verdict {
  const { backgroundId } = situation.call;
  if (backgroundId !== undefined) passPlace(situation, backgroundId);
  return {};
}

export async function afterTaskStop(situation: Situation): Promise<Verdict> {
  const { call, host, policy, session, configError } = situation;
  const { task_id: agentId } = call.toolResponse;
  freePlaces(situation, (holder) => holder === agentId);
  // No SubagentStop follows for a killed agent. A task with no record is a command.
  if (!configError && typeof agentId === 'string' && readRecord(call, agentId)) {
    host.publish(policy, await identify({ ...call, agentId }, session), {
      type: 'subagent.finished',
      status: 'aborted',
    });
  }
  return {};
}

/** The model has gone, so the user is told. */
async function endBackgroundWatch(situation: Situation): Promise<Verdict> {
  const changed = await endWatch(situation, backgroundWatch(situation));
  return changed.length > 0
    ? { warning: `${changed.join(', ')} changed while a subagent's command ran in the background.` }
    : {};
}
