import fs from 'node:fs';
import path from 'node:path';
import type { FileError } from '../report.js';
import type { Filter } from './filter.js';
import { enterFolder, foldersAbove, type Gitignore } from './gitignore.js';
import { marksRoot, type Location } from './locate.js';
import { errorCode, isInside, realPath, statOf } from './paths.js';
import { Stamp } from './stamp.js';

const GUIDES_RESOLUTION =
  /^(?:[tj]sconfig.*\.json|(?:package|opencode|plugin|hooks|settings(?:\.local)?)\.json|pnpm-workspace\.yaml|node_modules)$/;
/** A virtual environment has one of these, whatever it is called. */
const MARKS_ENVIRONMENT = new Set(['pyvenv.cfg', 'conda-meta']);

export interface Listing {
  /** From each file's real path to the path where it was met. They differ for a link that leaves the root. */
  files: Map<string, string>;
  /** Source files in a language that is not read. */
  notChecked: string[];
  /** Folders that could not be read. */
  errors: FileError[];
  /** Subfolders that could be projects of their own. */
  innerRoots: Set<string>;
  /** The listing stands for as long as these hold. */
  layout: Stamp[];
  /** What import resolution depends on, besides the files themselves. */
  manifests: string[];
}

export function discover({ root, only }: Location, filter: Filter): Listing {
  const listing: Listing = {
    files: new Map(),
    notChecked: [],
    errors: [],
    innerRoots: new Set(),
    layout: [],
    manifests: [],
  };
  const visited = new Set<string>();

  function visit(folder: string, realFolder: string, outer: Gitignore): void {
    if (visited.has(realFolder)) return;
    visited.add(realFolder);
    const entries = read(folder);
    if (folder !== root && entries.some(({ name }) => MARKS_ENVIRONMENT.has(name))) return;
    const hasGitignore = entries.some(({ name }) => name === '.gitignore');
    if (hasGitignore) listing.layout.push(new Stamp(path.join(folder, '.gitignore')));
    const gitignore = enterFolder(outer, folder, hasGitignore);

    for (const entry of entries) {
      const { name } = entry;
      const file = childOf(folder, name);
      if (only !== undefined && file !== only) continue;
      if (GUIDES_RESOLUTION.test(name)) listing.manifests.push(file);
      if (marksRoot(name) && folder !== root && folder === realFolder) listing.innerRoots.add(folder);
      if (name === '.claude-plugin') listing.layout.push(new Stamp(file));

      const isLink = entry.isSymbolicLink();
      const kind = isLink ? statOf(file) : entry;
      if (!kind) continue;
      if (filter.whyNot(file, name, kind.isDirectory(), gitignore) !== undefined) {
        if (kind.isFile() && filter.isOtherSource(file, name, gitignore)) listing.notChecked.push(file);
        continue;
      }
      const real = isLink ? realPath(file) : childOf(realFolder, name);
      // What a link names inside the root is met under its own name, and a link to a folder above it is a loop.
      if (isLink && (isInside(root, real) || isInside(real, root))) continue;
      if (kind.isDirectory()) visit(file, real, gitignore);
      else if (kind.isFile()) listing.files.set(real, file);
    }
  }

  function read(folder: string): fs.Dirent[] {
    listing.layout.push(new Stamp(folder));
    try {
      return fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      const code = errorCode(error);
      const isGone = code === 'ENOENT' || code === 'ENOTDIR';
      if (!isGone) listing.errors.push({ file: folder, line: 1, message: `The folder cannot be read (${code}).` });
      return [];
    }
  }

  for (const folder of foldersAbove(root)) listing.layout.push(new Stamp(path.join(folder, '.gitignore')));
  visit(root, root, filter.outerGitignore());
  return listing;
}

/** `path.join` without its normalising, which would be the walk's largest cost. */
function childOf(folder: string, name: string): string {
  return folder.endsWith(path.sep) ? folder + name : folder + path.sep + name;
}
