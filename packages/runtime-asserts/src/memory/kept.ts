// Where ignored writes are kept. The Python module and `review` use the same names.
import { createHash } from 'node:crypto';
import path from 'node:path';

/** The folder in a subagent's `tempDir` that mirrors the memory root. */
export const KEPT_FOLDER = '.kept';
/** Folders within it, for a framework's own files and for what each copy started from. */
export const VIRTUAL_FOLDER = '.virtual';
export const BASE_FOLDER = '.base';

/** The folder is flat, because a path that is kept may turn out to be a file or a folder. */
export function basePath(tempDir: string, keptAt: string): string {
  const folder = path.join(tempDir, KEPT_FOLDER);
  return path.join(folder, BASE_FOLDER, createHash('sha256').update(path.relative(folder, keptAt)).digest('hex'));
}
