import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { lazy } from '@subagent-doctrine/policy';

const PACKAGE = '@subagent-doctrine/runtime-asserts';
/** The second is its name in an install from git. */
const NAMES = [PACKAGE, 'eslint-plugin-subagent-doctrine/runtime-asserts'];

/** Where the files are that a child loads its guard from. A bundler leaves them behind. */
export const packageFolder = lazy((): string => {
  // This file runs from dist/bundle.
  const own = typeof __dirname === 'string' ? path.join(__dirname, '..', '..') : undefined;
  const folder = isPackage(own) ? own : NAMES.map(installedAs).find(isPackage);
  if (folder !== undefined) return folder;
  const problem = `A child process cannot be guarded, because the files of ${PACKAGE} are not beside this bundle.`;
  const advice = 'Mark the package as external in your bundler, and install it with the app.';
  throw Object.assign(new Error(`${problem} ${advice}`), { code: 'GUARD_UNAVAILABLE' });
});

function isPackage(folder: string | undefined): folder is string {
  const files = ['dist/bundle/reaper.js', 'python/subagent_doctrine'];
  return folder !== undefined && files.every((file) => fs.existsSync(path.join(folder, file)));
}

function installedAs(name: string): string | undefined {
  try {
    return path.join(createRequire(path.resolve(process.argv[1] ?? 'app')).resolve(name), '..', '..');
  } catch {
    return undefined;
  }
}
