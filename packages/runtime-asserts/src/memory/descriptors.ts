// A descriptor that was opened on memory by code that may not write it leads to a kept copy. Others may use it later.
import fs from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { DoctrineViolation } from '../core/violation.js';

interface Diverted {
  /** The canonical path that its opener asked for. */
  file: string;
  appends: boolean;
  inode: number;
}

const diverted = new Map<number, Diverted>();

export function descriptorOf(target: unknown): number | undefined {
  if (typeof target === 'number') return target;
  const descriptor = (target as Partial<FileHandle> | null | undefined)?.fd;
  return typeof descriptor === 'number' ? descriptor : undefined;
}

export function fstat(descriptor: number): fs.Stats | undefined {
  try {
    return fs.fstatSync(descriptor);
  } catch {
    return undefined;
  }
}

export function isAppendFlag(flag: unknown): boolean {
  return typeof flag === 'number'
    ? (flag & fs.constants.O_APPEND) !== 0
    : typeof flag === 'string' && flag.includes('a');
}

export function noteDiverted(opened: unknown, file: string, flag: unknown): void {
  const descriptor = descriptorOf(opened);
  if (descriptor === undefined) return;
  diverted.set(descriptor, { file, appends: isAppendFlag(flag), inode: fs.fstatSync(descriptor).ino });
}

/** For a descriptor that has been closed. */
export function forgetDiverted(descriptor: number): void {
  diverted.delete(descriptor);
}

export function isDiverted(target: unknown): boolean {
  return diverted.size > 0 && diverted.has(descriptorOf(target) ?? -1);
}

/** The file that the orchestrator means when she writes to `target`. Throws when her write cannot land there. */
export function memoryMeantBy(target: unknown): string | undefined {
  const descriptor = descriptorOf(target);
  const known = descriptor === undefined ? undefined : diverted.get(descriptor);
  if (descriptor === undefined || !known) return undefined;
  if (fstat(descriptor)?.ino !== known.inode) return void diverted.delete(descriptor);
  if (known.appends) return known.file;
  const cause = `${known.file} was opened by code that may not write it, so this leads to a copy.`;
  throw new DoctrineViolation('MEMORY_WRITE', `${cause} Open the file again as the orchestrator.`);
}

/**
 * Points a call on a descriptor or a FileHandle at the end of `file`: the position is unknown, and appending loses
 * nothing. Returns what to do once the call has ended.
 */
export function appendInstead(operation: string, args: unknown[], file: string): () => void {
  if (typeof args[0] === 'number') {
    const descriptor = (args[0] = fs.openSync(file, 'a'));
    return () => fs.closeSync(descriptor);
  }
  args[0] = file;
  const [, , options] = args;
  if (operation === 'writeFile')
    args[2] = { ...(typeof options === 'object' ? options : { encoding: options }), flag: 'a' };
  return () => undefined;
}
