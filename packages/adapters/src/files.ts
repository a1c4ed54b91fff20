import fs from 'node:fs';
import path from 'node:path';

/** Too large to search on every command, and never where memory is kept. */
const UNSEARCHED = new Set(['node_modules', '.git']);
const LARGEST_SCRIPT = 256 * 1024;

export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

export const isFolder = (file: string): boolean => statOf(file)?.isDirectory() ?? false;

export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Everything under a folder, relative to it. Links are listed and not followed. */
export function* descendants(folder: string, levels = Infinity): Generator<string> {
  if (levels < 1) return;
  for (const entry of entriesOf(folder)) {
    yield entry.name;
    if (!entry.isDirectory() || UNSEARCHED.has(entry.name)) continue;
    for (const inner of descendants(folder + path.sep + entry.name, levels - 1)) yield `${entry.name}/${inner}`;
  }
}

/** The text of a file that is small enough to be a script or a patch. */
export function readScript(file: string): string | undefined {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > LARGEST_SCRIPT) return undefined;
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}
