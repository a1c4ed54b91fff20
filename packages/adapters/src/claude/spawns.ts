import fs from 'node:fs';
import path from 'node:path';
import { credentialTest } from '@subagent-doctrine/policy';
import type { DoctrineViolation } from '@subagent-doctrine/runtime-asserts';
import { takeSlot } from '@subagent-doctrine/runtime-asserts/internal';
import { howToAnnounce, intentIn, stampLevel } from '../prompt.js';
import { identify, type Caller } from './caller.js';
import { textField } from './input.js';
import { leafFolder } from './leaves.js';
import { refusal, type Refusal, type Situation, type Verdict } from './situation.js';
import { findSkill } from './skills.js';

const RECORD_PATIENCE_MS = 1000;
const HAND_BACK = 'Do the work yourself, or return it to the orchestrator.';

export async function checkAgent(situation: Situation): Promise<Verdict> {
  const { call, policy } = situation;
  const prompt = textField(call, 'prompt');
  const level = await claimSpawn(situation, prompt, 'the prompt of each Agent call that starts one');
  return { updatedInput: { ...call.toolInput, prompt: stampLevel(prompt, policy.config.depth.key, level) } };
}

export async function checkSkill(situation: Situation): Promise<Verdict> {
  const { call, host, policy } = situation;
  const name = textField(call, 'skill');
  const skill = findSkill(name, { ...host, folders: [call.cwd ?? host.root, host.root] });
  if (!skill && call.agentId !== undefined) {
    return { warning: `a subagent ran the skill "${name}", which has no file that says whether it starts an agent.` };
  }
  if (!skill?.forks) return {};
  const args = typeof call.toolInput.args === 'string' ? call.toolInput.args : '';
  const level = await claimSpawn(situation, args, 'the args of this skill, which runs as an agent');
  if (skill.runsArguments) return {};
  // The stamp goes last, so that positional arguments keep their places.
  const [stamp, ...rest] = stampLevel(args, policy.config.depth.key, level).split('\n');
  return { updatedInput: { ...call.toolInput, args: `${rest.join('\n')}\n${stamp ?? ''}\n` } };
}

/** A workflow starts any number of agents with no further hook call, so it cannot be a fan-out. */
export async function checkWorkflow(situation: Situation): Promise<Verdict> {
  const caller = await spawningCaller(situation);
  if (caller.depth < situation.policy.config.depth.limit) return {};
  const rule = `Level ${caller.depth} may not run a workflow, because its agents cannot be counted.`;
  throw refuse(situation, caller, 'DEPTH_LIMIT', `${rule} ${HAND_BACK}`);
}

/** Admits one child and returns its level. `text` is what the child is told, and `place` names it for the model. */
export async function claimSpawn(situation: Situation, text: string, place: string): Promise<number> {
  const { call, host, policy } = situation;
  const { limit, maxLeaves } = policy.config.depth;
  const caller = await spawningCaller(situation);
  const intent = intentIn(text);
  const startsLeaf = caller.depth === limit;
  if (startsLeaf && (intent === undefined || maxLeaves === 0)) {
    const exception = maxLeaves > 0 ? ` ${howToAnnounce(maxLeaves, place)}` : '';
    throw refuse(situation, caller, 'DEPTH_LIMIT', `Level ${limit} may not start a subagent. ${HAND_BACK}${exception}`);
  }
  if (credentialTest(policy.config.context.allowEnv, host.env)(text)) {
    throw refuse(situation, caller, 'CONTEXT_LEAK', 'This call holds a credential. Give the child only its task.');
  }
  if (startsLeaf) takeLeaf(situation, caller, intent ?? '');
  const child = { id: call.toolUseId ?? null, parentId: caller.id, depth: caller.depth + 1 };
  host.publish(policy, child, { type: 'subagent.spawned' });
  return child.depth;
}

/** The caller, once nothing stands in its way that an announcement would not lift. */
async function spawningCaller(situation: Situation): Promise<Caller> {
  const { call, session, policy, configError } = situation;
  if (configError) throw configError;
  const { limit, orchestrator } = policy.config.depth;
  const caller = await identify(call, session, RECORD_PATIENCE_MS);
  if (caller.doubt !== undefined) throw refuse(situation, caller, 'BAD_DEPTH', `${caller.doubt} ${HAND_BACK}`);
  if (limit === orchestrator) {
    throw refuse(situation, caller, 'DEPTH_LIMIT', 'This project allows no subagents. Do the work yourself.');
  }
  if (caller.depth > limit) {
    const rule = `Level ${caller.depth} is a leaf, and a leaf never starts an agent.`;
    throw refuse(situation, caller, 'DEPTH_LIMIT', `${rule} Do the work yourself and return the result.`);
  }
  return caller;
}

function takeLeaf(situation: Situation, caller: Caller, intent: string): void {
  const { host, policy } = situation;
  const { maxLeaves } = policy.config.depth;
  const folder = leafFolder(situation);
  fs.mkdirSync(folder, { recursive: true });
  if (takeSlot(path.join(folder, 'announced'), 1)) {
    const told = credentialTest([], host.env)(intent) ? '(withheld: it holds a credential)' : intent;
    host.publish(policy, caller, { type: 'fanout.announced', intent: told, leaves: maxLeaves });
  }
  if (takeSlot(path.join(folder, 'leaf'), maxLeaves)) return;
  throw refuse(situation, caller, 'FAN_OUT_LIMIT', `You have started all ${maxLeaves} of your leaves. ${HAND_BACK}`);
}

function refuse(situation: Situation, caller: Caller, code: DoctrineViolation['code'], reason: string): Refusal {
  return refusal(situation, caller, { type: 'spawn.refused', code }, `${code}: ${reason}`);
}
