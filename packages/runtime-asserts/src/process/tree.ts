// Ends a process and its descendants.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { unguarded } from '../core/bypass.js';
import { HANDOFF_VARIABLE } from '../core/handoff.js';

const GRACE_MS = 500;
const KILL_WAIT_MS = 2000;
const POLL_MS = 10;

/** The mark of a process that was started to outlive its starter. */
export const DETACHED = '(detached)';

interface Row {
  pid: number;
  parent: number;
  group: number;
}

/** Asks with SIGTERM, then insists with SIGKILL. Resolves when they have gone. */
export async function endTree(pids: number[], spared: number[] = []): Promise<void> {
  if (pids.length === 0) return;
  if (process.platform === 'win32') {
    for (const pid of pids) killTree(pid);
    return;
  }
  // Descendants are listed before any signal, because an orphan no longer says whose it was.
  const known = new Set(pids);
  const startedAt = Date.now();
  for (const member of livingMembers(known, spared)) signal(member, 'SIGTERM');
  for (let living = livingMembers(known, spared); living.length > 0; living = livingMembers(known, spared)) {
    const waited = Date.now() - startedAt;
    if (waited > GRACE_MS) for (const member of living) signal(member, 'SIGKILL');
    if (waited > GRACE_MS + KILL_WAIT_MS) return;
    await sleep(POLL_MS);
  }
}

/**
 * The processes whose handoff holds one of the marks or subagent ids, wherever they have moved to. `found` gets the
 * marks that were seen. Linux only.
 */
export function processesMarked(marks: string[], found = new Set<string>()): number[] {
  if (marks.length === 0 || process.platform !== 'linux') return [];
  return listedInProc().flatMap((pid) => {
    const variables = readInProc(pid, 'environ')?.split('\0');
    const handoff = variables?.find((variable) => variable.startsWith(`${HANDOFF_VARIABLE}=`));
    const held = handoff ? marks.filter((each) => handoff.includes(`"${each}"`)) : [];
    for (const mark of held) found.add(mark);
    return held.length > 0 ? Number(pid) : [];
  });
}

/** For when there is no time to wait. */
export function killTree(pid: number, spared: number[] = []): void {
  if (process.platform === 'win32') unguarded(() => childProcess.spawnSync('taskkill', ['/pid', `${pid}`, '/t', '/f']));
  else for (const member of livingMembers(new Set([pid]), spared)) signal(member, 'SIGKILL');
}

/** False when there is no such process, or no such group for a negative pid. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Adds the children and the group members of the known processes to them, and returns those that run. */
function livingMembers(known: Set<number>, spared: number[]): number[] {
  const rows = (process.platform === 'linux' ? rowsFromProc() : rowsFromPs()).filter(
    ({ pid }) => !spared.includes(pid),
  );
  for (const ancestor of known) {
    for (const { pid, parent, group } of rows) if (parent === ancestor || group === ancestor) known.add(pid);
  }
  return rows.map(({ pid }) => pid).filter((pid) => known.has(pid));
}

function rowsFromProc(): Row[] {
  return listedInProc().flatMap((pid) => {
    const stat = readInProc(pid, 'stat');
    return stat === undefined ? [] : toRow(`${pid} ${stat.slice(stat.lastIndexOf(')') + 2)}`);
  });
}

function listedInProc(): string[] {
  return fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
}

/** Undefined for a process that has just ended, or is another user's. */
function readInProc(pid: string, file: 'stat' | 'environ'): string | undefined {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return undefined;
  }
}

function rowsFromPs(): Row[] {
  const columns = ['pid=', 'state=', 'ppid=', 'pgid='].flatMap((column) => ['-o', column]);
  const table = unguarded(() => childProcess.execFileSync('/bin/ps', ['-A', ...columns], { encoding: 'utf8' }));
  return table.split('\n').flatMap(toRow);
}

/** A zombie has ended; it only waits to be collected. */
function toRow(line: string): Row[] {
  const [pid, state = 'Z', parent, group] = line.trim().split(/\s+/, 4);
  return /^[ZX]/.test(state) ? [] : [{ pid: Number(pid), parent: Number(parent), group: Number(group) }];
}
