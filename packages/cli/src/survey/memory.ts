import fs from 'node:fs';
import path from 'node:path';
import type { MemoryWrite } from '@subagent-doctrine/analyzer';
import { DEFAULTS } from '@subagent-doctrine/policy';
import type { Clues } from './clues.js';
import { folded, MEMORY_FILE, MEMORY_FOLDER, MEMORY_PATH_FUNCTION } from './names.js';
import { byFrequency, type Proposal, type Trial } from './trial.js';

const SEARCH_DEPTH = 3;
const NOT_SEARCHED = /^(?:node_modules|\.git|_infra|tests?|__tests__|fixtures|docs|examples?)$/;
const STANDARD_FILES = DEFAULTS.memory.canonical.filter((pattern) => !pattern.startsWith('/'));

export interface MemoryProposals {
  root?: Proposal;
  /** Empty when the default list covers everything that is written. */
  canonical: Proposal[];
  paths: Proposal[];
}

/** The names in the source that look like memory, and that the defaults do not cover. */
export function memoryCandidates({ strings }: Clues): string[] {
  return [...new Set([...strings].flatMap((text) => text.split(/[\\/]/)))]
    .filter((name) => MEMORY_FILE.test(name) || MEMORY_FOLDER.test(name))
    .filter((name) => !STANDARD_FILES.some((standard) => standard.toLowerCase() === name.toLowerCase()));
}

/** The `memory` of a config under which every candidate is canonical. */
export function memoryOnTrial(names: string[], root = '.'): object {
  return { root, canonical: [...DEFAULTS.memory.canonical, ...names] };
}

/** `writesHere` are the writes found with the candidates on trial at the project's own root. */
export function proposeMemory(names: string[], writesHere: MemoryWrite[], clues: Clues, trial: Trial): MemoryProposals {
  const paths = clues.definitions
    .filter(({ name }) => MEMORY_PATH_FUNCTION.test(folded(name.replace(/^.*\./, ''))))
    .map((definition) => ({ value: trial.symbolOf(definition), evidence: 'by its name' }));

  // A root is taken only if no write is lost by it, and one outside the project only if some are gained.
  let root: Proposal | undefined;
  let writes = writesHere;
  const [onDisk] = foldersWithMemory(trial.root);
  const [atHome] = byFrequency(clues.homeFolders);
  for (const value of [onDisk, atHome]) {
    if (value === undefined || value === '.') continue;
    const found = trial.run({ memory: memoryOnTrial(names, value) }).memoryWrites;
    const isHome = value.startsWith('~');
    if (found.length < writes.length + (isHome ? 1 : 0)) continue;
    root = { value, evidence: isHome ? `written at ${trial.cite(found)}` : 'holds memory files' };
    writes = found;
  }

  const extra = names.flatMap((value) => {
    const sites = writes.filter((write) => isUnder(value, write));
    return sites.length > 0 ? { value, evidence: `written at ${trial.cite(sites)}` } : [];
  });
  const standard = DEFAULTS.memory.canonical.map((value) => ({ value, evidence: '' }));
  return { root, canonical: extra.length > 0 ? [...standard, ...extra] : [], paths };
}

function isUnder(name: string, { target }: MemoryWrite): boolean {
  return target.split('/').includes(name);
}

/** Folders near the top that hold the standard files, the fullest first. Memory is often git-ignored. */
function foldersWithMemory(root: string): string[] {
  const holders: string[] = [];
  const pending = [{ folder: '.', depth: 0 }];
  for (const { folder, depth } of pending) {
    for (const entry of entriesOf(path.join(root, folder))) {
      if (STANDARD_FILES.includes(entry.name)) holders.push(folder);
      if (!entry.isDirectory() || depth === SEARCH_DEPTH || NOT_SEARCHED.test(entry.name)) continue;
      pending.push({ folder: path.posix.join(folder, entry.name), depth: depth + 1 });
    }
  }
  return byFrequency(holders);
}

/** Only a hint is lost with a folder that cannot be read. */
function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
