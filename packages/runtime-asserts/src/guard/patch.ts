import type { AnyFunction } from '../memory/functions.js';

/** Replaces a function, if this Node has it, and keeps its name, length and `promisify` hints. */
export function patch(owner: object, name: string, wrap: (original: AnyFunction) => AnyFunction): void {
  const functions = owner as Record<string, unknown>;
  const original = functions[name];
  if (typeof original !== 'function') return;
  const wrapper = wrap(original as AnyFunction);
  for (const key of Reflect.ownKeys(original)) {
    const property = Object.getOwnPropertyDescriptor(original, key);
    if (property && key !== 'prototype') Object.defineProperty(wrapper, key, property);
  }
  functions[name] = wrapper;
}
