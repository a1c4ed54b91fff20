// The runtime's guard answers this question for the one root of its process. A hook's root changes with the session.
import fs from 'node:fs';
import path from 'node:path';
import { createCanonicalMatcher, mapFolders, memoryRoots, relativeInside } from '@subagent-doctrine/policy';
import type { MemoryRoot } from '@subagent-doctrine/policy';
import { snapshotMemory, type Signatures } from '@subagent-doctrine/runtime-asserts/internal';
import { descendants, entriesOf, statOf, UNKNOWN, type Write } from '@subagent-doctrine/shell';
import { autoMemory, inMainCheckout, inWorktree, worktreeOf } from './roots.js';
import type { Situation } from './situation.js';

const MOST_LINK_HOPS = 40;

export interface Memory {
  /** The canonical path that a write would change, if it would change one. */
  changedBy(write: Write): string | undefined;
  /** Memory as it is now, to compare with later. Other agents' worktrees come and go, and are left out. */
  snapshot(): Signatures;
}

export function openMemory({ call, host, policy: given }: Situation): Memory {
  const policy = mapFolders({ ...given, also: [...(given.also ?? []), ...autoMemory(call, host)] }, (folder) =>
    physical(folder),
  );
  const roots = memoryRoots(policy);
  const matcher = createCanonicalMatcher(mapFolders(policy, inMainCheckout));
  const isCanonical = (file: string): boolean => matcher.isCanonical(inMainCheckout(file));
  const { tempRoot } = policy;
  const known = roots.flatMap((root) => knownMemory(root, isCanonical));
  const links = known.flatMap(({ file, isLink }) => (isLink ? { link: file, target: physical(file) } : []));

  function named(entry: string): string | undefined {
    if (isInside(tempRoot, entry)) return undefined;
    const aliases = links.flatMap(({ link, target }) => {
      const rest = relativeInside(target, entry);
      return rest === undefined ? [] : path.join(link, rest);
    });
    return [entry, ...aliases].find(isCanonical);
  }

  function under(folder: string): string | undefined {
    const linked = links.find(({ target }) => isInside(folder, target));
    if (linked) return linked.link;
    for (const { root } of roots) {
      const start = isInside(folder, root) ? root : folder;
      if (!isInside(inMainCheckout(root), inMainCheckout(start)) || isInside(tempRoot, start)) continue;
      for (const inner of descendants(start)) if (isCanonical(path.join(start, inner))) return path.join(start, inner);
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

  function changedBy({ file, reach }: Write): string | undefined {
    if (file.startsWith(UNKNOWN)) {
      const tail = path.posix.normalize(file.replace(/^[^/]*\/*/, ''));
      return matcher.matches(tail) ? tail : undefined;
    }
    // With a trailing slash, a link stands for the folder behind it.
    const entry = file.endsWith('/') ? physical(file) : entryOf(file);
    if (reach === 'content') return named(entry) ?? named(physical(entry)) ?? hardLinked(entry);
    return named(entry) ?? (reach === 'tree' && physical(entry) === entry ? under(entry) : undefined);
  }

  function snapshot(): Signatures {
    const own = worktreeOf(physical(call.cwd ?? host.root));
    const copies = own ? roots.map((each) => ({ ...each, root: inWorktree(own, each.root) })) : [];
    const all = snapshotMemory({ ...policy, also: [...(policy.also ?? []), ...copies] });
    return new Map([...all].filter(([file]) => isCanonical(file) && (worktreeOf(file) ?? own) === own));
  }

  return { changedBy, snapshot };
}

/** What is canonical in the root and in the folders that the patterns name. */
function knownMemory({ root, canonical }: MemoryRoot, isCanonical: (file: string) => boolean) {
  const named = canonical.map((pattern) => path.dirname(pattern.replace(/[*?[].*/s, 'x')));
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

/** Whether one of two paths lies in the other. */
export function overlap(one: string, other: string): boolean {
  return isInside(one, other) || isInside(other, one);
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
