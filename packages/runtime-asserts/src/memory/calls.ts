// What becomes of one `fs` call that can change a file.
import { unguarded } from '../core/bypass.js';
import { currentFrame, mayWriteMemory } from '../core/scope.js';
import { Attempt, Tolerated } from './attempt.js';
import { appendInstead, forgetDiverted, isDiverted, memoryMeantBy } from './descriptors.js';
import type { AnyFunction, Form, FsFunction } from './functions.js';
import { forgetInventory } from './inventory.js';
import { FS_OPERATIONS } from './operations.js';
import { excuseOwnWrite, forgetDescriptor } from './own-writes.js';
import { ending, STYLES, type Step } from './styles.js';
import { excuseWrite, isWatching } from './watch.js';

export function descriptorClosed(descriptor: number): void {
  forgetDescriptor(descriptor);
  forgetDiverted(descriptor);
}

export function judge(original: AnyFunction, name: FsFunction, form: Form): (args: unknown[]) => unknown {
  const [operation, style] = [FS_OPERATIONS[name], STYLES[form]];
  // Node builds one function from others, which need no second look. Only cp runs the caller's code meanwhile.
  const run = (args: unknown[]) => (name === 'cp' ? original(...args) : unguarded(() => original(...args)));

  function ownWrite(args: unknown[]): unknown {
    if (isDiverted(args[0])) return ownWriteThroughCopy(args);
    if (form === 'sync' && !isWatching() && !currentFrame().committing) {
      forgetInventory();
      return run(args);
    }
    const afterwards = unguarded(() => excuseOwnWrite(operation, args));
    return style.call(run, args, afterwards.length > 0 ? ending(afterwards) : undefined);
  }

  function ownWriteThroughCopy(args: unknown[]): unknown {
    const afterwards: Step[] = [];
    try {
      const meant = memoryMeantBy(args[0]);
      if (meant !== undefined) {
        afterwards.push(unguarded(() => excuseWrite(meant, 'file')));
        afterwards.push(unguarded(() => appendInstead(name, args, meant)));
      }
    } catch (error) {
      ending(afterwards)();
      return style.fail(args, error as Error);
    }
    return afterwards.length > 0 ? style.call(run, args, ending(afterwards)) : ownWrite(args);
  }

  function foreignWrite(args: unknown[], attempt: Attempt): unknown {
    const ended = ending(attempt.afterwards);
    let done;
    try {
      done = unguarded(() => operation.divert(args, attempt));
    } catch (error) {
      ended();
      return error instanceof Tolerated ? ownWrite(args) : style.fail(args, error as Error);
    }
    if (!done) return style.call(run, args, ended);
    ended();
    return style.succeed(args, done.value);
  }

  return (args) => {
    const frame = currentFrame();
    return mayWriteMemory(frame) ? ownWrite(args) : foreignWrite(args, new Attempt(frame.scope, name));
  };
}
