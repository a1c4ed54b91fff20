// Where a Claude Code session keeps memory: in the project's roots, in their copies in worktrees, and in auto memory.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findUp, relativeInside, type MemoryRoot } from '@subagent-doctrine/policy';
import { claudeHome, readJson, readText } from './files.js';
import type { Host } from './host.js';
import type { HookCall } from './input.js';

const WORKTREE = /^(.*?)(?:[\\/]\.claude[\\/]worktrees[\\/][^\\/]+)+/;

/** The worktree of Claude Code's that a path lies in. */
export const worktreeOf = (file: string): string | undefined => WORKTREE.exec(file)?.[0];

/** The path in the main checkout that a path in a worktree is a copy of. */
export const inMainCheckout = (file: string): string => file.replace(WORKTREE, '$1');

/** A worktree's copy of a folder. One outside the repository has none, and stays as it is. */
export function inWorktree(worktree: string, folder: string): string {
  const relative = relativeInside(inMainCheckout(worktree), inMainCheckout(folder));
  return relative === undefined ? folder : path.join(worktree, relative);
}

/** Each folder that may be the session's auto memory. A hook is not told which. */
export function autoMemory({ transcriptPath }: HookCall, { root, env, settings }: Host): MemoryRoot[] {
  const home = claudeHome(env);
  const projects = [root, repositoryOf(root)].map((folder) =>
    path.join(home, 'projects', folder.replace(/[\W_]/g, '-')),
  );
  // The transcripts' folder is right even where Claude Code shortens the project's name.
  const transcripts = transcriptPath && path.dirname(transcriptPath);
  if (transcripts && path.basename(path.dirname(transcripts)) === 'projects') projects.push(transcripts);

  const files = [path.join(home, 'settings.json'), path.join(root, '.claude', 'settings.local.json')];
  const moved = [settings, ...files]
    .map((source) => (typeof source === 'string' ? readJson(path.resolve(root, source)) : source)?.autoMemoryDirectory)
    .concat(env.CLAUDE_COWORK_MEMORY_PATH_OVERRIDE)
    .filter((folder) => typeof folder === 'string')
    .map((folder) => folder.replace(/^~(?=[\\/])/, () => env.HOME ?? os.homedir()))
    .filter((folder) => path.isAbsolute(folder));
  const folders = new Set([...projects.map((project) => path.join(project, 'memory')), ...moved]);
  return Array.from(folders, (folder) => ({ root: folder, canonical: ['/'] }));
}

/** All folders and worktrees of a repository share one auto memory. */
function repositoryOf(folder: string): string {
  const top = findUp(folder, (each) => fs.existsSync(path.join(each, '.git'))) ?? folder;
  const main = /^gitdir: (.+)\/\.git\/worktrees\//.exec(readText(path.join(top, '.git')) ?? '')?.[1];
  return path.resolve(top, main ?? '.');
}
