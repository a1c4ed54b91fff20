import { lazy } from '@subagent-doctrine/policy';
import type { Effects, Options } from './state.js';

/** The parser is most of this package's weight, and many processes never need it. */
const walker = lazy(() => module.require('./walker.js') as typeof import('./walker.js'));

/**
 * Follows a shell script, or the words that a process is started with, without running anything.
 * It goes through every branch.
 */
export function effectsOf(command: string | readonly string[], options: Options = {}): Effects {
  return walker().walk(command, options);
}
