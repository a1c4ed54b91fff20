// A subagent's temp folder, and the watch on memory while it runs.
import fs from 'node:fs';
import path from 'node:path';
import { unguarded } from '../core/bypass.js';
import type { Keeper } from '../core/life.js';
import { describeError, errorCode } from '../core/violation.js';
import { KEPT_FOLDER } from './kept.js';
import { listFolder } from './paths.js';
import { startWatching, stopWatching } from './watch.js';

export const keeper: Keeper = {
  begin(scope) {
    try {
      unguarded(() => fs.mkdirSync(scope.tempDir, { recursive: true }));
    } catch (cause) {
      const message = `The subagent's temp folder cannot be made: ${describeError(cause).message}`;
      throw Object.assign(new Error(message, { cause }), { code: errorCode(cause) });
    }
    startWatching(scope);
  },
  end: (scope, goesOn) => ({
    changedMemory: stopWatching(scope),
    artifacts: !goesOn && removeIfEmpty(scope.tempDir) ? [] : filesIn(scope.tempDir, KEPT_FOLDER).sort(),
  }),
};

function removeIfEmpty(folder: string): boolean {
  try {
    unguarded(() => fs.rmdirSync(folder));
    return true;
  } catch {
    return false;
  }
}

function filesIn(folder: string, except?: string): string[] {
  return listFolder(folder)
    .filter(({ name }) => name !== except)
    .flatMap((entry) => (entry.isDirectory() ? filesIn(path.join(folder, entry.name)) : path.join(folder, entry.name)));
}
