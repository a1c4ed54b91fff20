import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { decodeText, relativeInside, type Policy } from '@subagent-doctrine/policy';
import { DECLARATION_FILE } from '../languages/javascript/extensions.js';
import { kindOf, type SourceKind } from '../languages/kinds.js';
import { isAgentFile } from '../languages/markdown/agent-paths.js';
import { isCommandFile } from '../languages/markdown/commands.js';
import { MAX_FIRST_LINE } from '../limits.js';
import { enterFolder, foldersAbove, isGitIgnored, type Gitignore } from './gitignore.js';
import { displayPath, isInside, statOf } from './paths.js';

const require = createRequire(import.meta.url);

export const SOURCE_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
const WHAT_IS_READ = 'JavaScript, TypeScript, Python, a shell script, an agent file, a slash command or a skill';
/** Languages that could start a subagent or write memory, and that are not read. */
const OTHER_SOURCE_FILE =
  /\.(?:vue|svelte|astro|coffee|ipynb|zsh|fish|ps1|bat|cmd|rb|php|pl|lua|go|rs|java|kt|scala|cs|swift|dart|exs?|c|cc|cpp|zig)$/;
const TEST_FILE = /\.(?:test|spec)(?:-d)?\.|^(?:test_.*|.*_test|conftest)\.py$/;
const TEST_FOLDERS = new Set(['test', 'tests', '__tests__', '__mocks__']);
const TOOL_FILES = new Set(['node_modules', '.git', '.hg', '.svn', '.yarn', '.pnp.cjs', '.pnp.loader.mjs']);
/** Where Python keeps installed packages. */
const PYTHON_FOLDERS = new Set([
  'site-packages',
  'dist-packages',
  '__pypackages__',
  '__pycache__',
  '.tox',
  '.nox',
  '.eggs',
]);

/** Decides which files and folders under a root belong to the project. */
export class Filter {
  readonly #root: string;
  readonly #tempRoot: string;
  readonly #named: readonly string[];
  readonly #isIgnored: (file: string, isFolder: boolean) => boolean;

  /** `named` are paths that the user asked for, which .gitignore does not hide. */
  constructor(root: string, policy: Policy, named: readonly string[]) {
    this.#root = root;
    this.#tempRoot = policy.tempRoot;
    this.#named = named;
    this.#isIgnored = compileIgnore(policy);
  }

  /** Why one entry of a folder is left out, as the end of a sentence about it. */
  whyNot(file: string, name: string, isFolder: boolean, gitignore: Gitignore): string | undefined {
    if (!isFolder && !TOOL_FILES.has(name) && !isRead(file)) return `is not ${WHAT_IS_READ}`;
    return this.#whyExcluded(file, name, isFolder, gitignore);
  }

  /** Whether a file that is left out is a source that only its language keeps from being checked. */
  isOtherSource(file: string, name: string, gitignore: Gitignore): boolean {
    return OTHER_SOURCE_FILE.test(name) && this.#whyExcluded(file, name, false, gitignore) === undefined;
  }

  #whyExcluded(file: string, name: string, isFolder: boolean, gitignore: Gitignore): string | undefined {
    if (TOOL_FILES.has(name)) return `is part of ${name}`;
    if (isFolder) {
      if (PYTHON_FOLDERS.has(name)) return `is part of ${name}`;
      if (TEST_FOLDERS.has(name)) return 'counts as test code';
      if (file === this.#tempRoot) return 'is under "memory.temp"';
    } else {
      if (DECLARATION_FILE.test(name)) return 'only declares types';
      if (TEST_FILE.test(name)) return 'counts as test code';
    }
    if (this.#isIgnored(file, isFolder)) return 'matches "ignore" in the config';
    const isHidden = isGitIgnored(gitignore, file, isFolder) && !this.#named.some((named) => isInside(file, named));
    return isHidden ? 'matches .gitignore' : undefined;
  }

  /** The same for a whole path, which need not exist. */
  whyNotPath(target: string, isFolder: boolean): string | undefined {
    const names = relativeInside(this.#root, target)?.split('/').filter(Boolean);
    if (!names) return 'is outside the project';
    let gitignore = this.outerGitignore();
    let file = this.#root;
    for (const name of names) {
      gitignore = enterFolder(gitignore, file);
      file = path.join(file, name);
      const reason = this.whyNot(file, name, isFolder || file !== target, gitignore);
      if (reason !== undefined) return reason;
    }
    return undefined;
  }

  outerGitignore(): Gitignore {
    return foldersAbove(this.#root).reduce<Gitignore>((outer, folder) => enterFolder(outer, folder), []);
  }
}

function isRead(file: string): boolean {
  const kind = kindOnDisk(file);
  return kind === 'markdown' ? isAgentFile(file) || isCommandFile(file) : kind !== undefined;
}

export const kindOnDisk = (file: string): SourceKind | undefined => kindOf(file, () => startOf(file));

function startOf(file: string): string {
  // Opening a pipe would wait for its writer.
  if (!statOf(file)?.isFile()) return '';
  try {
    const [descriptor, bytes] = [fs.openSync(file, 'r'), Buffer.alloc(MAX_FIRST_LINE)];
    try {
      return decodeText(bytes.subarray(0, fs.readSync(descriptor, bytes)));
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return '';
  }
}

/** The config's `ignore`: a folder covers what is under it, "!" excepts, and the last match wins. */
function compileIgnore({ config, root }: Policy): (file: string, isFolder: boolean) => boolean {
  if (config.ignore.length === 0) return () => false;
  const picomatch = require('picomatch') as typeof import('picomatch');
  const patterns = config.ignore.map((line) => {
    const glob = line.replace(/^!?(?:\.?\/)?|\/$/g, '') || '**';
    return { excepts: line.startsWith('!'), matches: picomatch([glob, `${glob}/**`], { dot: true }) };
  });
  const hasExceptions = patterns.some(({ excepts }) => excepts);

  return (file, isFolder) => {
    if (isFolder && hasExceptions) return false;
    const relative = relativeInside(root, file) ?? displayPath(root, file);
    return patterns.findLast(({ matches }) => matches(relative))?.excepts === false;
  };
}
