// The runtime's guard answers this question for the one root of its process. A hook's root changes with the session.
import fs from 'node:fs';
import path from 'node:path';
import { createCanonicalMatcher, relativeInside, type Policy } from '@subagent-doctrine/policy';
import { descendants, entriesOf, statOf, UNKNOWN, type Write } from '@subagent-doctrine/shell';

const MOST_LINK_HOPS = 40;

/** Returns a function that names the canonical path that a write would change, if it would change one. */
export function createMemoryFinder(policy: Policy): (write: Write) => string | undefined {
  const memoryRoot = physical(policy.memoryRoot);
  const tempRoot = physical(policy.tempRoot);
  const matcher = createCanonicalMatcher({ ...policy, memoryRoot, tempRoot });
  const known = knownMemory(policy, memoryRoot, (file) => matcher.isCanonical(file));
  const links = known.flatMap(({ file, isLink }) => (isLink ? { link: file, target: physical(file) } : []));

  function named(entry: string): string | undefined {
    if (isInside(tempRoot, entry)) return undefined;
    const aliases = links.flatMap(({ link, target }) => {
      const rest = relativeInside(target, entry);
      return rest === undefined ? [] : path.join(link, rest);
    });
    return [entry, ...aliases].find((file) => matcher.isCanonical(file));
  }

  function under(folder: string): string | undefined {
    const linked = links.find(({ target }) => isInside(folder, target));
    const start = isInside(folder, memoryRoot) ? memoryRoot : folder;
    if (linked || !isInside(memoryRoot, start) || isInside(tempRoot, start)) return linked?.link;
    for (const inner of descendants(start)) {
      if (matcher.isCanonical(path.join(start, inner))) return path.join(start, inner);
    }
    return undefined;
  }

  function hardLinked(file: string): string | undefined {
    const stats = statOf(file);
    if (!stats?.isFile() || stats.nlink < 2) return undefined;
    return known.find((memory) => {
      const other = statOf(memory.file);
      return other?.ino === stats.ino && other.dev === stats.dev;
    })?.file;
  }

  return ({ file, reach }) => {
    if (file.startsWith(UNKNOWN)) {
      const tail = path.posix.normalize(file.replace(/^[^/]*\/*/, ''));
      return matcher.matches(tail) ? tail : undefined;
    }
    // With a trailing slash, a link stands for the folder behind it.
    const entry = file.endsWith('/') ? physical(file) : entryOf(file);
    if (reach === 'content') return named(entry) ?? named(physical(entry)) ?? hardLinked(entry);
    return named(entry) ?? (reach === 'tree' && physical(entry) === entry ? under(entry) : undefined);
  };
}

/** What is canonical in the root and in the folders that the patterns name. */
function knownMemory(policy: Policy, root: string, isCanonical: (file: string) => boolean) {
  const named = policy.config.memory.canonical.map((pattern) => path.dirname(pattern.replace(/[*?[].*/s, 'x')));
  const folders = new Set(['.', ...named].map((folder) => path.resolve(path.join(root, folder))));
  const found: { file: string; isLink: boolean }[] = [];
  for (const folder of folders) {
    // A folder on the way to memory may itself be a link.
    if (physical(folder) !== folder) found.push({ file: folder, isLink: true });
    for (const entry of entriesOf(folder)) {
      const file = path.join(folder, entry.name);
      if (!isCanonical(file)) continue;
      found.push({ file, isLink: entry.isSymbolicLink() });
      if (entry.isDirectory()) folders.add(file);
    }
  }
  return found;
}

function isInside(folder: string, file: string): boolean {
  return relativeInside(folder, file) !== undefined;
}

/** The folder entry that a path names: links on the way are followed, a link at the end is not. */
function entryOf(file: string, hops = 0): string {
  const folder = path.dirname(file);
  return folder === file ? path.resolve(file) : path.join(physical(folder, hops), path.basename(file));
}

/** Where a path leads, whether or not anything is there yet. */
export function physical(file: string, hops = 0): string {
  try {
    // Asking first is much cheaper than an exception, and a copy of a tree names thousands of new paths.
    if (fs.existsSync(file)) return fs.realpathSync.native(file);
  } catch {
    // A pipe under /dev/fd exists and has no path.
  }
  const entry = entryOf(file, hops);
  if (hops >= MOST_LINK_HOPS || !statOf(entry, fs.lstatSync)?.isSymbolicLink()) return entry;
  return physical(path.resolve(path.dirname(entry), fs.readlinkSync(entry)), hops + 1);
}
