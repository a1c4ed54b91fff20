// Ends a process and its descendants.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { unguarded } from '../bypass.js';
import { HANDOFF_VARIABLE } from './handoff.js';

const GRACE_MS = 500;
const KILL_WAIT_MS = 2000;
const POLL_MS = 10;

interface Row {
  pid: number;
  parent: number;
  group: number;
}

/** Asks with SIGTERM, then insists with SIGKILL. Resolves when they have gone. */
export async function endTree(...pids: number[]): Promise<void> {
  if (pids.length === 0) return;
  if (process.platform === 'win32') {
    pids.forEach(killTree);
    return;
  }
  // Descendants are listed before any signal, because an orphan no longer says whose it was.
  const known = new Set(pids);
  const startedAt = Date.now();
  for (const member of livingMembers(known)) signal(member, 'SIGTERM');
  for (let living = livingMembers(known); living.length > 0; living = livingMembers(known)) {
    const waited = Date.now() - startedAt;
    if (waited > GRACE_MS) for (const member of living) signal(member, 'SIGKILL');
    if (waited > GRACE_MS + KILL_WAIT_MS) return;
    await sleep(POLL_MS);
  }
}

/** A subagent's processes and its leaves', also those that have left their parent and their group. Linux only. */
export function processesOf(id: string | null): number[] {
  if (id === null || process.platform !== 'linux') return [];
  const isMark = (variable: string) => variable.startsWith(`${HANDOFF_VARIABLE}=`) && variable.includes(`"${id}"`);
  return listedInProc()
    .filter((pid) => readInProc(pid, 'environ')?.split('\0').some(isMark))
    .map(Number);
}

/** For when there is no time to wait. */
export function killTree(pid: number): void {
  if (process.platform === 'win32') unguarded(() => childProcess.spawnSync('taskkill', ['/pid', `${pid}`, '/t', '/f']));
  else for (const member of livingMembers(new Set([pid]))) signal(member, 'SIGKILL');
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
function livingMembers(known: Set<number>): number[] {
  const rows = process.platform === 'linux' ? rowsFromProc() : rowsFromPs();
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
