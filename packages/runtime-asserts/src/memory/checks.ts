// For code that asks before it writes.
import type { PathLike } from 'node:fs';
import { writeViolation } from '../core/commit.js';
import { enforce } from '../core/events.js';
import { currentFrame, mayWriteMemory } from '../core/scope.js';
import { memoryAtOrUnder, memoryBehind } from './locate.js';
import { pathText } from './paths.js';

export function assertCanWrite(target: PathLike): void {
  const file = pathText(target);
  if (file === undefined) throw new TypeError('assertCanWrite() needs a path: a string, a Buffer or a file URL.');
  const frame = currentFrame();
  const memory = mayWriteMemory(frame) ? undefined : (memoryBehind(file) ?? memoryAtOrUnder(file));
  if (memory !== undefined) enforce(frame.scope, writeViolation(frame.scope, memory), { path: memory });
}
