// Each `fs` function that can change a file, and what becomes of it when the caller may not write memory.
import fs from 'node:fs';
import path from 'node:path';
import { unguarded } from '../core/bypass.js';
import type { Attempt } from './attempt.js';
import { appendInstead, descriptorOf, isAppendFlag, noteDiverted } from './descriptors.js';
import type { FsFunction } from './functions.js';
import { isInside, memoryAt, memoryAtOrUnder, memoryBehind, memoryOpenAs, wouldHoldMemory } from './locate.js';
import { entryOf, listFolder, lstat, pathText } from './paths.js';
import type { Reach } from './watch.js';

/** Changes `args` so that the call misses memory, or does the call's work itself and returns its value. */
type Divert = (args: unknown[], attempt: Attempt) => { value?: unknown } | undefined;

export interface Operation {
  divert: Divert;
  reach: Reach;
  /** The arguments that name what changes. By default the first. */
  targets?: number[];
}

const DONE = {};

/** Bad arguments are not memory: Node rejects them with its own error. */
function locate(target: unknown, byPath: (file: string) => string | undefined): string | undefined {
  const descriptor = descriptorOf(target);
  if (descriptor !== undefined) return memoryOpenAs(descriptor);
  const file = pathText(target);
  return file ? byPath(file) : undefined;
}

const writeContent: Divert = (args, attempt) => {
  const file = locate(args[0], memoryBehind);
  if (file === undefined) return;
  const flag = (args[2] as { flag?: unknown } | null | undefined)?.flag ?? (attempt.operation === 'appendFile' && 'a');
  const copy = attempt.keep(file, isAppendFlag(flag) ? 'at its end' : 'from the original');
  if (descriptorOf(args[0]) === undefined) args[0] = copy;
  else attempt.afterwards.push(appendInstead(attempt.operation, args, copy));
};

const open: Divert = (args, attempt) => {
  const file = locate(args[0], memoryBehind);
  if (file === undefined) return;
  args[0] = attempt.keep(file, isAppendFlag(args[1]) ? 'at its end' : 'from the original');
  attempt.afterwards.unshift((opened) => noteDiverted(opened, file, args[1]));
};

function changeMetadata(byPath: typeof memoryAt): Divert {
  return (args, attempt) => {
    const file = locate(args[0], byPath);
    if (file === undefined) return;
    if (!attempt.seemsToExist(file)) return void (args[0] = attempt.keptPath(file));
    attempt.ignore(file);
    return DONE;
  };
}

const remove: Divert = (args, attempt) => {
  const file = locate(args[0], memoryAtOrUnder);
  if (file === undefined) return spareKeptCopies(args, attempt);
  // The copy is missing too, so Node gives the answer that it has for a missing file.
  if (!attempt.seemsToExist(file)) return void (args[0] = attempt.keptPath(file));
  attempt.remove(file);
  return DONE;
};

/** A subagent that clears its temp folder must not take along what was kept for the orchestrator. */
const spareKeptCopies: Divert = ([target, options], attempt) => {
  const folder = (options as fs.RmOptions | null | undefined)?.recursive ? pathText(target) : undefined;
  const kept = attempt.keptFolder();
  if (!folder || !isInside(entryOf(folder), kept) || !lstat(kept)) return;
  removeAround(kept, entryOf(folder));
  return DONE;
};

const makeFolder: Divert = (args, attempt) => {
  const folder = locate(args[0], memoryAt);
  if (folder === undefined || (lstat(folder) && !attempt.isRemoved(folder))) return;
  fs.mkdirSync(attempt.keep(folder, 'empty'), { recursive: true });
  return { value: (args[1] as fs.MakeDirectoryOptions | null | undefined)?.recursive ? folder : undefined };
};

const makeTempFolder: Divert = (args, attempt) => {
  const sample = locate(args[0], (prefix) => memoryAt(`${prefix}XXXXXX`));
  if (sample === undefined) return;
  attempt.ignore(sample);
  fs.mkdirSync(path.dirname(attempt.keptPath(sample)), { recursive: true });
  args[0] = attempt.keptPath(sample).replace(/X{6}$/, '');
};

const copyFile: Divert = (args, attempt) => {
  args[0] = readableSource(args[0], attempt);
  const file = locate(args[1], memoryBehind);
  if (file !== undefined) args[1] = attempt.keep(file);
};

const copyTree: Divert = (args, attempt) => {
  const options = (typeof args[2] === 'object' ? args[2] : undefined) as fs.CopyOptions | undefined;
  const isOrdinary = (from: string, to: string): boolean =>
    unguarded(() => {
      const file = memoryBehind(to);
      if (file === undefined || attempt.tolerates(file)) return true;
      copyAroundMemory(from, file, attempt);
      return false;
    });
  const filter = (from: string, to: string): boolean | Promise<boolean> => {
    const wanted = options?.filter ? options.filter(from, to) : true;
    if (wanted instanceof Promise) return wanted.then((isWanted) => isWanted && isOrdinary(from, to));
    return wanted && isOrdinary(from, to);
  };
  args[0] = readableSource(args[0], attempt);
  args.splice(2, typeof args[2] === 'function' ? 0 : 1, { ...options, filter });
};

const rename: Divert = (args, attempt) => {
  const [from, to] = args.slice(0, 2).map(pathText);
  // Onto itself a move does nothing, and into itself it fails.
  if (!from || !to || isInside(entryOf(from), entryOf(to))) return;
  const moved = memoryAtOrUnder(from);
  if (moved === undefined && memoryAt(to) === undefined && !wouldHoldMemory(from, entryOf(to))) return;
  const source = moved === undefined ? from : attempt.latest(moved);
  if (moved === undefined || !attempt.seemsToExist(moved)) fs.lstatSync(source);
  if (moved !== undefined) attempt.remove(moved);
  if (lstat(source)) copyAroundMemory(source, to, attempt);
  if (moved === undefined) fs.rmSync(from, { recursive: true });
  return DONE;
};

/** A second name for memory would be a way to write it, so the caller gets a copy. */
const link: Divert = (args, attempt) => {
  const linked = locate(args[0], memoryBehind);
  const made = locate(args[1], memoryAt);
  if (linked === undefined && made === undefined) return;
  if (linked !== undefined) attempt.ignore(linked);
  const source = linked === undefined ? args[0] : attempt.latest(linked);
  const copy = made === undefined ? args[1] : attempt.keep(made);
  fs.copyFileSync(source as fs.PathLike, copy as fs.PathLike, fs.constants.COPYFILE_EXCL);
  return DONE;
};

const symlink: Divert = (args, attempt) => {
  const file = locate(args[1], memoryAt);
  if (file === undefined) return;
  attempt.ignore(file, 'made');
  return DONE;
};

/** A source that exists only as an ignored write is read from its kept copy. */
function readableSource(source: unknown, attempt: Attempt): unknown {
  const file = locate(source, memoryAt);
  return file === undefined || lstat(file) ? source : attempt.latest(file);
}

function removeAround(spared: string, file: string): void {
  if (!isInside(file, spared)) fs.rmSync(file, { recursive: true, force: true });
  else if (file !== spared) for (const { name } of listFolder(file)) removeAround(spared, path.join(file, name));
}

function copyAroundMemory(from: string, to: string, attempt: Attempt): void {
  const stats = fs.lstatSync(from);
  const file = memoryAt(to);
  const copy = file === undefined ? to : attempt.keep(file, 'empty');
  if (copy === from) return;
  if (stats.isDirectory()) {
    fs.mkdirSync(copy, { recursive: true });
    for (const { name } of listFolder(from)) copyAroundMemory(path.join(from, name), path.join(to, name), attempt);
    return;
  }
  fs.rmSync(copy, { force: true });
  // A symlink among the kept copies would lead a later write back out.
  if (stats.isSymbolicLink() && file === undefined) fs.symlinkSync(fs.readlinkSync(from), copy);
  else if (fs.statSync(from, { throwIfNoEntry: false })?.isFile()) fs.copyFileSync(from, copy);
}

const CONTENT: Operation = { divert: writeContent, reach: 'file' };
const METADATA: Operation = { divert: changeMetadata(memoryBehind), reach: 'file' };
const LINK_METADATA: Operation = { divert: changeMetadata(memoryAt), reach: 'entry' };
const TEMP_FOLDER: Operation = { divert: makeTempFolder, reach: 'new name' };

/** The sync, callback and promise forms take the same arguments. */
export const FS_OPERATIONS: Record<FsFunction, Operation> = {
  writeFile: CONTENT,
  appendFile: CONTENT,
  truncate: CONTENT,
  write: CONTENT,
  writev: CONTENT,
  ftruncate: CONTENT,
  open: { divert: open, reach: 'file' },
  readFile: CONTENT,
  chmod: METADATA,
  chown: METADATA,
  utimes: METADATA,
  fchmod: METADATA,
  fchown: METADATA,
  futimes: METADATA,
  lchmod: LINK_METADATA,
  lchown: LINK_METADATA,
  lutimes: LINK_METADATA,
  unlink: { divert: remove, reach: 'entry' },
  rm: { divert: remove, reach: 'tree' },
  rmdir: { divert: remove, reach: 'tree' },
  mkdir: { divert: makeFolder, reach: 'entry' },
  mkdtemp: TEMP_FOLDER,
  mkdtempDisposable: TEMP_FOLDER,
  copyFile: { divert: copyFile, reach: 'file', targets: [1] },
  cp: { divert: copyTree, reach: 'tree', targets: [1] },
  rename: { divert: rename, reach: 'tree', targets: [0, 1] },
  link: { divert: link, reach: 'entry', targets: [0, 1] },
  symlink: { divert: symlink, reach: 'entry', targets: [1] },
};
