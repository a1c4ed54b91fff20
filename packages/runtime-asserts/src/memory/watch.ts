// Notices changes that went around the guard. It only compares and reports: a repair could undo the orchestrator's work.
import type fs from 'node:fs';
import path from 'node:path';
import { unguarded } from '../core/bypass.js';
import { isOrchestrator, processFrame, type Scope } from '../core/scope.js';
import { addHolderOf, findNewHolders, forgetInventory, layout, noteFile, takeInventory } from './inventory.js';
import { isInside, memoryBehind } from './locate.js';
import { lstat, physical } from './paths.js';
import { changesBetween, signatureOf, type Signatures } from './survey.js';

/** What a write can change: one file in place, a folder entry, everything under one, or an entry that it names itself. */
export type Reach = 'file' | 'entry' | 'tree' | 'new name';

interface Watcher {
  changed: Set<string>;
  hasProcesses: boolean;
}

const MAX_OTHER_NAMES = 4096;

const watchers = new Map<Scope, Watcher>();
/** The orchestrator's writes that have started and not ended. */
const ownWrites = new Set<{ file: string; inode?: number }>();
/** What it has written since the last comparison under other names. One of them could be a link to memory. */
const otherNames = new Set<string>();
/** How it has left each inode since then, which other canonical names may share. */
const ownSignatures = new Map<number, string>();
let baseline: Signatures = new Map();

export function isWatching(): boolean {
  return watchers.size > 0;
}

/** Such a write may have opened the file already, and would go to the old one if it were replaced now. */
export function isBeingWritten(file: string): boolean {
  return [...ownWrites].some((write) => physical(write.file) === file);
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
  const before = lstat(file);
  const write = { file, inode: before?.ino };
  // Only its own path is looked at, unless the write can change others too.
  const isNarrow = reach === 'file' || (reach === 'entry' && !hasOtherNames(before));
  // What changed before this write must not hide behind it.
  if (isWatching() && (!isNarrow || hasChanged(file, before))) compare();
  ownWrites.add(write);

  return () => {
    const after = lstat(file);
    if (isNarrow && (reach === 'file' || !after?.isSymbolicLink())) {
      accept(file, after);
    } else {
      forgetInventory();
      if (layout().isCanonical(file)) addHolderOf(file);
      else findNewHolders();
      if (isWatching()) compare();
    }
    ownWrites.delete(write);
  };
}

function hasOtherNames(entry: fs.Stats | undefined): boolean {
  return entry !== undefined && (entry.isSymbolicLink() || (entry.isFile() && entry.nlink > 1));
}

function hasChanged(file: string, entry: fs.Stats | undefined): boolean {
  const signature = entry && signatureOf(followed(file, entry));
  return signature !== baseline.get(file) && !isOwn(file, signature);
}

/** Takes a path as it is now for the baseline, with the canonical folders that were made on the way to it. */
function accept(file: string, entry: fs.Stats | undefined): void {
  if (!entry) return void baseline.delete(file);
  const stats = followed(file, entry);
  const signature = signatureOf(stats);
  if (!baseline.has(file) && !baseline.has(path.dirname(file))) {
    const folder = path.dirname(file);
    if (layout().isCanonical(folder)) accept(folder, lstat(folder));
    else addHolderOf(file);
  }
  noteFile(file, stats.ino, signature);
  if (!isWatching()) return;
  baseline.set(file, signature);
  ownSignatures.set(stats.ino, signature);
}

function followed(file: string, entry: fs.Stats): fs.Stats {
  return (entry.isSymbolicLink() ? lstat(physical(file)) : undefined) ?? entry;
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
  const changed = isWatching()
    ? changesBetween(before, baseline).filter((file) => !isOwn(file, baseline.get(file)))
    : [];
  const throughLinks = changed.length > 0 ? [...otherNames].map(memoryBehind) : [];
  otherNames.clear();
  ownSignatures.clear();
  for (const file of changed) {
    if (throughLinks.includes(file)) continue;
    for (const watcher of watchers.values()) if (isSuspect(watcher)) watcher.changed.add(file);
  }
}

function isOwn(changed: string, signature = ''): boolean {
  const changedInode = parseFloat(signature);
  if (ownSignatures.get(changedInode) === signature) return true;
  // mkdir also makes the folders above its path, and mkdtemp adds six characters to it.
  const stem = changed.slice(0, -6);
  return [...ownWrites].some(
    ({ file, inode }) => isInside(file, changed) || isInside(changed, file) || file === stem || inode === changedInode,
  );
}
