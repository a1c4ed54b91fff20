// Where a path really leads, whether or not anything is there yet.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** Undefined for what `fs` would not take as a path. */
export function pathText(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return (value as Partial<URL> | null | undefined)?.protocol === 'file:' ? fileURLToPath(value as URL) : undefined;
}

export function lstat(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function listFolder(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The folder entry that a path names: links on the way are followed, a link at the end is not. */
export function entryOf(file: string): string {
  // Nothing is normalised first, because "link/.." is the parent of the link's target.
  const folder = path.dirname(file);
  return folder === file ? path.resolve(file) : path.join(physical(folder), path.basename(file));
}

export function physical(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const entry = entryOf(file);
    return linkHops(entry).at(-1) ?? entry;
  }
}

/** The entries that a symlink leads through, ending at its target. Empty for anything else. */
export function linkHops(entry: string): string[] {
  if (!lstat(entry)?.isSymbolicLink() || isLoop(entry)) return [];
  const target = fs.readlinkSync(entry);
  const next = entryOf(path.isAbsolute(target) ? target : path.dirname(entry) + path.sep + target);
  return [next, ...linkHops(next)];
}

function isLoop(link: string): boolean {
  try {
    fs.statSync(link);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ELOOP';
  }
}
