// The three ways in which an `fs` function answers.
import { guarded, unguarded } from '../core/bypass.js';
import type { AnyFunction, Form } from './functions.js';

export type Step = (value?: unknown) => void;

interface Style {
  /** Makes a call that has been judged, and runs `ended` with its value just before the caller learns how it went. */
  call(run: (args: unknown[]) => unknown, args: unknown[], ended?: Step): unknown;
  succeed(args: unknown[], value: unknown): unknown;
  fail(args: unknown[], error: Error): unknown;
}

const SYNC: Style = {
  call(run, args, ended) {
    let value;
    try {
      return (value = run(args));
    } finally {
      ended?.(value);
    }
  },
  succeed: (_args, value) => value,
  fail(_args, error) {
    throw error;
  },
};

const CALLBACK: Style = {
  call(run, args, ended) {
    const index = args.findLastIndex((arg) => typeof arg === 'function');
    const callback = args[index] as AnyFunction | undefined;
    if (!callback) return SYNC.call(run, args, ended);
    const answer = (...results: unknown[]): void => {
      ended?.(results[1]);
      // Node answers at once when the call's signal is already aborted.
      guarded(() => callback(...results));
    };
    try {
      return run(args.with(index, answer));
    } catch (error) {
      ended?.();
      throw error;
    }
  },
  succeed: (args, value) => callBack(args, value === undefined ? [null] : [null, value]),
  fail: (args, error) => callBack(args, [error]),
};

const PROMISE: Style = {
  call(run, args, ended) {
    const pending = run(args) as Promise<unknown>;
    if (!ended) return pending;
    return pending.then(
      (value) => {
        ended(value);
        return value;
      },
      (error: unknown) => {
        ended();
        throw error;
      },
    );
  },
  succeed: (_args, value) => Promise.resolve(value),
  fail: (_args, error) => Promise.reject(error),
};

export const STYLES: Record<Form, Style> = { sync: SYNC, callback: CALLBACK, promise: PROMISE };

function callBack(args: unknown[], results: unknown[]): void {
  process.nextTick(args.findLast((arg) => typeof arg === 'function') as AnyFunction, ...results);
}

/** Runs each step once, however often the result is called. */
export function ending(steps: Step[]): Step {
  return (value) => unguarded(() => steps.splice(0).forEach((step) => step(value)));
}
