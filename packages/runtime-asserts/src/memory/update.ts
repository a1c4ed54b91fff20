// Reads, changes and replaces one file, in turns with every other update of it.
import fs, { type PathLike } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { decodeText, encodeLike } from '@subagent-doctrine/policy';
import { lock } from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';
import { unguarded } from '../core/bypass.js';
import { assertMayCommit } from '../core/commit.js';
import { emit } from '../core/events.js';
import { currentFrame, runInFrame } from '../core/scope.js';
import { errorCode } from '../core/violation.js';
import { memoryBehind } from './locate.js';
import { pathText, physical } from './paths.js';
import { LOCK_SUFFIX } from './survey.js';
import { excuseWrite, isBeingWritten } from './watch.js';

type Change = (text: string) => string | Promise<string>;

/** A live holder refreshes its lock. One that crashed holds it for this long, and at most a second more. */
const STALE_MS = 6000;
const RETRY_MS = 20;
const MAX_TRIES = 10;

/** For each file, the last update that this process has queued. */
const queues = new Map<string, Promise<unknown>>();

/** The lock is no write to memory, wherever it lies. */
const lockFs = Object.fromEntries(
  (['mkdir', 'stat', 'utimes', 'rmdir', 'rmdirSync'] as const).map((name) => [
    name,
    (...args: unknown[]) => unguarded(() => (fs[name] as (...args: unknown[]) => unknown)(...args)),
  ]),
);

export async function updateMemory(target: PathLike, change: Change): Promise<void> {
  const name = pathText(target);
  if (!name) throw new TypeError('updateMemory() needs a path: a string, a Buffer or a file URL.');
  if (typeof change !== 'function')
    throw new TypeError('updateMemory() needs a function from the old text to the new.');
  const frame = currentFrame();
  assertMayCommit(frame.scope);
  const file = physical(name);
  if (frame.updating?.has(file)) throw new Error(`An update of ${file} cannot wait for another update of that file.`);

  const updating = new Set(frame.updating).add(file);
  const turn = (queues.get(file) ?? Promise.resolve()).then(() =>
    whileLocked(file, () => update(file, (text) => runInFrame({ ...frame, updating }, () => change(text)))),
  );
  const over = turn.catch(() => undefined);
  queues.set(file, over);
  await over;
  updating.clear();
  if (queues.get(file) === over) queues.delete(file);
  await turn;
  emit(frame.scope, { type: 'memory.committed', paths: [file] });
}

async function whileLocked(file: string, work: () => Promise<void>): Promise<void> {
  const folder = path.dirname(file);
  if (!fs.existsSync(folder)) asOwnWrite(folder, () => fs.mkdirSync(folder, { recursive: true }));
  // A lock that was lost needs no answer here, because `update` replaces only what it has read.
  const options = { lockfilePath: beside(file, ''), realpath: false, stale: STALE_MS, fs: lockFs, onCompromised() {} };
  for (;;) {
    const release = await lock(file, options).catch((error: unknown) => {
      if (errorCode(error) !== 'ELOCKED') throw error;
    });
    if (release) return work().finally(() => release().catch(() => undefined));
    await sleep(Math.random() * RETRY_MS);
  }
}

/** A plain write takes no lock. When one comes between, the change is made again from the newer text. */
async function update(file: string, change: Change): Promise<void> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const before = readOrEmpty(file);
    const text = decodeText(before);
    if (!encodeLike(before, text).equals(before)) throw new Error(`${file} is not valid UTF-8, so it was not updated.`);
    const changed: unknown = await change(text);
    if (typeof changed !== 'string') {
      throw new TypeError(`An update must return the new text of ${file}, not ${typeof changed}. Nothing was changed.`);
    }
    while (isBeingWritten(file)) await sleep(1);
    if (asOwnWrite(file, () => replace(file, before, encodeLike(before, changed)))) return;
  }
  throw new Error(`${file} was written by other code during each of ${MAX_TRIES} tries, so it was not updated.`);
}

/** False when the file no longer holds `before`. */
function replace(file: string, before: Buffer, after: Buffer): boolean {
  // The note names the draft, so that the next update can remove what a crash has left.
  const note = beside(file, '.draft');
  const leftOver = readOrEmpty(note).toString();
  if (/^\.\d+$/.test(leftOver)) fs.rmSync(file + leftOver, { force: true });

  const overtaken = new Error();
  function fill(draft: string): void {
    fs.writeFileSync(note, path.extname(draft));
    // The library's own write would take a part for the whole on a full disk.
    fs.writeFileSync(draft, after, { flush: true });
    if (!readOrEmpty(file).equals(before)) throw overtaken;
  }
  try {
    writeFileAtomic.sync(file, '', { fsync: false, tmpfileCreated: fill });
    return true;
  } catch (error) {
    if (error !== overtaken) throw error;
    return false;
  } finally {
    fs.rmSync(note, { force: true });
  }
}

function asOwnWrite<T>(file: string, write: () => T): T {
  return unguarded(() => {
    const memory = memoryBehind(file);
    const ended = memory === undefined ? undefined : excuseWrite(memory, 'file');
    try {
      return write();
    } finally {
      ended?.();
    }
  });
}

/** Beside the file, since orchestrators with different configs can share it. */
function beside(file: string, kind: string): string {
  return path.join(path.dirname(file), `.${path.basename(file)}${kind}${LOCK_SUFFIX}`);
}

function readOrEmpty(file: string): Buffer {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return Buffer.alloc(0);
    throw error;
  }
}
