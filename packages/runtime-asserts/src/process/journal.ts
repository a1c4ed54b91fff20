// Reads what a subagent's processes report, for as long as the subagent or one of them lives.
import fs from 'node:fs';
import { lazy } from '@subagent-doctrine/policy';
import { unguarded } from '../bypass.js';
import { addToResult, publish } from '../events.js';
import type { Scope } from '../scope.js';
import { exchangeFile, exchangeFolder, makeExchangeFolder, type JournalEntry } from './exchange.js';
import { inheritedHandoff } from './handoff.js';

const POLL_MS = 100;

const offsets = new Map<Scope, number>();
let isOutlived = false;
let poll: NodeJS.Timeout | undefined;

const cleanUpAtExit = lazy(() => process.once('exit', () => closeAllJournals()));

/** For the end of this process. */
export function closeAllJournals(killed: ReadonlySet<number> = new Set()): void {
  const scopes = [...offsets.keys()];
  // A process that outlives this one still needs its leaf slots.
  isOutlived ||= scopes.some(({ members = [] }) => [...members].some(({ pid }) => pid && !killed.has(pid)));
  scopes.forEach(closeJournal);
  if (!isOutlived && !inheritedHandoff())
    unguarded(() => fs.rmSync(exchangeFolder(), { recursive: true, force: true }));
}

export function openJournal(scope: Scope): void {
  // The process that started this one already reads that journal.
  if (offsets.has(scope) || scope.id === inheritedHandoff()?.id) return;
  unguarded(() => {
    makeExchangeFolder();
    fs.writeFileSync(exchangeFile(scope.id, 'journal'), '');
  });
  offsets.set(scope, 0);
  cleanUpAtExit();
  poll ??= setInterval(() => [...offsets.keys()].forEach(readJournal), POLL_MS).unref();
}

export function readJournal(scope: Scope): void {
  for (const entry of takeEntries(scope)) {
    if ('failure' in entry) {
      if (entry.id === scope.id) scope.failure = entry.failure;
      continue;
    }
    const { event, heard } = entry;
    const isInResult = event.type === 'memory.write_ignored' && event.id === scope.id && addToResult(scope, event);
    publish(event, heard || isInResult);
  }
}

export function closeJournal(scope: Scope): void {
  readJournal(scope);
  if (!offsets.delete(scope)) return;
  unguarded(() => fs.rmSync(exchangeFile(scope.id, 'journal'), { force: true }));
  if (offsets.size > 0) return;
  clearInterval(poll);
  poll = undefined;
}

function takeEntries(scope: Scope): JournalEntry[] {
  const offset = offsets.get(scope);
  if (offset === undefined) return [];
  const unread = readFrom(exchangeFile(scope.id, 'journal'), offset);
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
