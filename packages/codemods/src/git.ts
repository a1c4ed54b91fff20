import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { findUp } from '@subagent-doctrine/policy';

/** Untracked files are asked for, because `status.showUntrackedFiles` may hide them and git cannot restore them. */
const STATUS = ['--no-optional-locks', 'status', '--porcelain', '--untracked-files=normal'];

/** Throws unless git could undo the run on its own. A folder outside any repository passes. */
export function assertCleanTrees(folders: string[]): void {
  const roots = folders.flatMap((folder) => findUp(folder, (each) => fs.existsSync(path.join(each, '.git'))) ?? []);
  for (const cwd of new Set(roots)) {
    const { error, status, stdout, stderr } = spawnSync('git', STATUS, {
      cwd,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    if (error || status !== 0) {
      const cause = error?.message ?? stderr.split('\n')[0] ?? '';
      throw new Error(`git cannot say whether ${cwd} is clean (${cause}). Pass --force to go on anyway.`);
    }
    if (stdout !== '') {
      const example = stdout.slice(3, stdout.indexOf('\n'));
      throw new Error(
        `The git tree has uncommitted changes, such as ${example}. Commit or stash them, or pass --force.`,
      );
    }
  }
}

/** What git prints, or nothing where it is absent or has no repository. */
export function askGit(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', args, { cwd, encoding: 'utf8' });
  return status === 0 ? stdout.replace(/\n$/, '') : undefined;
}
