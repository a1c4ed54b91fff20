// Every guarded process pays for what is loaded at its start, so these wait for their first use.
import { lazy } from '@subagent-doctrine/policy';
import { unguarded } from './core/bypass.js';

// A loader's hook can write to its cache, which must not ask for the part that is being loaded.
const part = <T>(load: () => T) => lazy(() => unguarded(load));

export const memory = part(() => module.require('./memory/index.js') as typeof import('./memory/index.js'));
export const updates = part(() => module.require('./memory/update.js') as typeof import('./memory/update.js'));
export const processes = part(() => module.require('./process/index.js') as typeof import('./process/index.js'));
