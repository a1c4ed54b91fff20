// What happens at the start and at the end of every subagent, whichever way it runs.
import fs from 'node:fs';
import path from 'node:path';
import { unguarded } from './bypass.js';
import { emit } from './events.js';
import { shareLeaves } from './leaves.js';
import { KEPT_FOLDER } from './memory/attempt.js';
import { listFolder } from './memory/paths.js';
import { startWatching, stopWatching, widenWatch } from './memory/watch.js';
import { closeJournal, openJournal, readJournal } from './process/journal.js';
import type { Member, Scope } from './scope.js';
import type { Outcome, SubagentResult } from './types.js';
import { describeError, errorCode } from './violation.js';

const living = new Set<Scope>();

export function begin(scope: Scope): void {
  try {
    unguarded(() => fs.mkdirSync(scope.tempDir, { recursive: true }));
  } catch (cause) {
    const message = `The subagent's temp folder cannot be made: ${describeError(cause).message}`;
    throw Object.assign(new Error(message, { cause }), { code: errorCode(cause) });
  }
  startWatching(scope);
  living.add(scope);
}

/** Call before a process or a worker joins the subagent. */
export function expectProcess(scope: Scope): void {
  openJournal(scope);
  shareLeaves(scope);
  widenWatch(scope);
}

/** Counts a process or a worker as the subagent's until the returned function is called. */
export function adoptProcess(scope: Scope, member: Member = {}): () => void {
  const members = (scope.members ??= new Set()).add(member);
  return () => {
    members.delete(member);
    stopReadingIfOver(scope);
  };
}

export function finish<T>(scope: Scope, outcome: Outcome<T>): SubagentResult<T> {
  living.delete(scope);
  stopReadingIfOver(scope);
  const changedMemory = stopWatching(scope);
  const hasResult = scope.ignoredWrites !== undefined;
  for (const file of changedMemory) emit(scope, { type: 'memory.changed', path: file }, hasResult);

  const ignoredWrites = [...(scope.ignoredWrites?.values() ?? [])];
  scope.ignoredWrites = undefined;
  const artifacts = removeIfEmpty(scope.tempDir) ? [] : filesIn(scope.tempDir, KEPT_FOLDER).sort();
  const code = outcome.error?.code;
  emit(scope, { type: 'subagent.finished', status: outcome.status, ...(code !== undefined && { code }) });
  return {
    id: scope.id ?? '',
    subagent_depth: scope.depth,
    ...outcome,
    artifacts,
    ignoredWrites,
    ...(changedMemory.length > 0 && { changedMemory }),
  };
}

function stopReadingIfOver(scope: Scope): void {
  if (living.has(scope) || scope.members?.size) readJournal(scope);
  else closeJournal(scope);
}

function removeIfEmpty(folder: string): boolean {
  try {
    unguarded(() => fs.rmdirSync(folder));
    return true;
  } catch {
    return false;
  }
}

function filesIn(folder: string, except?: string): string[] {
  return listFolder(folder)
    .filter(({ name }) => name !== except)
    .flatMap((entry) => (entry.isDirectory() ? filesIn(path.join(folder, entry.name)) : path.join(folder, entry.name)));
}
