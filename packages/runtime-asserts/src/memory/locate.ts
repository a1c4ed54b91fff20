// Which canonical path, if any, an operation would change. Each answer is that path's own name under the root.
import fs from 'node:fs';
import path from 'node:path';
import { memoryRoots, relativeInside } from '@subagent-doctrine/policy';
import { policy } from '../core/scope.js';
import { fstat } from './descriptors.js';
import { layout, recentInventory, takeInventory } from './inventory.js';
import { entryOf, linkHops, listFolder, lstat } from './paths.js';
import type { Inventory } from './survey.js';

/** For an absolute path with no link on the way. Costs no system call. */
export function memoryNamed(entry: string): string | undefined {
  const { isCanonical, tempRoot } = layout();
  if (isCanonical(entry)) return entry;
  if (isInside(tempRoot, entry)) return undefined;
  for (const { link, target } of recentInventory().links) {
    const rest = relativeInside(target, entry);
    if (rest !== undefined && isCanonical(path.join(link, rest))) return path.join(link, rest);
  }
  return undefined;
}

/** For an operation on the folder entry itself, such as unlink. */
export function memoryAt(file: string): string | undefined {
  return memoryNamed(entryOf(file));
}

/** For an operation on the file behind a path, through symlinks and hard links. */
export function memoryBehind(file: string): string | undefined {
  const entry = entryOf(file);
  const named = memoryNamed(entry);
  const stats = named === undefined ? lstat(entry) : undefined;
  if (stats?.isSymbolicLink()) {
    const next = linkHops(entry)[0];
    return next && memoryBehind(next);
  }
  return stats?.isFile() && stats.nlink > 1 ? memoryWithInode(stats, takeInventory()) : named;
}

/** A descriptor is known by its inode, so it does not matter who opened it, or when. */
export function memoryOpenAs(descriptor: number): string | undefined {
  const stats = fstat(descriptor);
  return stats?.isFile() || stats?.isDirectory() ? memoryWithInode(stats, recentInventory()) : undefined;
}

/** For moving or removing: the canonical path, or the folder when it holds memory. */
export function memoryAtOrUnder(file: string): string | undefined {
  const entry = entryOf(file);
  const leadsToRoot =
    lstat(entry)?.isSymbolicLink() && memoryRoots(policy()).some(({ root }) => isInside(path.resolve(file), root));
  return memoryNamed(entry) ?? (leadsToRoot || wouldHoldMemory(entry, entry) ? entry : undefined);
}

/** Whether the folder `source` would hold something canonical if it stood at `place`. */
export function wouldHoldMemory(source: string, place: string): boolean {
  if (!mayHoldMemory(place) || !lstat(source)?.isDirectory()) return false;
  return listFolder(source).some((entry) => {
    const inner = path.join(place, entry.name);
    return memoryNamed(inner) ?? (entry.isDirectory() && wouldHoldMemory(path.join(source, entry.name), inner));
  });
}

export function mayHoldMemory(folder: string): boolean {
  const { roots, tempRoot } = layout();
  if (isInside(tempRoot, folder)) return false;
  if (roots.some(({ root }) => isInside(root, folder) || isInside(folder, root))) return true;
  return recentInventory().links.some(({ target }) => isInside(folder, target));
}

export function isInside(folder: string, file: string): boolean {
  return relativeInside(folder, file) !== undefined;
}

function memoryWithInode({ ino, dev }: fs.Stats, { pathsByInode }: Inventory): string | undefined {
  const file = pathsByInode.get(ino);
  // Inode numbers are reused, and differ only within one device.
  const now = file === undefined ? undefined : fs.statSync(file, { throwIfNoEntry: false });
  return now?.ino === ino && now.dev === dev ? file : undefined;
}
