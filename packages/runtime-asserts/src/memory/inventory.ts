// What this process knows of canonical memory.
import path from 'node:path';
import { lazy, relativeInside } from '@subagent-doctrine/policy';
import { policy } from '../core/scope.js';
import { findHolders, layoutOf, survey, type Inventory } from './survey.js';

const MAX_AGE_MS = 1000;

export const layout = lazy(() => layoutOf(policy()));
const holders = lazy(() => new Set(findHolders(layout())));

let latest: Inventory | undefined;

export function recentInventory(): Inventory {
  return latest && Date.now() - latest.takenAt < MAX_AGE_MS ? latest : takeInventory();
}

/** Looks in the folders that are known to hold memory. */
export function takeInventory(): Inventory {
  return (latest = survey(layout(), holders()));
}

export function forgetInventory(): void {
  latest = undefined;
}

/** Keeps the inventory true after a write to one path. */
export function noteFile(file: string, inode: number, signature: string): void {
  latest?.pathsByInode.set(inode, file);
  latest?.signatures.set(file, signature);
}

/** Searches the roots again. True when it found memory in a new place. */
export function findNewHolders(): boolean {
  const known = holders();
  const before = known.size;
  for (const folder of findHolders(layout())) known.add(folder);
  return known.size > before;
}

export function addHolderOf(file: string): void {
  let folder = path.dirname(file);
  while (!holders().has(folder) && layout().isCanonical(folder)) folder = path.dirname(folder);
  if (rootIndexOf(folder) !== -1) holders().add(folder);
}

/** Which of the roots holds a path, or -1. */
export function rootIndexOf(file: string): number {
  return layout().roots.findIndex(({ root }) => relativeInside(root, file) !== undefined);
}
