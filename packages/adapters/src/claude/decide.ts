// The one entry to the decisions, for the SDK adapter and the plugin alike.
import { DEFAULTS } from '@subagent-doctrine/policy';
import { sessionAgent } from './caller.js';
import { afterCommand, checkCommand } from './commands.js';
import { freePlaces } from './counts.js';
import { policyOf, type Host } from './host.js';
import { readHookCall, type HookCall } from './input.js';
import { afterAgent, afterTaskStop, onAgentStart, onAgentStop, onTurnEnd } from './lifecycle.js';
import { Refusal, type Situation, type Verdict } from './situation.js';
import { checkAgent, checkMessage, checkSkill, checkWorkflow } from './spawns.js';
import { afterFileTool, checkFileTool } from './writes.js';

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

const TOOLS: { names: string; before?: Check; after?: Check }[] = [
  { names: 'Agent|Task', before: checkAgent, after: afterAgent },
  { names: 'Skill', before: checkSkill, after: afterAgent },
  { names: 'Workflow', before: checkWorkflow },
  { names: 'SendMessage', before: checkMessage },
  { names: 'TaskStop', after: afterTaskStop },
  { names: 'Bash|PowerShell|Monitor|mcp__workspace__bash', before: checkCommand, after: afterCommand },
  {
    names: 'Write|Edit|MultiEdit|NotebookEdit|mcp__.+__(?:write|edit|move|delete)_file',
    before: checkFileTool,
    after: afterFileTool,
  },
];

const matcherOf = (step: 'before' | 'after'): string =>
  `^(?:${TOOLS.flatMap((tools) => (tools[step] ? tools.names : [])).join('|')})$`;

/** The hooks to register, each with its matcher. The plugin's hooks.json says the same. */
export const HOOKS = {
  PreToolUse: { matcher: matcherOf('before'), onFailure: 'block' },
  PreSkillShellCommand: { onFailure: 'block' },
  PostToolUse: { matcher: matcherOf('after') },
  PostToolUseFailure: { matcher: matcherOf('after') },
  SubagentStart: {},
  SubagentStop: {},
  Stop: {},
} as const;

/** Never rejects: Claude Code lets a call go ahead when its hook fails, so an error becomes a denial. */
export async function decide(input: unknown, hostOf: (call: HookCall) => Host): Promise<HookOutput> {
  const event = (input as { hook_event_name?: unknown } | null | undefined)?.hook_event_name;
  const hookEventName = typeof event === 'string' && event ? event : 'PreToolUse';
  let situation: Situation | undefined;
  try {
    const call = readHookCall(input);
    situation = survey(call, hostOf(call));
    const { warning, ...changes } = await check(situation);
    return {
      ...(warning !== undefined && { systemMessage: `subagent-doctrine: ${warning}` }),
      ...(Object.keys(changes).length > 0 && { hookSpecificOutput: { hookEventName, ...changes } }),
    };
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const onlyReports = situation?.policy.config.enforce === false && !(error instanceof Refusal);
    if (onlyReports || !hookEventName.startsWith('Pre')) return { systemMessage: `subagent-doctrine: ${cause}` };
    const reason = error instanceof Refusal ? cause : `subagent-doctrine denies a call that it cannot check. ${cause}`;
    return { hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason: reason } };
  }
}

async function check(situation: Situation): Promise<Verdict> {
  const { event, tool, toolUseId } = situation.call;
  const { before, after } = TOOLS.find(({ names }) => new RegExp(`^(?:${names})$`).test(tool)) ?? {};
  // A call holds its places among the running subagents until it returns, or is refused.
  let holdsPlaces = false;
  try {
    switch (event) {
      case 'PreToolUse':
      case 'PreSkillShellCommand': {
        const verdict = (await before?.(situation)) ?? {};
        // No hook follows a skill's inline command.
        holdsPlaces = event === 'PreToolUse';
        return verdict;
      }
      case 'PostToolUse':
      case 'PostToolUseFailure':
        return (await after?.(situation)) ?? {};
      case 'SubagentStart':
        return onAgentStart(situation);
      case 'SubagentStop':
        return await onAgentStop(situation);
      case 'Stop':
        return await onTurnEnd(situation);
      default:
        return {};
    }
  } finally {
    if (!holdsPlaces && tool !== '') freePlaces(situation, (holder) => holder === (toolUseId ?? 'call'));
  }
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
