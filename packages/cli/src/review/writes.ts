// The ignored writes that wait for a decision. They are found on disk, so they outlast the log.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { createCanonicalMatcher, decodeText, encodeLike, memoryRoots, type Policy } from '@subagent-doctrine/policy';
import { BASE_FOLDER, basePath, KEPT_FOLDER, VIRTUAL_FOLDER } from '@subagent-doctrine/runtime-asserts/internal';
import { isFile } from '../log/read.js';

export interface Write {
  id: string;
  agentId: string;
  path: string;
  isVirtual: boolean;
  /** False for a virtual file too. The config may have changed since the write. */
  isCanonical: boolean;
  keptAt: string;
  kept: Buffer;
  /** Holds what the subagent started from, and after a decision what was decided on. */
  baseAt: string;
  /** Absent for a new or a virtual file, and for a copy that 0.1.0 kept. */
  base: Buffer | undefined;
  time: Date;
}

/** Subagents' folders are named by their ids. Under `memory.strict`, the orchestrator's holds writes too. */
export function tempFolders({ tempRoot }: Policy): string[] {
  return entriesOf(tempRoot).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
}

/** Oldest first. */
export function waitingWrites(policy: Policy): Write[] {
  const { isCanonical } = createCanonicalMatcher(policy);
  return tempFolders(policy)
    .flatMap((agentId) => keptBy(policy, agentId))
    .map((write) => ({ ...write, isCanonical: !write.isVirtual && isCanonical(write.path) }))
    .filter((write) => !isDecided(write))
    .sort((a, b) => a.time.getTime() - b.time.getTime());
}

/** Undefined for bytes that are no text. */
export function textOf(bytes: Buffer): string | undefined {
  const text = decodeText(bytes);
  return encodeLike(bytes, text).equals(bytes) && !text.includes('\0') ? text : undefined;
}

export function readIfThere(file: string): Buffer | undefined {
  return isFile(file) ? fs.readFileSync(file) : undefined;
}

function isDecided({ base, kept }: Write): boolean {
  return base !== undefined && (base.equals(kept) || (textOf(base) ?? base) === textOf(kept));
}

function keptBy(policy: Policy, agentId: string): Omit<Write, 'isCanonical'>[] {
  const folder = path.join(policy.tempRoot, agentId, KEPT_FOLDER);
  return filesIn(folder).flatMap((keptAt) => {
    const relative = path.relative(folder, keptAt);
    const target = targetOf(policy, relative);
    if (!target) return [];
    const baseAt = basePath(path.dirname(folder), keptAt);
    const [kept, base] = [fs.readFileSync(keptAt), readIfThere(baseAt)];
    // The subagent may still be writing. An id that changes with the copy accepts only what was shown.
    const id = createHash('sha256').update(`${agentId}/${relative}\0`).update(kept).digest('hex').slice(0, 10);
    return { id, agentId, ...target, keptAt, kept, baseAt, base, time: fs.statSync(keptAt).mtime };
  });
}

function targetOf(policy: Policy, relative: string): Pick<Write, 'path' | 'isVirtual'> | undefined {
  const [first = '', ...rest] = relative.split(path.sep);
  if (first === BASE_FOLDER) return undefined;
  if (first === VIRTUAL_FOLDER) return { path: `/${rest.join('/')}`, isVirtual: true };
  const index = Number(/^\.also-(\d+)$/.exec(first)?.[1] ?? 0);
  const root = index > 0 ? memoryRoots(policy)[index]?.root : undefined;
  return { path: root ? path.join(root, ...rest) : path.join(policy.memoryRoot, relative), isVirtual: false };
}

/** Follows no link. */
function filesIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isFile() ? file : entry.isDirectory() ? filesIn(file) : [];
  });
}

function entriesOf(folder: string): fs.Dirent[] {
  return fs.existsSync(folder) && fs.statSync(folder).isDirectory()
    ? fs.readdirSync(folder, { withFileTypes: true })
    : [];
}
