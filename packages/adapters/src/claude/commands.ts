import { DISK, effectsOf, locate, namesSpawner, spawnOf } from '@subagent-doctrine/shell';
import type { Command, Effects, Spawn, Write } from '@subagent-doctrine/shell';
import { identify } from './caller.js';
import { textField } from './input.js';
import { answerProbe, PROBE } from './probe.js';
import { isSubagent, refuse, type Situation, type Verdict } from './situation.js';
import { claimSpawn } from './spawns.js';
import { backgroundWatch, endWatch, excuseWrites, startWatch } from './watch.js';
import { checkWrites } from './writes.js';

const MOST_NAMED_FILES = 10;

export async function checkCommand(situation: Situation): Promise<Verdict> {
  const { call, host, policy, session } = situation;
  if (call.tool === 'Monitor' && call.toolInput.command === undefined) return {};
  const line = String(call.toolInput.command);
  if (PROBE.test(line)) return answerProbe(situation);
  if (!isSubagent(situation)) {
    excuseWrites(situation, commandWrites);
    // Most calls are the orchestrator's and need no parser.
    if (!namesSpawner(line, policy.config) && !/\.sh\b/.test(line)) return {};
    return exportLevel(situation, await claimSpawns(situation, follow(situation).commands));
  }

  const { writes, commands, gap } = follow(situation);
  await checkWrites(situation, writes);
  if (gap) await checkWrites(situation, mentions(situation), ` The command counts as a write because ${gap.reason}.`);
  if (commands.some(isOrchestratorsCommand)) {
    const reason =
      'MEMORY_WRITE: only the orchestrator accepts or rejects a write, or cleans up. Say in your response what you advise.';
    refuse(situation, await identify(call, session), { code: 'MEMORY_WRITE', reason });
  }
  const childLevel = await claimSpawns(situation, commands);
  const watched = watch(situation);
  if (childLevel !== undefined) return { ...watched, ...exportLevel(situation, childLevel) };
  // An added `export` matches no permission rule, so other commands get one only where no rule is needed.
  const needsNoRule =
    (host.allowsAnyCommand && call.tool !== 'PowerShell') || call.permissionMode === 'bypassPermissions';
  return { ...watched, ...(needsNoRule && exportLevel(situation, (await identify(call, session)).depth, false)) };
}

export async function afterCommand(situation: Situation): Promise<Verdict> {
  const { call, policy, configError } = situation;
  if (configError || call.toolInput.command === undefined) return {};
  if (!isSubagent(situation)) {
    excuseWrites(situation, commandWrites);
    return {};
  }
  const changed = await endWatch(situation);
  if (call.backgroundId !== undefined) {
    changed.push(...(await endWatch(situation, backgroundWatch(situation))));
    startWatch(situation, backgroundWatch(situation));
  }
  if (changed.length === 0) return {};
  const more = changed.length > MOST_NAMED_FILES ? ` and ${changed.length - MOST_NAMED_FILES} more` : '';
  return {
    additionalContext:
      `MEMORY_WRITE: canonical memory changed while your command ran: ${changed.slice(0, MOST_NAMED_FILES).join(', ')}${more}. ` +
      'Only the orchestrator writes it. If your command did this, do not run it again, do not try to undo it, and say ' +
      `in your response what changed. Files of your own belong under ${policy.tempRoot}.`,
  };
}

function follow({ call, host }: Situation): Effects {
  const options = { cwd: call.cwd ?? host.root, variables: host.env, disk: DISK };
  return effectsOf(textField(call, 'command'), { ...options, isPowerShell: call.tool === 'PowerShell' });
}

const commandWrites = (situation: Situation): Write[] => follow(situation).writes;

/** The command checks the level itself, but a subagent's shell does not always have one. */
function isOrchestratorsCommand({ words }: Command): boolean {
  const start = words.findIndex((word) => /(?:^|[\\/])subagent-doctrine(?:\.js|@.*)?$/.test(word));
  const [name, ...flags] = start === -1 ? [] : words.slice(start + 1);
  return name === 'clean' || (name === 'review' && flags.some((flag) => /^--(?:accept|reject)\b/.test(flag)));
}

/** Where a script cannot be followed, any of its words could be a file that it writes. */
function mentions({ call, host }: Situation): Write[] {
  const words = new Set(
    textField(call, 'command')
      .split(/[\s"'`\\<>|&;()=]+/)
      .filter(Boolean),
  );
  return Array.from(words, (word) => ({ file: locate(call.cwd ?? host.root, word), reach: 'content' }));
}

/** The command may run without its watch, but not in silence. No hook follows a skill's inline command. */
function watch(situation: Situation): Verdict {
  try {
    if (situation.call.event === 'PreToolUse' && !situation.configError) startWatch(situation);
    return {};
  } catch (error) {
    return { warning: `memory cannot be compared after a subagent's command. ${(error as Error).message}` };
  }
}

/** The level of the agents that these commands start, if they start any. */
async function claimSpawns(situation: Situation, commands: Command[]): Promise<number | undefined> {
  const { call, policy } = situation;
  let level: number | undefined;
  let hasForeground = false;
  for (const command of commands) {
    const spawn = spawnOf(command, policy.config);
    // The agent that a dispatcher's own script launches is the same child.
    if (!spawn || (command.parent && spawnOf(command.parent, policy.config))) continue;
    level = await claimSpawn(situation, {
      text: withoutOwnKeys(textField(call, 'command'), spawn),
      where: 'a comment above the command',
      isFork: spawn.cli?.name === 'claude' && spawn.resumes && takesThisSession(command, call.sessionId),
      follows: hasForeground && !command.isBackground,
    });
    hasForeground ||= !command.isBackground;
  }
  return level;
}

function withoutOwnKeys(line: string, { cli }: Spawn): string {
  return cli ? line.replace(new RegExp(String.raw`\b(?:${cli.keys.join('|')}) ?= ?[^\s;]+`, 'g'), '') : line;
}

/** `--continue` takes the latest conversation in the folder, which is this one. Another id names an earlier child. */
function takesThisSession({ words }: Command, sessionId: string | undefined): boolean {
  return words.some((word) => ['-c', '--continue', sessionId].includes(word.replace(/^--resume=/, '')));
}

/** `overrides` says that a level which the command sets by itself is corrected too. */
function exportLevel({ call, policy }: Situation, level: number | undefined, overrides = true): Verdict {
  // Claude Code refuses a skill's inline command that a hook has rewritten.
  if (level === undefined || call.event !== 'PreToolUse') return {};
  const { env } = policy.config.depth;
  const [setting, equals] = call.tool === 'PowerShell' ? [`$env:${env}`, ' *= *(?! )'] : [`export ${env}`, '='];
  const given = new RegExp(String.raw`(?<=\b${env}${equals})(["']?)\d*\1(?=[\s;]|$)`, 'g');
  const line = textField(call, 'command');
  const command = `${setting}=${level}; ${overrides ? line.replace(given, String(level)) : line}`;
  return { updatedInput: { ...call.toolInput, command } };
}
