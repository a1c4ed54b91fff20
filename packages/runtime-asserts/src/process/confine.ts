import childProcess from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { lazy } from '@subagent-doctrine/policy';
import { unguarded } from '../core/bypass.js';
import { findNewHolders, layout, takeInventory } from '../memory/inventory.js';
import { isInside } from '../memory/locate.js';
import { lstat, physical } from '../memory/paths.js';
import { exchangeFolder } from '../core/exchange.js';

const SANDBOX = ['--dev-bind', '/', '/', '--die-with-parent', '--cap-drop', 'ALL'];

/** The absolute path of a bubblewrap that works here. The child's own PATH must not choose it. */
export const findBubblewrap = lazy((): string => {
  if (process.platform !== 'linux') throw unavailable(`it needs Linux, and this is ${process.platform}`);
  const candidates = (process.env.PATH ?? '').split(':').map((folder) => path.resolve(folder, 'bwrap'));
  const program = candidates.find(lstat);
  if (program === undefined) throw unavailable('bwrap is not on the PATH. Install the bubblewrap package');
  const trial = unguarded(() =>
    childProcess.spawnSync(program, [...SANDBOX, program, '--version'], { encoding: 'utf8' }),
  );
  if (trial.status !== 0)
    throw unavailable(`bubblewrap does not work here (${trial.error?.message ?? trial.stderr.trim()})`);
  return program;
});

/** Bubblewrap's arguments. Each whole root is read-only, because a single bound file can be replaced by a rename. */
export function confinement(): string[] {
  const { tempRoot } = layout();
  const roots = layout().roots.map(({ root }) => root);
  // Only what exists can be mounted.
  for (const root of roots) unguarded(() => fs.mkdirSync(root, { recursive: true }));
  findNewHolders();
  const targets = takeInventory().links.map(({ target }) => target);
  const outside = targets.filter(
    (target) => !roots.some((root) => isInside(root, target)) && lstat(target)?.isSymbolicLink() === false,
  );
  const readOnly = [...roots, ...outside];
  // A mount point cannot be renamed, so memory cannot be moved away with a folder above it.
  const above = [...new Set(readOnly.flatMap(foldersAbove))].sort();
  return [
    ...SANDBOX,
    ...above.flatMap((folder) => ['--dev-bind', folder, folder]),
    ...readOnly.flatMap((place) => ['--ro-bind', place, place]),
    ...[tempRoot, physical(exchangeFolder())].flatMap((folder) => ['--bind-try', folder, folder]),
    '--',
  ];
}

function foldersAbove(file: string): string[] {
  const folder = path.dirname(file);
  return folder === '/' ? [] : [folder, ...foldersAbove(folder)];
}

function unavailable(reason: string): Error {
  return Object.assign(new Error(`The child cannot be confined: ${reason}.`), { code: 'CONFINE_UNAVAILABLE' });
}
