// Reads what a subagent's processes report, for as long as the subagent or one of them lives.
import fs from 'node:fs';
import path from 'node:path';
import { lazy } from '@subagent-doctrine/policy';
import { unguarded } from '../core/bypass.js';
import { addToResult, emit, publish } from '../core/events.js';
import { exchangeFile, exchangeFolder, makeExchangeFolder, type JournalEntry } from '../core/exchange.js';
import { inheritedHandoff } from '../core/handoff.js';
import { livingScope } from '../core/life.js';
import { policy, type Scope } from '../core/scope.js';
import { listFolder } from '../memory/paths.js';
import { forgetFailed, hasDetachedProcess } from './watchdog.js';

const POLL_MS = 100;

const offsets = new Map<Scope, number>();
let poll: NodeJS.Timeout | undefined;

export const cleanUpAtExit = lazy(() => process.once('exit', closeAllJournals));

/** For the end of this process. */
export function closeAllJournals(): void {
  [...offsets.keys()].forEach(closeJournal);
  forgetFailed();
  // A process that outlives this one still needs its count of leaves.
  if (hasDetachedProcess() || inheritedHandoff()) return;
  try {
    remove(exchangeFolder());
  } catch {
    // A process has just put a file there. The reaper ends it, and removes the folder.
  }
}

/** Its name holds the parent's id, so that it goes with the parent's files if its reader is killed. */
export function journalFile({ id, parentId }: Scope): string {
  return exchangeFile(id, `${parentId ?? 'orchestrator'}.journal`);
}

export function removeFilesOf({ id }: Scope): void {
  for (const { name } of listFolder(exchangeFolder())) {
    const [owner = '', parent] = name.split('.');
    // A leaf can outlive its parent, as a queued job does.
    if (owner === id || (parent === id && !livingScope(owner))) remove(path.join(exchangeFolder(), name));
  }
}

export function openJournal(scope: Scope): void {
  // The process that started this one already reads that journal.
  if (offsets.has(scope) || scope.id === inheritedHandoff()?.id) return;
  makeExchangeFolder();
  unguarded(() => fs.writeFileSync(journalFile(scope), ''));
  offsets.set(scope, 0);
  cleanUpAtExit();
  poll ??= setInterval(() => [...offsets.keys()].forEach(readJournal), POLL_MS).unref();
}

/** Reads the ignored writes that a full disk left room for only as the names of files. */
export function readUnwritten(scope: Scope): void {
  if (!offsets.has(scope)) return;
  const own = path.basename(journalFile(scope));
  for (const { name } of listFolder(exchangeFolder())) {
    const [journal, operation = '', file] = name.split(' ');
    if (journal !== own || file === undefined) continue;
    remove(path.join(exchangeFolder(), name));
    const write = { path: path.resolve(policy().memoryRoot, decodeURIComponent(file)), operation };
    emit(scope, { type: 'memory.write_ignored', ...write }, addToResult(scope, write));
  }
}

export function readJournal(scope: Scope): void {
  for (const entry of takeEntries(scope)) {
    if ('failure' in entry) {
      if (entry.id === scope.id) scope.failure = entry.failure;
      continue;
    }
    const { event, heard } = entry;
    const isInResult = event.type === 'memory.write_ignored' && event.id === scope.id && addToResult(scope, event);
    if (event.id === scope.id && scope.name !== undefined) event.name = scope.name;
    publish(event, heard || isInResult);
  }
}

export function closeJournal(scope: Scope): void {
  readJournal(scope);
  if (!offsets.delete(scope)) return;
  remove(journalFile(scope));
  if (offsets.size > 0) return;
  clearInterval(poll);
  poll = undefined;
}

function remove(file: string): void {
  unguarded(() => fs.rmSync(file, { recursive: true, force: true }));
}

function takeEntries(scope: Scope): JournalEntry[] {
  const offset = offsets.get(scope);
  if (offset === undefined) return [];
  const unread = readFrom(journalFile(scope), offset);
  const wholeLines = unread.lastIndexOf('\n') + 1;
  offsets.set(scope, offset + wholeLines);
  return unread.toString('utf8', 0, wholeLines).split('\n').flatMap(parseEntry);
}

function readFrom(file: string, offset: number): Buffer {
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const bytes = Buffer.alloc(Math.max(0, size - offset));
  if (bytes.length === 0) return bytes;
  const journal = fs.openSync(file, 'r');
  try {
    return bytes.subarray(0, fs.readSync(journal, bytes, 0, bytes.length, offset));
  } finally {
    fs.closeSync(journal);
  }
}

/** A full disk can cut a line short. */
function parseEntry(line: string): JournalEntry[] {
  try {
    return line === '' ? [] : [JSON.parse(line) as JournalEntry];
  } catch {
    return [];
  }
}
