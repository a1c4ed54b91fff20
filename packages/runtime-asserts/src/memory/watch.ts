// Notices changes that went around the guard. It only compares and reports: a repair could undo the orchestrator's work.
import fs from 'node:fs';
import { unguarded } from '../bypass.js';
import { isOrchestrator, processFrame, type Scope } from '../scope.js';
import { addHolderOf, findNewHolders, forgetInventory, signatureOf, takeInventory } from './inventory.js';
import { isInside, memoryBehind } from './locate.js';

/** What a write can change: one file in place, a folder entry, or everything under one. */
export type Reach = 'file' | 'entry' | 'tree';

interface Watcher {
  changed: Set<string>;
  hasProcesses: boolean;
}

const MAX_OTHER_NAMES = 4096;

const watchers = new Map<Scope, Watcher>();
/** The orchestrator's writes that have started and not ended. */
const ownWrites = new Set<{ file: string }>();
/** What it has written since the last comparison under other names. One of them could be a link to memory. */
const otherNames = new Set<string>();
let baseline = new Map<string, string>();

export function isWatching(): boolean {
  return watchers.size > 0;
}

export function startWatching(scope: Scope): void {
  // Any other process would take the orchestrator's writes for changes.
  if (!isOrchestrator(processFrame().scope)) return;
  compare();
  watchers.set(scope, { changed: new Set(), hasProcesses: false });
}

/** A process can put memory in any subfolder. Searching them all costs little beside starting one. */
export function widenWatch(scope: Scope): void {
  const watcher = watchers.get(scope);
  if (!watcher || watcher.hasProcesses) return;
  compareEverywhere();
  watcher.hasProcesses = true;
}

/** Returns what changed around the guard while the subagent ran. */
export function stopWatching(scope: Scope): string[] {
  const watcher = watchers.get(scope);
  if (!watcher) return [];
  if (watcher.hasProcesses) compareEverywhere();
  else compare();
  watchers.delete(scope);
  return [...watcher.changed].sort();
}

/** Keeps a write of the orchestrator's from counting as a change. Call what it returns when the write has ended. */
export function excuseWrite(file: string, reach: Reach): () => void {
  const write = { file };
  // What changed before this write must not hide behind it.
  if (isWatching() && (reach !== 'file' || signatureNow(file) !== baseline.get(file))) compare();
  ownWrites.add(write);

  return () => {
    const isKnownFile = reach === 'file' && isWatching() && baseline.has(file);
    const signature = isKnownFile ? signatureNow(file) : undefined;
    if (signature !== undefined) {
      baseline.set(file, signature);
    } else {
      forgetInventory();
      if (reach === 'tree') findNewHolders();
      else addHolderOf(file);
      if (isWatching()) compare();
    }
    ownWrites.delete(write);
  };
}

export function noteOtherWrite(file: string): void {
  if (isWatching() && otherNames.size < MAX_OTHER_NAMES) otherNames.add(file);
}

function compareEverywhere(): void {
  compare();
  if (findNewHolders()) compare((watcher) => watcher.hasProcesses);
}

/** Nothing says which subagent made a change, so each that was running is told. */
function compare(isSuspect: (watcher: Watcher) => boolean = () => true): void {
  const before = baseline;
  baseline = unguarded(takeInventory).signatures;
  const files = isWatching() ? [...new Set([...before.keys(), ...baseline.keys()])] : [];
  const changed = files.filter((file) => before.get(file) !== baseline.get(file) && !isOwn(file));
  const throughLinks = changed.length > 0 ? [...otherNames].map(memoryBehind) : [];
  otherNames.clear();
  for (const file of changed) {
    if (throughLinks.includes(file)) continue;
    for (const watcher of watchers.values()) if (isSuspect(watcher)) watcher.changed.add(file);
  }
}

function isOwn(changed: string): boolean {
  // mkdir also makes the folders above its path, and mkdtemp adds six characters to it.
  const stem = changed.slice(0, -6);
  return [...ownWrites].some(({ file }) => isInside(file, changed) || isInside(changed, file) || file === stem);
}

function signatureNow(file: string): string | undefined {
  try {
    return signatureOf(fs.statSync(file));
  } catch {
    return undefined;
  }
}
