import { DISK, effectsOf, locate, namesSpawner, spawnOf, type Write } from '@subagent-doctrine/shell';
import { identify } from './caller.js';
import { textField } from './input.js';
import { isSubagent, type Situation, type Verdict } from './situation.js';
import { claimSpawn } from './spawns.js';
import { checkWrites } from './writes.js';

export async function checkCommand(situation: Situation): Promise<Verdict> {
  const { call, host, policy, session } = situation;
  const { config } = policy;
  if (call.tool === 'Monitor' && call.toolInput.command === undefined) return {};
  // Most calls are the orchestrator's and need no parser.
  if (!isSubagent(situation) && !namesSpawner(String(call.toolInput.command), config)) return {};

  const command = textField(call, 'command');
  const cwd = call.cwd ?? host.root;
  const { writes, commands, gap } = effectsOf(command, { cwd, variables: host.env, disk: DISK });
  if (isSubagent(situation)) {
    await checkWrites(situation, writes);
    if (gap) await checkMentions(situation, command, cwd, gap.reason);
  }

  let childLevel: number | undefined;
  for (const each of commands) {
    // The agent that a dispatcher's own script launches is the same child.
    if (!spawnOf(each, config) || (each.parent && spawnOf(each.parent, config))) continue;
    childLevel = await claimSpawn(situation, command, 'a comment above the command');
  }
  if (childLevel !== undefined) {
    const givenLevel = new RegExp(String.raw`(?<=\b${config.depth.env}=)(["']?)\d*\1(?=[\s;]|$)`, 'g');
    return exportLevel(situation, command.replace(givenLevel, String(childLevel)), childLevel);
  }
  // An added `export` matches no permission rule, so other commands get one only where no rule is needed.
  if (!isSubagent(situation) || !(host.allowsAnyCommand || call.permissionMode === 'bypassPermissions')) return {};
  return exportLevel(situation, command, (await identify(call, session)).depth);
}

function exportLevel({ call, policy }: Situation, command: string, level: number): Verdict {
  // Claude Code refuses a skill's inline command that a hook has rewritten.
  if (call.event !== 'PreToolUse') return {};
  return { updatedInput: { ...call.toolInput, command: `export ${policy.config.depth.env}=${level}; ${command}` } };
}

/** Where a script cannot be followed, any of its words could be a file that it writes. */
async function checkMentions(situation: Situation, command: string, cwd: string, gap: string): Promise<void> {
  const words = new Set(command.split(/[\s"'`\\<>|&;()=]+/).filter(Boolean));
  const mentions = [...words].map((word): Write => ({ file: locate(cwd, word), reach: 'content' }));
  await checkWrites(situation, mentions).catch((error: unknown) => {
    (error as Error).message += ` The command counts as a write because ${gap}.`;
    throw error;
  });
}
