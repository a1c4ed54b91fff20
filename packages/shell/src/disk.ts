import fs from 'node:fs';
import path from 'node:path';

/** Too large to search on every command, and never where memory is kept. */
const UNSEARCHED = new Set(['node_modules', '.git']);
/** Keeps `find /` from stalling the agent. */
const MOST_DESCENDANTS = 5000;
const LARGEST_SCRIPT = 256 * 1024;

/** What the reader may ask about the files around a script. */
export interface Disk {
  isFolder(file: string): boolean;
  namesIn(folder: string): string[];
  descendants(folder: string, levels?: number): Iterable<string>;
  readScript(file: string): string | undefined;
}

export function statOf(file: string, stat = fs.statSync): fs.Stats | undefined {
  try {
    return stat(file, { throwIfNoEntry: false });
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

/** What is under a folder, relative to it and nearest first. Links are listed and not followed. */
export function* descendants(folder: string, levels = Infinity): Generator<string> {
  const pending = [{ prefix: '', level: 1 }];
  let count = 0;
  for (const { prefix, level } of pending) {
    if (level > levels) return;
    for (const entry of entriesOf(folder + path.sep + prefix)) {
      if (++count > MOST_DESCENDANTS) return;
      yield prefix + entry.name;
      const isSearched = entry.isDirectory() && !UNSEARCHED.has(entry.name);
      if (isSearched) pending.push({ prefix: `${prefix}${entry.name}/`, level: level + 1 });
    }
  }
}

/** The text of a file that is small enough to be a script or a patch. A shell heeds no BOM, so none is decoded. */
function readScript(file: string): string | undefined {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > LARGEST_SCRIPT) return undefined;
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

export const DISK: Disk = {
  isFolder,
  namesIn: (folder) => entriesOf(folder).map(({ name }) => name),
  descendants,
  readScript,
};
