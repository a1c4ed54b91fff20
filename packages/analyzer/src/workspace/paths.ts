import fs from 'node:fs';
import path from 'node:path';
import { relativeInside } from '@subagent-doctrine/policy';

export function isInside(folder: string, file: string): boolean {
  return relativeInside(folder, file) !== undefined;
}

/** `file` as reports show it: relative to `folder`, with forward slashes. */
export function displayPath(folder: string, file: string): string {
  return path.relative(folder, file).replaceAll(path.sep, '/') || '.';
}

/** The path with its links followed, as import resolution spells it. The tail need not exist. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPath(parent), path.basename(file));
  }
}

/** Undefined for whatever cannot be reached: an absent file, a dangling link, a loop of links. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? String(error);
}
