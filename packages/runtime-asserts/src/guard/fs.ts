import fs from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { isBypassed } from '../core/bypass.js';
import { FILE_HANDLE_METHODS, FS_FUNCTIONS, WRITES_IF } from '../memory/functions.js';
import type { AnyFunction, Form, FsFunction } from '../memory/functions.js';
import { memory } from '../parts.js';
import { patch } from './patch.js';

let hasJudged = false;

export function guardFs(): void {
  guardFileHandles();
  for (const name of FS_FUNCTIONS) {
    patch(fs, `${name}Sync`, (original) => guard(original, name, 'sync'));
    patch(fs, name, (original) => guard(original, name, 'callback'));
    patch(fs.promises, name, (original) => guard(original, name, 'promise'));
  }
  for (const name of ['close', 'closeSync']) {
    patch(fs, name, (close) => (...args) => {
      if (hasJudged) memory().descriptorClosed(args[0] as number);
      return close(...args);
    });
  }
}

function guard(original: AnyFunction, name: FsFunction, form: Form): AnyFunction {
  const writes = WRITES_IF[name];
  let judged: ((args: unknown[]) => unknown) | undefined;
  return (...args) => {
    if ((writes && !writes(args)) || isBypassed()) return original(...args);
    judged ??= memory().judge(original, name, form);
    hasJudged = true;
    return judged(args);
  };
}

/** Node does not export the FileHandle class, so its methods are patched when the first handle is opened. */
function guardFileHandles(): void {
  const { open } = fs.promises;
  let isPatched = false;

  function patchClassOf(handle: FileHandle): FileHandle {
    if (isPatched) return handle;
    isPatched = true;
    for (const name of FILE_HANDLE_METHODS) {
      patch(Object.getPrototypeOf(handle) as object, name, (method) => {
        // The guard swaps a handle on memory for the path that the call should go to.
        const call: AnyFunction = (target, ...args) =>
          typeof target === 'string' ? callOnCopy(target, method, args) : method.apply(target, args);
        const guardedCall = guard(call, name, 'promise');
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
