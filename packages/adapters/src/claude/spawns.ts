import fs from 'node:fs';
import path from 'node:path';
import { credentialTest } from '@subagent-doctrine/policy';
import { takeSlot } from '@subagent-doctrine/runtime-asserts/internal';
import { howToAnnounce, intentIn, stampLevel } from '../prompt.js';
import { identify, type Caller } from './caller.js';
import { countSpawn, hasSpawnsLeft, leafFolder, takePlace } from './counts.js';
import { readText } from './files.js';
import { textField } from './input.js';
import { refuse, type Situation, type Verdict, type Violation } from './situation.js';
import { findSkill } from './skills.js';

interface Child {
  /** What it is told. */
  text: string;
  /** Names that text for the model. */
  where: string;
  /** Whether it gets the caller's conversation. */
  isFork?: boolean;
  /** Whether it runs after another child of the same call, in that one's place. */
  follows?: boolean;
}

const RECORD_PATIENCE_MS = 1000;
const HAND_BACK = 'Do the work yourself, or return it to the orchestrator.';

export async function checkAgent(situation: Situation): Promise<Verdict> {
  const { call, policy } = situation;
  const prompt = textField(call, 'prompt');
  const isFork = /^\s*fork\s*$/i.test(String(call.toolInput.subagent_type));
  const where = 'the prompt of each Agent call that starts one';
  const level = await claimSpawn(situation, { text: prompt, where, isFork });
  return { updatedInput: { ...call.toolInput, prompt: stampLevel(prompt, policy.config.depth.key, level) } };
}

export async function checkSkill(situation: Situation): Promise<Verdict> {
  const { call, host, policy } = situation;
  const name = textField(call, 'skill');
  const skill = findSkill(name, { ...host, cwd: call.cwd ?? host.root });
  if (!skill && call.agentId !== undefined) {
    return { warning: `a subagent ran the skill "${name}", which has no file that says whether it starts an agent.` };
  }
  if (!skill?.forks) return {};
  const args = typeof call.toolInput.args === 'string' ? call.toolInput.args : '';
  const level = await claimSpawn(situation, { text: args, where: 'the args of this skill, which runs as an agent' });
  if (skill.runsArguments) return {};
  // The stamp goes last, so that positional arguments keep their places.
  const [stamp, ...rest] = stampLevel(args, policy.config.depth.key, level).split('\n');
  return { updatedInput: { ...call.toolInput, args: `${rest.join('\n')}\n${stamp ?? ''}\n` } };
}

/** A workflow starts any number of agents with no further hook call, so it cannot be a fan-out. */
export async function checkWorkflow(situation: Situation): Promise<Verdict> {
  const { call, host, policy } = situation;
  const { depth, limits } = policy.config;
  const caller = await spawningCaller(situation);
  if (caller.depth === depth.limit) {
    const rule = `Level ${caller.depth} may not run a workflow, because its agents cannot be counted.`;
    refuseSpawn(situation, caller, 'DEPTH_LIMIT', `${rule} ${HAND_BACK}`);
  }
  const { scriptPath } = call.toolInput;
  const script = typeof scriptPath === 'string' && readText(path.resolve(call.cwd ?? host.root, scriptPath));
  if (holdsCredential(situation, [call.toolInput, script])) refuseCredential(situation, caller);
  if (!hasSpawnsLeft(situation)) refuseTotal(situation, caller);
  if ((limits.running ?? limits.total) === undefined) return {};
  return { warning: '"limits" cannot hold back the agents of a workflow once it runs.' };
}

/** A message is no spawn, but it is context for the agent that gets it. */
export async function checkMessage(situation: Situation): Promise<Verdict> {
  const { call, session } = situation;
  if (holdsCredential(situation, call.toolInput)) refuseCredential(situation, await identify(call, session));
  return {};
}

/** Admits one child and returns its level. */
export async function claimSpawn(situation: Situation, { text, where, isFork, follows }: Child): Promise<number> {
  const { call, host, policy } = situation;
  const { depth, context, limits } = policy.config;
  const { limit, maxLeaves } = depth;
  const caller = await spawningCaller(situation);
  const child = { id: call.toolUseId ?? null, parentId: caller.id, depth: caller.depth + 1 };
  const isAtLimit = caller.depth === limit && limit > depth.orchestrator;
  const intent = isAtLimit && maxLeaves > 0 ? intentIn(text) : undefined;
  if (isAtLimit && intent === undefined) {
    const exception = maxLeaves > 0 ? ` ${howToAnnounce(maxLeaves, where)}` : '';
    refuseSpawn(situation, caller, 'DEPTH_LIMIT', `Level ${limit} may not start a subagent. ${HAND_BACK}${exception}`);
  }
  if (isFork && !context.allowHistory) {
    const rule = 'A fork gets the whole conversation, and "context.allowHistory" is not set.';
    refuseSpawn(situation, caller, 'CONTEXT_LEAK', `${rule} Start a new agent, and tell it what its task needs.`);
  }
  if (holdsCredential(situation, text)) refuseCredential(situation, caller);
  if (intent !== undefined) takeLeaf(situation, caller, intent);
  if (caller.depth === depth.orchestrator && !follows && !takePlace(situation)) {
    const rule = `${limits.running ?? ''} subagents are running, which is all that "limits.running" allows.`;
    refuseSpawn(situation, caller, 'SPAWN_LIMIT', `${rule} Try again when one has finished.`);
  }
  if (!countSpawn(situation)) refuseTotal(situation, caller);
  host.publish(policy, { ...child, name: agentName(situation) }, { type: 'subagent.spawned', route: call.tool });
  return child.depth;
}

/** The kind of agent or the skill. A description would be the task's text. */
function agentName(situation: Situation): string | undefined {
  const { subagent_type: type, skill } = situation.call.toolInput;
  const name = type ?? skill;
  return typeof name === 'string' && !holdsCredential(situation, name) ? name : undefined;
}

/** The caller, once nothing stands in its way that an announcement would not lift. */
async function spawningCaller(situation: Situation): Promise<Caller> {
  const { call, session, policy, configError } = situation;
  if (configError) throw configError;
  const { limit, orchestrator } = policy.config.depth;
  const caller = await identify(call, session, RECORD_PATIENCE_MS);
  if (caller.doubt !== undefined) {
    refuseSpawn(situation, caller, 'BAD_DEPTH', `${caller.doubt} ${HAND_BACK}`);
  } else if (limit === orchestrator) {
    refuseSpawn(situation, caller, 'DEPTH_LIMIT', 'This project allows no subagents. Do the work yourself.');
  } else if (caller.depth > limit) {
    const rule = `Level ${caller.depth} is a leaf, and a leaf never starts an agent.`;
    refuseSpawn(situation, caller, 'DEPTH_LIMIT', `${rule} Do the work yourself and return the result.`);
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
  refuseSpawn(situation, caller, 'FAN_OUT_LIMIT', `You have started all ${maxLeaves} of your leaves. ${HAND_BACK}`);
}

/** Looks at every text in a value, however deep. */
function holdsCredential({ host, policy }: Situation, value: unknown): boolean {
  const isCredential = credentialTest(policy.config.context.allowEnv, host.env);
  const holds = (part: unknown): boolean =>
    typeof part === 'string' ? isCredential(part) : Object.values(part ?? {}).some(holds);
  return holds(value);
}

function refuseCredential(situation: Situation, caller: Caller): void {
  refuseSpawn(situation, caller, 'CONTEXT_LEAK', 'This call holds a credential. Give the child only its task.');
}

function refuseTotal(situation: Situation, caller: Caller): void {
  const rule = `This session has started ${situation.policy.config.limits.total ?? ''} agents, which is all that "limits.total" allows.`;
  refuseSpawn(situation, caller, 'SPAWN_LIMIT', `${rule} Do the work yourself.`);
}

function refuseSpawn(situation: Situation, caller: Caller, code: Violation['code'], reason: string): void {
  refuse(situation, caller, { code, reason: `${code}: ${reason}`, facts: { type: 'spawn.refused', code } });
}
