// What canonical memory holds on disk, and by which other names it can be reached. It keeps no state.
import type fs from 'node:fs';
import path from 'node:path';
import { createCanonicalMatcher, mapFolders, memoryRoots } from '@subagent-doctrine/policy';
import type { CanonicalMatcher, MemoryRoot, Policy } from '@subagent-doctrine/policy';
import { entryOf, linkHops, listFolder, lstat, physical } from './paths.js';

/** A search of a root for memory in subfolders ends here, so a root such as "~" stays affordable. */
const MAX_SEARCHED_FOLDERS = 2000;
const UNSEARCHED = new Set(['node_modules', '.git']);

/** Ends the name of what `updateMemory` keeps beside a file while it works. */
export const LOCK_SUFFIX = '.doctrine-lock';

/** For each canonical path, a text that changes when the file does. */
export type Signatures = Map<string, string>;

export interface Inventory {
  signatures: Signatures;
  pathsByInode: Map<number, string>;
  /** Each place that a canonical symlink leads to. */
  links: { link: string; target: string }[];
  takenAt: number;
}

/** The policy's folders with their links resolved. */
export interface Layout extends CanonicalMatcher {
  roots: MemoryRoot[];
  tempRoot: string;
}

export function layoutOf(policy: Policy): Layout {
  const resolved = mapFolders(policy, physical);
  return { roots: memoryRoots(resolved), tempRoot: resolved.tempRoot, ...createCanonicalMatcher(resolved) };
}

/** Canonical memory as it is now, to compare with later. */
export function snapshotMemory(policy: Policy): Signatures {
  const layout = layoutOf(policy);
  return survey(layout, new Set(findHolders(layout))).signatures;
}

/** The paths that were made, changed or removed. */
export function changesBetween(before: Signatures, after: Signatures): string[] {
  const removed = [...before.keys()].filter((file) => !after.has(file));
  return [...removed, ...[...after.keys()].filter((file) => before.get(file) !== after.get(file))].sort();
}

/** The folders that are named in a pattern, and those that are not canonical themselves and hold something that is. */
export function* findHolders({ roots, tempRoot, isCanonical }: Layout): Generator<string> {
  for (const { root, canonical } of roots) {
    const named = canonical.map((pattern) => path.dirname(pattern.replace(/[*?[].*/s, 'x')));
    for (const folder of ['.', ...named]) yield path.resolve(path.join(root, folder));

    const folders = [root];
    for (const folder of folders) {
      for (const entry of listFolder(folder)) {
        const file = path.join(folder, entry.name);
        if (isCanonical(file)) yield folder;
        else if (entry.isDirectory() && file !== tempRoot && !UNSEARCHED.has(entry.name)) {
          if (folders.length < MAX_SEARCHED_FOLDERS) folders.push(file);
        }
      }
    }
  }
}

export function survey({ isCanonical }: Layout, holders: Set<string>): Inventory {
  const inventory: Inventory = { signatures: new Map(), pathsByInode: new Map(), links: [], takenAt: Date.now() };

  function visitChildren(folder: string): void {
    for (const { name } of listFolder(folder)) {
      const file = path.join(folder, name);
      if (isCanonical(file) && !inventory.signatures.has(file) && !name.endsWith(LOCK_SUFFIX)) visit(file);
    }
  }

  function visit(file: string): void {
    let stats = lstat(file);
    if (stats?.isSymbolicLink()) {
      const hops = linkHops(entryOf(file));
      inventory.links.push(...hops.map((target) => ({ link: file, target })));
      stats = lstat(hops.at(-1) ?? file) ?? stats;
    }
    if (!stats) return;
    inventory.signatures.set(file, signatureOf(stats));
    if (inventory.pathsByInode.has(stats.ino)) return;
    inventory.pathsByInode.set(stats.ino, file);
    if (stats.isDirectory()) visitChildren(file);
  }

  holders.forEach(visitChildren);
  return inventory;
}

/** It starts with the inode. A folder's times are left out: its entries speak for themselves. */
export function signatureOf(stats: fs.Stats): string {
  const identity = `${stats.ino} ${stats.mode} ${stats.uid} ${stats.gid}`;
  return stats.isDirectory() ? identity : `${identity} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}
