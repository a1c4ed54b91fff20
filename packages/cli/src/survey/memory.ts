import fs from 'node:fs';
import path from 'node:path';
import type { MemoryWrite } from '@subagent-doctrine/analyzer';
import { createCanonicalMatcher, DEFAULTS, groupBy } from '@subagent-doctrine/policy';
import type { Clues } from './clues.js';
import {
  COMMON_METHOD,
  folded,
  MEMORY_FILE,
  MEMORY_FOLDER,
  MEMORY_PATH_FUNCTION,
  MEMORY_STORE,
  WRITING_METHOD,
} from './names.js';
import { byFrequency, type Proposal, type Trial } from './trial.js';

const SEARCH_DEPTH = 3;
const NOT_SEARCHED = /^(?:node_modules|\.git|_infra|tests?|__tests__|fixtures|docs|examples?)$/;
const STANDARD_FILES = DEFAULTS.memory.canonical.filter((pattern) => !pattern.startsWith('/'));

export interface MemoryProposals {
  root?: Proposal;
  /** Empty when the default list covers everything that is written. */
  canonical: Proposal[];
  paths: Proposal[];
  writers: Proposal[];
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
    .filter(({ word }) => MEMORY_PATH_FUNCTION.test(folded(word)))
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

  const coversSource = (pattern: string): boolean => {
    const { isCanonical } = createCanonicalMatcher(
      trial.policy({ memory: { root: root?.value, canonical: [pattern] } }),
    );
    return [...trial.sources.keys()].some(isCanonical);
  };
  const patterns = groupBy(writes, ({ target }) => patternsFor(target, names).find((each) => !coversSource(each)));
  const extra = [...patterns].flatMap(([value, sites]) =>
    value === undefined ? [] : { value, evidence: `written at ${trial.cite(sites)}` },
  );
  const standard = DEFAULTS.memory.canonical.filter((value) => !coversSource(value));
  const isStandard = extra.length === 0 && standard.length === DEFAULTS.memory.canonical.length;
  const canonical = isStandard ? [] : [...standard.map((value) => ({ value, evidence: '' })), ...extra];
  return { root, canonical, paths, writers: proposeWriters(clues, writes, trial) };
}

/** The patterns that would cover a target, the widest first. A folder is anchored, since its name is a common one. */
function patternsFor(target: string, names: string[]): string[] {
  const segments = (target.split(', ')[0] ?? '').split('/');
  const at = segments.findIndex((segment) => names.includes(segment));
  const name = segments[at];
  if (name === undefined) return [];
  if (MEMORY_FILE.test(name)) return [name];
  const folder = `/${segments.slice(0, at + 1).join('/')}`;
  const extension = path.extname(segments.at(-1) ?? '');
  return extension === '' ? [folder] : [folder, `${folder}/**/*${extension}`];
}

/** The methods that change a memory store, unless it keeps files whose writes are seen already. */
function proposeWriters({ definitions }: Clues, writes: MemoryWrite[], trial: Trial): Proposal[] {
  const methods = definitions
    .filter(({ owner = '', word, isPrivate }) => MEMORY_STORE.test(owner) && WRITING_METHOD.test(word) && !isPrivate)
    .filter(({ file }) => !writes.some((write) => write.file === file));
  return methods.map((method) => {
    const unsure =
      COMMON_METHOD.test(method.word) &&
      methods.some(({ owner, word }) => owner === method.owner && !COMMON_METHOD.test(word));
    return {
      value: trial.symbolOf(method),
      evidence: unsure ? 'other objects have such a method too' : 'by its name',
      unsure,
    };
  });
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
