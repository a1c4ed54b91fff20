import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { decodeText } from '@subagent-doctrine/policy';
import picomatch from 'picomatch';
import { displayPath } from '../../workspace/paths.js';
import { isObject, stringsIn } from './json-file.js';

const require = createRequire(import.meta.url);

/** A test for the folders that a package lists as its workspaces. Undefined when it has no list. */
export function workspaceMatcher(folder: string, field: unknown): ((member: string) => boolean) | undefined {
  const lines = [field, pnpmWorkspace(folder)].flatMap((list) => stringsIn(isObject(list) ? list.packages : list));
  const globs = (excepts: boolean): string[] =>
    lines
      .filter((line) => line.startsWith('!') === excepts)
      .map((line) => line.replaceAll('\\', '/').replace(/^!?(?:\.?\/)?|\/$/g, '') || '.');
  if (lines.length === 0) return undefined;
  const matches = picomatch(globs(false), { dot: true, ignore: globs(true) });
  return (member) => matches(displayPath(folder, member));
}

/** Without a list that can be read, every package counts. That only means more is followed. */
function pnpmWorkspace(folder: string): unknown {
  try {
    const text = decodeText(fs.readFileSync(path.join(folder, 'pnpm-workspace.yaml')));
    return (require('yaml') as typeof import('yaml')).parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}
