import path from 'node:path';
import { findPolicy, relativeInside, type Policy } from '@subagent-doctrine/policy';

/** Found as the runtime finds it, since that is what wrote the log. */
export function projectPolicy(): Policy {
  return findPolicy(process.cwd());
}

/** Relative, when it is under the working directory. */
export function shortPath(file: string): string {
  return relativeInside(process.cwd(), path.normalize(file)) ?? file;
}
