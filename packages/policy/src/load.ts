import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ConfigError, DEFAULTS, type Config, type MemoryRoot } from './config.js';
import { lazy } from './lazy.js';
import { decodeText } from './text.js';

export const CONFIG_FILE = 'subagent-doctrine.json';
export const CONFIG_VARIABLE = 'SUBAGENT_DOCTRINE_CONFIG';

const parser = lazy(() => module.require('./parse.js') as typeof import('./parse.js'));

export const parseJson: typeof import('./parse.js').parseJson = (...args) => parser().parseJson(...args);

/** A config and the absolute folders that it speaks of. Plain data, so a child process can inherit it. */
export interface Policy {
  config: Config;
  /** The config file, or null for the defaults and for an inline config. */
  file: string | null;
  /** What the config's globs are relative to. */
  root: string;
  memoryRoot: string;
  tempRoot: string;
  /** `memory.also` with absolute roots. Absent when it is empty. */
  also?: MemoryRoot[];
}

/** The file that the environment names, else the nearest one at or above `folder`. */
export function findConfigFile(folder: string): string | undefined {
  const named = process.env[CONFIG_VARIABLE];
  if (named) return path.resolve(named);
  const holder = findUp(folder, (candidate) => fs.existsSync(path.join(candidate, CONFIG_FILE)));
  return holder && path.join(holder, CONFIG_FILE);
}

export function findUp(start: string, matches: (folder: string) => boolean): string | undefined {
  for (let folder = path.resolve(start); ; folder = path.dirname(folder)) {
    if (matches(folder)) return folder;
    if (folder === path.dirname(folder)) return undefined;
  }
}

/** The policy that governs `folder`. Without a config file it is the defaults, rooted at `defaultRoot`. */
export function findPolicy(folder: string, defaultRoot: string = folder): Policy {
  const file = findConfigFile(folder);
  return file === undefined ? createPolicy(DEFAULTS, defaultRoot, null) : readPolicy(file);
}

export function readPolicy(name: string): Policy {
  const file = path.resolve(name);
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync(file);
  } catch (error) {
    throw new ConfigError(file, [`cannot be read (${(error as NodeJS.ErrnoException).code ?? String(error)})`]);
  }
  const text = decodeText(bytes);
  // A garbled pattern would match nothing, and so guard nothing.
  if (/[\uFFFD\0]/.test(text)) throw new ConfigError(file, ['is not valid UTF-8. Save it as UTF-8']);
  return createPolicy(parser().parseConfig(text, file), path.dirname(file), file);
}

/** A policy from a config given as a value. `origin` names it in errors. */
export function inlinePolicy(value: unknown, root: string, origin: string): Policy {
  return createPolicy(parser().validateConfig(value, origin, root), root, null);
}

function createPolicy(config: Config, root: string, file: string | null): Policy {
  const memoryRoot = path.resolve(root, expandHome(config.memory.root));
  const tempRoot = path.resolve(memoryRoot, expandHome(config.memory.temp));
  const also = config.memory.also.map((other) => ({ ...other, root: path.resolve(root, expandHome(other.root)) }));
  const policy = { config, file, root: path.resolve(root), memoryRoot, tempRoot, ...(also.length > 0 && { also }) };
  const problems = memoryRoots(policy).flatMap(({ root: folder }, index) => {
    const name = index === 0 ? 'memory.root' : `memory.also[${index - 1}].root`;
    const isInTemp = !/^\.\.(?:[\\/]|$)/.test(path.relative(tempRoot, folder));
    const isOnSameDrive = path.parse(tempRoot).root === path.parse(folder).root;
    return isInTemp && isOnSameDrive ? `"memory.temp" holds all of "${name}", so nothing would be canonical` : [];
  });
  if (problems.length > 0) throw new ConfigError(file ?? 'config', problems);
  return policy;
}

/** Every folder that holds memory, as an absolute path. `memory.root` comes first. */
export function memoryRoots({ config, memoryRoot, also = [] }: Policy): MemoryRoot[] {
  return [{ root: memoryRoot, canonical: config.memory.canonical }, ...also];
}

/** The policy with each of its memory folders mapped, such as to where its links lead. */
export function mapFolders(policy: Policy, map: (folder: string) => string): Policy {
  const also = policy.also?.map((other) => ({ ...other, root: map(other.root) }));
  return { ...policy, memoryRoot: map(policy.memoryRoot), tempRoot: map(policy.tempRoot), also };
}

function expandHome(folder: string): string {
  return folder.replace(/^~(?=$|[\\/])/, () => os.homedir());
}
