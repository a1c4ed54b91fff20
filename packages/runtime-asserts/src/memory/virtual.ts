// Memory that a framework keeps off the disk, under paths of its own that start at "/".
import fs from 'node:fs';
import path from 'node:path';
import { unguarded } from '../core/bypass.js';
import { currentScope, isOrchestrator, policy } from '../core/scope.js';
import { Attempt, Tolerated } from './attempt.js';
import { layout } from './inventory.js';
import { KEPT_FOLDER, VIRTUAL_FOLDER } from './kept.js';

/** Whether the path is canonical and the calling code is a subagent. */
export function isGuardedPath(given: string): boolean {
  const name = path.posix.join('/', given);
  const relative = path.relative(policy().memoryRoot, name);
  // A model may also use the path that the file would have on disk.
  const isMemory = layout().matches(relative.startsWith('..') ? name.slice(1) : relative) || layout().isCanonical(name);
  return isMemory && !isOrchestrator(currentScope());
}

/** Reports a write to such a path, and keeps what `change` makes of the last kept text. False if it is to go ahead. */
export function ignoreVirtualWrite(
  given: string,
  operation: string,
  change?: (kept: string | undefined) => string | Uint8Array,
): boolean {
  const name = path.posix.join('/', given);
  const scope = currentScope();
  const attempt = new Attempt(scope, operation, true);
  try {
    const keptAt = path.join(scope.tempDir, KEPT_FOLDER, VIRTUAL_FOLDER, name);
    if (!change) attempt.ignore(name);
    else {
      unguarded(() =>
        attempt.keepAt(name, keptAt, () => {
          fs.writeFileSync(keptAt, change(fs.existsSync(keptAt) ? fs.readFileSync(keptAt, 'utf8') : undefined));
        }),
      );
    }
    return true;
  } catch (error) {
    if (error instanceof Tolerated) return false;
    throw error;
  } finally {
    for (const step of attempt.afterwards) step();
  }
}
