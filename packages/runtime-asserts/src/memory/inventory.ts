// What canonical memory holds on disk, and by which other names it can be reached.
import fs from 'node:fs';
import path from 'node:path';
import { createCanonicalMatcher, lazy, relativeInside } from '@subagent-doctrine/policy';
import { policy } from '../scope.js';
import { entryOf, linkHops, listFolder, lstat, physical } from './paths.js';

/** A search of the root for memory in subfolders ends here, so a root such as "~" stays affordable. */
const MAX_SEARCHED_FOLDERS = 2000;
const UNSEARCHED = new Set(['node_modules', '.git']);
const MAX_AGE_MS = 1000;

export interface Inventory {
  /** For each canonical path, a text that changes when the file does. */
  signatures: Map<string, string>;
  pathsByInode: Map<number, string>;
  /** Each place that a canonical symlink leads to. */
  links: { link: string; target: string }[];
  takenAt: number;
}

/** The policy's folders with their links resolved. */
export const layout = lazy(() => {
  const [memoryRoot, tempRoot] = [physical(policy().memoryRoot), physical(policy().tempRoot)];
  return { memoryRoot, tempRoot, ...createCanonicalMatcher({ ...policy(), memoryRoot, tempRoot }) };
});

/** The folders that are not canonical themselves and hold something that is, or are named in a pattern. */
const holders = lazy(() => {
  const named = policy().config.memory.canonical.map((pattern) => pattern.replace(/[*?[].*/s, 'x'));
  const folders = ['.', ...named.map((pattern) => path.dirname(pattern))];
  const known = new Set(folders.map((folder) => path.resolve(path.join(layout().memoryRoot, folder))));
  for (const folder of searchRoot()) known.add(folder);
  return known;
});

let latest: Inventory | undefined;

export function recentInventory(): Inventory {
  return latest && Date.now() - latest.takenAt < MAX_AGE_MS ? latest : takeInventory();
}

export function forgetInventory(): void {
  latest = undefined;
}

/** Looks in the folders that are known to hold memory. */
export function takeInventory(): Inventory {
  const inventory: Inventory = { signatures: new Map(), pathsByInode: new Map(), links: [], takenAt: Date.now() };

  function visitChildren(folder: string): void {
    for (const { name } of listFolder(folder)) {
      const file = path.join(folder, name);
      if (layout().isCanonical(file) && !inventory.signatures.has(file)) visit(file);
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

  holders().forEach(visitChildren);
  return (latest = inventory);
}

/** A folder's times are left out: its entries speak for themselves. */
export function signatureOf(stats: fs.Stats): string {
  const identity = `${stats.ino} ${stats.mode} ${stats.uid} ${stats.gid}`;
  return stats.isDirectory() ? identity : `${identity} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** Searches the root again. True when it found memory in a new place. */
export function findNewHolders(): boolean {
  const known = holders();
  const before = known.size;
  for (const folder of searchRoot()) known.add(folder);
  return known.size > before;
}

export function addHolderOf(file: string): void {
  let folder = path.dirname(file);
  while (layout().isCanonical(folder)) folder = path.dirname(folder);
  if (relativeInside(layout().memoryRoot, folder) !== undefined) holders().add(folder);
}

function* searchRoot(): Generator<string> {
  const { memoryRoot, tempRoot, isCanonical } = layout();
  const folders = [memoryRoot];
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
