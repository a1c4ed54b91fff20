import fs from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE, findConfigFile, findPolicy, findUp, inlinePolicy } from '@subagent-doctrine/policy';
import { readPolicy, type Policy } from '@subagent-doctrine/policy';
import { isInside, realPath, statOf } from './paths.js';

const ROOT_MARKERS = ['.git', ...['js', 'mjs', 'cjs', 'ts', 'mts', 'cts'].map((end) => `eslint.config.${end}`)];

/** A config file's path, or a config given as a value. Without one, the nearest file applies. */
export type ConfigSource = string | object | undefined;

/** Where a project is, and which config governs it. */
export interface Location {
  /** The folder whose files are analysed together. */
  root: string;
  config: ConfigSource;
  /** Set for a file that belongs to no project. Its folder could be anything, so the file is analysed alone. */
  only?: string;
}

/** The project that an absolute file or folder belongs to. */
export function locate(target: string, cwd: string, given?: ConfigSource): Location {
  const folder = statOf(target)?.isDirectory() ? target : path.dirname(target);
  const source = typeof given === 'string' ? path.resolve(cwd, given) : (given ?? findConfigFile(folder));
  const config = typeof source === 'string' ? path.join(realPath(path.dirname(source)), path.basename(source)) : source;
  if (typeof config === 'string' && isInside(path.dirname(config), realPath(folder))) {
    return { root: path.dirname(config), config };
  }

  const root = findDefaultRoot(folder, cwd);
  if (root !== undefined || folder === target) return { root: realPath(root ?? folder), config };
  return { root: realPath(folder), config, only: realPath(target) };
}

/** The root of a project that has no config file. */
export function findDefaultRoot(folder: string, cwd: string): string | undefined {
  const nearestWith = (names: string[]) =>
    findUp(folder, (holder) => names.some((name) => fs.existsSync(path.join(holder, name))));
  // RuleTester and some editors work from the top of the disk, which is no project.
  const isUnderCwd = isInside(cwd, folder) && path.dirname(cwd) !== cwd;
  return nearestWith(ROOT_MARKERS) ?? (isUnderCwd ? cwd : nearestWith(['package.json']));
}

/** Whether a folder that holds an entry of this name could be a project of its own. */
export function marksRoot(name: string): boolean {
  return name === CONFIG_FILE || ROOT_MARKERS.includes(name);
}

export function loadPolicy({ root, config }: Location): Policy {
  if (typeof config === 'string') return readPolicy(config);
  return config === undefined ? findPolicy(root) : inlinePolicy(config, root, "settings['subagent-doctrine']");
}
