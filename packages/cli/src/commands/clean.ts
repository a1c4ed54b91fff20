import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '@subagent-doctrine/policy';
import { processesMarked } from '@subagent-doctrine/runtime-asserts/internal';
import { HELP, parseFlags } from '../flags.js';
import { assertOrchestrator, projectPolicy, shortPath } from '../log/project.js';
import { LogReader } from '../log/read.js';
import { Runs, statusOf } from '../log/runs.js';
import { tempFolders, waitingWrites } from '../review/writes.js';
import { note, oneLine } from '../terminal/output.js';
import { count } from '../words.js';

const USAGE = `Usage: subagent-doctrine clean [options]

Removes the folders of subagents that have ended, unless a write in them waits for review.

Options:
  --older-than AGE   Only those that ended this long ago: 30s, 15m, 12h or 7d (default)
  --dry-run          List them, and remove nothing

Exit status: 0, or 2 when a folder could not be removed.
`;

const FLAGS = { ...HELP, 'older-than': { type: 'string', default: '7d' }, 'dry-run': { type: 'boolean' } } as const;

const SUBAGENT_ID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function clean(args: string[]): number {
  const { values: flags, positionals } = parseFlags('clean', args, FLAGS);
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  if (positionals.length > 0) throw new Error('clean takes no paths.');
  const latest = Date.now() - parseAge(flags['older-than']);
  const policy = projectPolicy();
  assertOrchestrator(policy, "removes subagents' folders");
  const log = new LogReader(policy);
  const agents = new Runs().addAll(log.read()).agents();
  if (agents.size === 0) note('note', log.whyEmpty);
  log.noteSkipped();
  const ids = tempFolders(policy).filter((name) => SUBAGENT_ID.test(name));
  const waiting = new Set(waitingWrites(policy).map(({ agentId }) => agentId));
  // A detached process outlives its orchestrator, and a daemon its subagent.
  const inUse = new Set<string>();
  processesMarked(ids, inUse);

  function reasonToKeep(id: string): string | undefined {
    const agent = agents.get(id);
    if (waiting.has(id)) return 'with a write to review';
    // It may be running.
    if (!agent) return 'not in the log';
    if (statusOf(agent) === 'running' || inUse.has(id)) return 'running';
    const ended = agent.end?.time ?? Math.max(agent.start, fs.statSync(path.join(policy.tempRoot, id)).mtimeMs);
    return ended > latest ? `newer than ${flags['older-than']}` : undefined;
  }

  const groups = groupBy(ids, reasonToKeep);
  const folders = (groups.get(undefined) ?? []).map((id) => path.join(policy.tempRoot, id));
  const removed = flags['dry-run'] ? folders : folders.filter(remove);
  const kept = [...groups].flatMap(([reason, { length }]) => (reason ? `${length} ${reason}` : []));
  const summary = `${flags['dry-run'] ? 'Would remove' : 'Removed'} ${count(removed.length, 'folder')}.`;
  const lines = [...removed.map(shortPath), summary + (kept.length > 0 ? ` Kept ${kept.sort().join(', ')}.` : '')];
  process.stdout.write(`${lines.map(oneLine).join('\n')}\n`);
  return removed.length < folders.length ? 2 : 0;
}

function parseAge(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([smhd])$/.exec(text) ?? [];
  const ms = UNIT_MS[unit];
  if (ms === undefined) throw new Error(`--older-than takes an age such as 30s, 15m, 12h or 7d, not "${text}".`);
  return Number(amount) * ms;
}

function remove(folder: string): boolean {
  try {
    fs.rmSync(folder, { recursive: true, force: true });
    return true;
  } catch (error) {
    note('error', (error as Error).message);
    return false;
  }
}
