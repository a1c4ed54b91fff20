import { HERMES_SCRIPT, programIndex, programName, spawnCommand, type Config } from '@subagent-doctrine/policy';
import { locate, type Write } from '../shell/state.js';
import { identify } from './caller.js';
import { textField } from './input.js';
import { isSubagent, type Situation, type Verdict } from './situation.js';
import { claimSpawn } from './spawns.js';
import { checkWrites } from './writes.js';

/** Agent CLIs, and the arguments that run them with no user. */
const HEADLESS = new Map([
  ['claude', ['-p', '--print']],
  ['claude-code', ['-p', '--print']],
  ['codex', ['exec']],
  ['gemini', ['-p', '--prompt']],
  ['gemini-cli', ['-p', '--prompt']],
]);

export async function checkCommand(situation: Situation): Promise<Verdict> {
  const { call, host, policy, session } = situation;
  const { config } = policy;
  if (call.tool === 'Monitor' && call.toolInput.command === undefined) return {};
  // Most calls are the orchestrator's and need no parser.
  if (!isSubagent(situation) && !maySpawn(String(call.toolInput.command), config)) return {};

  const command = textField(call, 'command');
  const cwd = call.cwd ?? host.root;
  const { effectsOf } = await import('../shell/effects.js');
  const { writes, commands, gap } = effectsOf(command, cwd, host.env);
  if (isSubagent(situation)) {
    await checkWrites(situation, writes);
    if (gap !== undefined) await checkMentions(situation, command, cwd, gap);
  }

  let childLevel: number | undefined;
  for (const words of commands) {
    if (spawnCommand(words, config) === undefined && !isHeadlessAgent(words)) continue;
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

function maySpawn(command: string, { spawners }: Config): boolean {
  const configured = spawners.flatMap((spawner) => ('command' in spawner ? spawner.command : []));
  const names = [HERMES_SCRIPT, ...HEADLESS.keys(), ...configured].map((line) => line.trim().split(/\s+/)[0] ?? '');
  return names.some((name) => command.includes(programName(name).replace(/\.py$/, '')));
}

function isHeadlessAgent(words: string[]): boolean {
  const [program = '', ...args] = words.slice(programIndex(words));
  return HEADLESS.get(programName(program))?.some((flag) => args.includes(flag)) ?? false;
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
