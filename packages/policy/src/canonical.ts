import path from 'node:path';
import { lazy } from './lazy.js';
import type { Policy } from './load.js';

const picomatch = lazy(() => module.require('picomatch') as typeof import('picomatch'));

interface Pattern {
  excepts: boolean;
  expressions: RegExp[];
}

/** Answers "is this path canonical?" from the path's text alone. Following links is the caller's job. */
export interface CanonicalMatcher {
  /** For an absolute, normalised path. */
  isCanonical: (file: string) => boolean;
  /** For a path with forward slashes, relative to the memory root. */
  matches: (relative: string) => boolean;
}

export function createCanonicalMatcher({ config, memoryRoot, tempRoot }: Policy): CanonicalMatcher {
  const patterns = lazy(() => config.memory.canonical.map((line) => compile(line.normalize())).reverse());
  const temp = relativeInside(memoryRoot, tempRoot);

  function matches(relative: string): boolean {
    if (temp !== undefined && (relative === temp || relative.startsWith(`${temp}/`))) return false;
    // macOS may hand back an accented name in another Unicode form than it was typed in.
    const name = relative.normalize();
    // The last match wins. Unlike git, "!" also excepts a file from a folder that matched as a whole.
    const last = patterns().find(({ expressions }) => expressions.some((expression) => expression.test(name)));
    return last !== undefined && !last.excepts;
  }

  function isCanonical(file: string): boolean {
    const relative = relativeInside(memoryRoot, file);
    return relative !== undefined && relative !== '' && matches(relative);
  }

  return { isCanonical, matches };
}

/** `file` relative to `folder` with forward slashes, or undefined when it lies outside. Both are normalised. */
export function relativeInside(folder: string, file: string): string | undefined {
  if (file === folder) return '';
  const prefix = folder.endsWith(path.sep) ? folder : folder + path.sep;
  if (!file.startsWith(prefix)) return undefined;
  const relative = file.slice(prefix.length);
  return path.sep === '/' ? relative : relative.replaceAll(path.sep, '/');
}

function compile(line: string): Pattern {
  const excepts = line.startsWith('!');
  const pattern = (excepts ? line.slice(1) : line).replace(/(?<=.)\/$/, '');
  const glob = pattern.replace(/^\.?\//, '') || '**';
  const isAnchored = pattern.includes('/');
  if (/[*?[]/.test(glob)) return { excepts, expressions: [covering(isAnchored ? glob : `**/${glob}`)] };

  const name = glob.replace(/\\(.)/g, '$1').replace(/[\\^$.+(){}|\]]/g, '\\$&');
  const atRoot = new RegExp(`^${name}(?:/|$)`, 'i');
  // In a subfolder a plain name keeps its case, so docs/memory.md is not MEMORY.md.
  return { excepts, expressions: isAnchored ? [atRoot] : [atRoot, new RegExp(`/${name}(?:/|$)`)] };
}

/** Matches what the glob names and everything under it. */
function covering(glob: string): RegExp {
  // "a/**" is what a holds and not a itself; parentheses and bars are plain text in .gitignore.
  const literal = glob.replace(/\/\*\*$/, '/*').replace(/(?<!\\)[()|]/g, '\\$&');
  const options = { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true, windows: false };
  // Without its fast paths picomatch anchors the expression once, at the very end.
  const { source } = picomatch().makeRe(literal, { ...options, fastpaths: false, keepQuotes: true });
  return new RegExp(source.replace(/\$$/, '(?:/|$)'), 'is');
}
