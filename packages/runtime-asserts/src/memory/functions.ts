// The `fs` functions that can change a file, by the name of the callback form. The guard needs no more until one runs.
import fs from 'node:fs';

export type AnyFunction = (this: unknown, ...args: unknown[]) => unknown;

export type Form = 'sync' | 'callback' | 'promise';

export const FILE_HANDLE_METHODS = [
  'write',
  'writev',
  'writeFile',
  'appendFile',
  'truncate',
  'chmod',
  'chown',
  'utimes',
] as const;

export const FS_FUNCTIONS = [
  ...FILE_HANDLE_METHODS,
  ...(['open', 'readFile', 'ftruncate', 'fchmod', 'fchown', 'futimes', 'lchmod', 'lchown', 'lutimes'] as const),
  ...(['unlink', 'rm', 'rmdir', 'mkdir', 'mkdtemp', 'mkdtempDisposable'] as const),
  ...(['copyFile', 'cp', 'rename', 'link', 'symlink'] as const),
] as const;

export type FsFunction = (typeof FS_FUNCTIONS)[number];

/** For the functions that usually read. */
export const WRITES_IF: Partial<Record<FsFunction, (args: unknown[]) => boolean>> = {
  open: (args) => isWriteFlag(args[1]),
  readFile: (args) => isWriteFlag((args[1] as { flag?: unknown } | null | undefined)?.flag),
};

const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND } = fs.constants;

function isWriteFlag(flag: unknown): boolean {
  if (typeof flag === 'number') return (flag & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND)) !== 0;
  return typeof flag === 'string' && flag !== 'r' && /[wa+]/.test(flag);
}
