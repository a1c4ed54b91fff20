// A decision moves a write's base up to its kept copy. So no copy is lost, and what is written later waits anew.
import fs from 'node:fs';
import path from 'node:path';
import { updateMemory } from '@subagent-doctrine/runtime-asserts';
import { shortPath } from '../log/project.js';
import { merge } from './merge.js';
import { textOf, type Write } from './writes.js';

export class Conflict extends Error {}

/** `start` is when the subagent started. */
export async function accept(write: Write, start: number): Promise<void> {
  const byHand = `Take what you need from ${shortPath(write.keptAt)}, then run --reject ${write.id}.`;
  const file = shortPath(write.path);
  const kept = textOf(write.kept);
  if (write.isVirtual) throw new Error(`${file} is a framework's own file, and not on disk. ${byHand}`);
  if (!write.isCanonical) throw new Error(`${file} is not canonical memory. ${byHand}`);
  const original = write.base ? textOf(write.base) : '';
  if (kept === undefined || original === undefined) throw new Error(`The write to ${file} is not text. ${byHand}`);
  // The base is the file at the first write. The subagent may have read it earlier, and so lack a commit.
  if (write.base && !kept.startsWith(original) && Math.floor(fs.statSync(write.baseAt).mtimeMs) > start) {
    throw new Conflict(`${file} changed while the subagent ran, and its write may undo that. ${byHand}`);
  }

  const mergeInto = (today: string, base: string): string | undefined => {
    // With no base, only a copy that holds all of today's text is safe.
    if (!write.base) return kept.startsWith(today) ? kept : undefined;
    return merge(today, base, kept);
  };
  // The base is locked as well, so two accepts at once make the change once.
  await updateMemory(write.baseAt, async (base) => {
    await updateMemory(write.path, (today) => {
      const merged = mergeInto(today, base);
      if (merged === undefined)
        throw new Conflict(`The write conflicts with today's ${file}, which is unchanged. ${byHand}`);
      return merged;
    });
    return kept;
  });
}

export function reject({ baseAt, kept }: Write): void {
  fs.mkdirSync(path.dirname(baseAt), { recursive: true });
  // A link in its place must not be written through.
  fs.rmSync(baseAt, { force: true });
  fs.writeFileSync(baseAt, kept);
}
