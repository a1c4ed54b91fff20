import fs from 'node:fs';
import path from 'node:path';
import { lazy } from '@subagent-doctrine/policy';
import { unguarded } from './bypass.js';
import type { DoctrineEvent, Failure } from './types.js';
import { inheritedHandoff } from './handoff.js';

/** A line in a subagent's journal, which its processes append to and the process that started it reads. */
export type JournalEntry = { event: DoctrineEvent; heard: boolean } | { failure: Failure; id: string };

/** Holds journals and counts. It is outside the project, so a subagent that tidies up cannot reset its count. */
export const exchangeFolder = lazy(
  () =>
    inheritedHandoff()?.exchange ??
    path.resolve(process.getBuiltinModule('node:os').tmpdir(), `subagent-doctrine-${crypto.randomUUID()}`),
);

export function makeExchangeFolder(): void {
  unguarded(() => fs.mkdirSync(exchangeFolder(), { recursive: true, mode: 0o700 }));
}

export function exchangeFile(id: string | null, kind: string): string {
  return path.join(exchangeFolder(), `${id ?? 'orchestrator'}.${kind}`);
}

/** Tells the process that started this one. False when there is none, or it no longer reads. */
export function tellParent(entry: JournalEntry): boolean {
  const handoff = inheritedHandoff();
  if (!handoff) return false;
  // The first line break ends a line that a full disk has cut short.
  if (tryToWrite(handoff.journal, `\n${JSON.stringify(entry)}\n`, fs.constants.O_WRONLY | fs.constants.O_APPEND))
    return true;
  if (!('event' in entry) || entry.event.type !== 'memory.write_ignored' || !fs.existsSync(handoff.journal))
    return false;
  // A full disk still has room for a name.
  const file = encodeURIComponent(path.relative(handoff.policy.memoryRoot, entry.event.path));
  return tryToWrite(`${handoff.journal} ${entry.event.operation} ${file}`, '', 'w');
}

function tryToWrite(file: string, text: string, flags: fs.OpenMode): boolean {
  try {
    unguarded(() => {
      const descriptor = fs.openSync(file, flags);
      try {
        fs.writeFileSync(descriptor, text);
      } finally {
        fs.closeSync(descriptor);
      }
    });
    return true;
  } catch {
    return false;
  }
}
