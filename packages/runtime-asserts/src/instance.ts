import type * as implementation from './runtime.js';

const INSTANCE = Symbol.for('subagent-doctrine.runtime.v1');
const registry = globalThis as { [INSTANCE]?: typeof implementation };

/** The first copy of this package to load serves the whole process, so there is one guard and one set of levels. */
export const runtime = (registry[INSTANCE] ??= module.require('./bundle/runtime.js') as typeof implementation);
