// A decision moves a write's base up to its kept copy. So no copy is lost, and what is written later waits anew.
import fs from 'node:fs';
import path from 'node:path';
import { updateMemory } from '@subagent-doctrine/runtime-asserts';
import { shortPath } from '../log/project.js';
import { merge } from './merge.js';
import { textOf, type Write } from './writes.js';

export class Conflict extends Error {}

const REPLACES_FILE = /^(?:writeFile|copy|cp|rename|replace|move)/;

export async function accept(write: Write, operation = ''): Promise<void> {
  const byHand = `Take what you need from ${shortPath(write.keptAt)}, then run --reject ${write.id}.`;
  const file = shortPath(write.path);
  const kept = textOf(write.kept);
  if (write.isVirtual) throw new Error(`${file} is a framework's own file, and not on disk. ${byHand}`);
  if (kept === undefined) throw new Error(`What was written to ${file} is not text. ${byHand}`);

  const mergeInto = (today: string, base: string): string | undefined => {
    // With no record of where the subagent started, only a copy that holds all of today's text is safe.
    if (!write.base) return kept.startsWith(today) ? kept : undefined;
    // Two versions of a new file are no appends.
    if (base === '' && today !== '' && REPLACES_FILE.test(operation)) return today === kept ? today : undefined;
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
