import fs from 'node:fs';
import path from 'node:path';
import { lazy } from '@subagent-doctrine/policy';
import { unguarded } from '../bypass.js';
import type { DoctrineEvent, Outcome } from '../types.js';
import { inheritedHandoff } from './handoff.js';

/** A line in a subagent's journal, which its processes append to and the process that started it reads. */
export type JournalEntry = { event: DoctrineEvent; heard: boolean } | { failure: Outcome<never>['error']; id: string };

/** Holds journals and leaf slots. It is outside the project, so a subagent that tidies up cannot reset its count. */
export const exchangeFolder = lazy(
  () =>
    inheritedHandoff()?.exchange ??
    path.resolve(process.getBuiltinModule('node:os').tmpdir(), `subagent-doctrine-${crypto.randomUUID()}`),
);

export function makeExchangeFolder(): void {
  fs.mkdirSync(exchangeFolder(), { recursive: true, mode: 0o700 });
}

export function exchangeFile(id: string | null, kind: 'journal' | 'fan-out' | 'leaf'): string {
  return path.join(exchangeFolder(), `${id ?? 'orchestrator'}.${kind}`);
}

/** Tells the process that started this one. False when there is none, or it no longer reads. */
export function tellParent(entry: JournalEntry): boolean {
  const handoff = inheritedHandoff();
  if (!handoff) return false;
  try {
    unguarded(() => {
      const journal = fs.openSync(handoff.journal, fs.constants.O_WRONLY | fs.constants.O_APPEND);
      try {
        fs.writeSync(journal, `${JSON.stringify(entry)}\n`);
      } finally {
        fs.closeSync(journal);
      }
    });
    return true;
  } catch {
    return false;
  }
}
