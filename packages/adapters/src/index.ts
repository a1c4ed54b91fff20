// Each framework has a subpath of its own, so that this entry needs none of them.
import { fileURLToPath } from 'node:url';

export type { DelegationOptions } from './delegate.js';

/** The folder of the Cowork and Claude Code plugin, for `claude --plugin-dir` or to copy. */
export const pluginPath: string = fileURLToPath(new URL('../plugin', import.meta.url));
