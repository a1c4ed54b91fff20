import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { decodeText, findUp, relativeInside } from '@subagent-doctrine/policy';
import type ignore from 'ignore';

const require = createRequire(import.meta.url);

interface Layer {
  folder: string;
  patterns: ignore.Ignore;
}

/** The .gitignore files that apply in one folder, the nearest first. */
export type Gitignore = readonly Layer[];

/** The folders above `root` whose .gitignore files reach into it, the outermost first. */
export function foldersAbove(root: string): string[] {
  const passed: string[] = [];
  const repository = findUp(root, (folder) => {
    if (folder !== root) passed.unshift(folder);
    return fs.existsSync(path.join(folder, '.git'));
  });
  return repository === undefined ? [] : passed;
}

/** The rules for what `folder` holds. Those that ignore the folder itself are dropped, since it is being entered. */
export function enterFolder(outer: Gitignore, folder: string, hasOwnFile = true): Gitignore {
  const kept = outer.filter((layer) => !isGitIgnored([layer], folder, true));
  const text = hasOwnFile ? readIfPresent(path.join(folder, '.gitignore')) : undefined;
  if (!text) return kept;
  const create = require('ignore') as typeof ignore;
  return [{ folder, patterns: create({ ignorecase: false, allowRelativePaths: true }).add(text) }, ...kept];
}

export function isGitIgnored(gitignore: Gitignore, file: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of gitignore) {
    const { ignored, unignored } = patterns.test(`${relativeInside(folder, file) ?? ''}${isFolder ? '/' : ''}`);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Like git, this passes over a file that it cannot read. That only means more is checked. */
function readIfPresent(file: string): string | undefined {
  try {
    return decodeText(fs.readFileSync(file));
  } catch {
    return undefined;
  }
}
