// The one entry to the decisions, for the SDK adapter and the plugin alike.
import { DEFAULTS } from '@subagent-doctrine/policy';
import { identify, sessionAgent } from './caller.js';
import { checkCommand } from './commands.js';
import { policyOf, type Host } from './host.js';
import { readHookCall, type HookCall } from './input.js';
import { Refusal, type Situation, type Verdict } from './situation.js';
import { checkAgent, checkSkill, checkWorkflow } from './spawns.js';
import { checkFileTool } from './writes.js';

export interface HookOutput {
  systemMessage?: string;
  hookSpecificOutput?: {
    hookEventName: string;
    /** Never "allow", which would skip the user's own permission rules. */
    permissionDecision?: 'deny';
    permissionDecisionReason?: string;
    updatedInput?: Record<string, unknown>;
    additionalContext?: string;
  };
}

type Check = (situation: Situation) => Verdict | Promise<Verdict>;

const WORKFLOW_AGENT = 'workflow-subagent';

const TOOL_CHECKS: [tools: string, check: Check][] = [
  ['Agent|Task', checkAgent],
  ['Skill', checkSkill],
  ['Workflow', checkWorkflow],
  ['Bash|Monitor|mcp__workspace__bash', checkCommand],
  ['Write|Edit|MultiEdit|NotebookEdit|mcp__.+__(?:write|edit|move|delete)_file', checkFileTool],
];

/** The hooks to register, each with its matcher. The plugin's hooks.json says the same. */
export const HOOKS = {
  PreToolUse: { matcher: `^(?:${TOOL_CHECKS.map(([tools]) => tools).join('|')})$`, onFailure: 'block' },
  PreSkillShellCommand: { onFailure: 'block' },
  SubagentStart: {},
  SubagentStop: {},
} as const;

/** Never rejects: Claude Code lets a call go ahead when its hook fails, so an error becomes a denial. */
export async function decide(input: unknown, hostOf: (call: HookCall) => Host): Promise<HookOutput> {
  const event = (input as { hook_event_name?: unknown } | null | undefined)?.hook_event_name;
  const hookEventName = typeof event === 'string' && event ? event : 'PreToolUse';
  try {
    const call = readHookCall(input);
    const { warning, ...changes } = (await checkFor(call)?.(survey(call, hostOf(call)))) ?? {};
    return {
      ...(warning !== undefined && { systemMessage: `subagent-doctrine: ${warning}` }),
      ...(Object.keys(changes).length > 0 && { hookSpecificOutput: { hookEventName, ...changes } }),
    };
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    if (!hookEventName.startsWith('Pre')) return { systemMessage: `subagent-doctrine: ${cause}` };
    const reason = error instanceof Refusal ? cause : `subagent-doctrine denies a call that it cannot check. ${cause}`;
    return { hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason: reason } };
  }
}

function checkFor({ event, tool }: HookCall): Check | undefined {
  if (event === 'SubagentStart') return onStart;
  if (event === 'SubagentStop') return onStop;
  if (event !== 'PreToolUse' && event !== 'PreSkillShellCommand') return undefined;
  return TOOL_CHECKS.find(([tools]) => new RegExp(`^(?:${tools})$`).test(tool))?.[1];
}

function survey(call: HookCall, host: Host): Situation {
  try {
    const policy = policyOf(host);
    return { call, host, policy, session: sessionAgent(call, host, policy.config) };
  } catch (error) {
    const { root } = host;
    const policy = { config: DEFAULTS, file: null, root, memoryRoot: root, tempRoot: root };
    return { call, host, policy, session: sessionAgent(call, host, DEFAULTS), configError: error as Error };
  }
}

/** A workflow's agents come from no tool call. Only a session's own agent has the Workflow tool. */
function onStart({ call, host, policy, session, configError }: Situation): Verdict {
  if (call.agentType !== WORKFLOW_AGENT) return {};
  if (configError) throw configError;
  const child = { id: call.agentId ?? null, parentId: session.id, depth: session.depth + 1 };
  host.publish(policy, child, { type: 'subagent.spawned' });
  return { additionalContext: `You are a subagent.\n${policy.config.depth.key}: ${child.depth}` };
}

async function onStop({ call, host, policy, session, configError }: Situation): Promise<Verdict> {
  if (configError) throw configError;
  host.publish(policy, await identify(call, session), { type: 'subagent.finished', status: 'ok' });
  return {};
}
