import fs from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { isBypassed, unguarded } from '../core/bypass.js';
import { currentFrame, mayWriteMemory } from '../core/scope.js';
import { Attempt, Tolerated } from '../memory/attempt.js';
import { appendInstead, forgetDiverted, memoryMeantBy } from '../memory/descriptors.js';
import { forgetInventory } from '../memory/inventory.js';
import { FILE_HANDLE_OPERATIONS, FS_OPERATIONS, type Operation } from '../memory/operations.js';
import { excuseOwnWrite, forgetDescriptor } from '../memory/own-writes.js';
import { excuseWrite, isWatching } from '../memory/watch.js';
import { patch, type AnyFunction } from './patch.js';
import { CALLBACK, ending, PROMISE, SYNC, type Step, type Style } from './styles.js';

export function guardFs(): void {
  guardFileHandles();
  for (const [name, operation] of Object.entries(FS_OPERATIONS)) {
    patch(fs, `${name}Sync`, (original) => guard(original, name, operation, SYNC));
    patch(fs, name, (original) => guard(original, name, operation, CALLBACK));
    patch(fs.promises, name, (original) => guard(original, name, operation, PROMISE));
  }
  for (const name of ['close', 'closeSync']) {
    patch(fs, name, (close) => (...args) => {
      forgetDescriptor(args[0] as number);
      forgetDiverted(args[0] as number);
      return close(...args);
    });
  }
}

function guard(original: AnyFunction, name: string, operation: Operation, style: Style): AnyFunction {
  const { writes, divert } = operation;
  // Node builds one function from others, which need no second look. Only cp runs the caller's code meanwhile.
  const run = (args: unknown[]) => (name === 'cp' ? original(...args) : unguarded(() => original(...args)));

  function ownWrite(args: unknown[]): unknown {
    const afterwards: Step[] = [];
    try {
      const meant = memoryMeantBy(args[0]);
      if (meant !== undefined) {
        afterwards.push(unguarded(() => excuseWrite(meant, 'file')));
        afterwards.push(unguarded(() => appendInstead(name, args, meant)));
      } else if (style === SYNC && !isWatching()) forgetInventory();
      else afterwards.push(...unguarded(() => excuseOwnWrite(operation, args)));
    } catch (error) {
      ending(afterwards)();
      return style.fail(args, error as Error);
    }
    return style.call(run, args, afterwards.length > 0 ? ending(afterwards) : undefined);
  }

  function foreignWrite(args: unknown[], attempt: Attempt): unknown {
    const ended = ending(attempt.afterwards);
    let done;
    try {
      done = unguarded(() => divert(args, attempt));
    } catch (error) {
      ended();
      return error instanceof Tolerated ? ownWrite(args) : style.fail(args, error as Error);
    }
    if (!done) return style.call(run, args, ended);
    ended();
    return style.succeed(args, done.value);
  }

  return (...args) => {
    if ((writes && !writes(args)) || isBypassed()) return original(...args);
    const frame = currentFrame();
    return mayWriteMemory(frame) ? ownWrite(args) : foreignWrite(args, new Attempt(frame.scope, name));
  };
}

/** Node does not export the FileHandle class, so its methods are patched when the first handle is opened. */
function guardFileHandles(): void {
  const { open } = fs.promises;
  let isPatched = false;

  function patchClassOf(handle: FileHandle): FileHandle {
    if (isPatched) return handle;
    isPatched = true;
    for (const [name, operation] of Object.entries(FILE_HANDLE_OPERATIONS)) {
      patch(Object.getPrototypeOf(handle) as object, name, (method) => {
        // The guard swaps a handle on memory for the path that the call should go to.
        const call: AnyFunction = (target, ...args) =>
          typeof target === 'string' ? callOnCopy(target, method, args) : method.apply(target, args);
        const guardedCall = guard(call, name, operation, PROMISE);
        return function (...args) {
          return guardedCall(this, ...args);
        };
      });
    }
    return handle;
  }

  async function callOnCopy(file: string, method: AnyFunction, args: unknown[]): Promise<unknown> {
    const copy = await open(file, 'a');
    try {
      return await method.apply(copy, args);
    } finally {
      await copy.close();
    }
  }

  patch(fs.promises, 'open', (original) => (...args) => {
    const opening = original(...args) as Promise<FileHandle>;
    return isPatched ? opening : opening.then(patchClassOf);
  });
}
