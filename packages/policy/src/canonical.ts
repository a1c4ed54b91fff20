import path from 'node:path';
import type { MemoryRoot } from './config.js';
import { lazy } from './lazy.js';
import { memoryRoots, type Policy } from './load.js';

const picomatch = lazy(() => module.require('picomatch') as typeof import('picomatch'));

/** Where Claude Code lets each agent keep notes of its own, in a file that is also called MEMORY.md. */
const OWN_NOTES = /(?:^|\/)\.claude\/agent-memory(?:-local)?(?:\/|$)/;
const NAMES_OWN_NOTES = /\.claude|agent-memory/;

interface Pattern {
  line: string;
  excepts: boolean;
  expressions: RegExp[];
}

/** Answers "is this path canonical?" from the path's text alone. Following links is the caller's job. */
export interface CanonicalMatcher {
  /** For an absolute, normalised path under any root. */
  isCanonical: (file: string) => boolean;
  /** For a path with forward slashes, relative to `memory.root`. */
  matches: (relative: string) => boolean;
}

export function createCanonicalMatcher(policy: Policy): CanonicalMatcher {
  const roots = memoryRoots(policy).map((each) => ({ root: each.root, matches: matcherFor(each, policy.tempRoot) }));
  return {
    isCanonical: (file) =>
      roots.some(({ root, matches }) => {
        const relative = relativeInside(root, file);
        return relative !== undefined && relative !== '' && matches(relative);
      }),
    matches: (relative) => roots[0]?.matches(relative) ?? false,
  };
}

function matcherFor({ root, canonical }: MemoryRoot, tempRoot: string): CanonicalMatcher['matches'] {
  const patterns = lazy(() => canonical.map((line) => compile(line.normalize())).reverse());
  const temp = relativeInside(root, tempRoot);
  // The root may be ".claude" itself.
  const rootName = path.basename(root);

  return (relative) => {
    if (temp !== undefined && (relative === temp || relative.startsWith(`${temp}/`))) return false;
    // macOS may hand back an accented name in another Unicode form than it was typed in.
    const name = relative.normalize();
    const isOwnNote = name.includes('agent-memory') && OWN_NOTES.test(`${rootName}/${name}`);
    // The last match wins. Unlike git, "!" also excepts a file from a folder that matched as a whole.
    const last = patterns().find(
      ({ line, excepts, expressions }) =>
        (!isOwnNote || excepts || NAMES_OWN_NOTES.test(line)) && expressions.some((each) => each.test(name)),
    );
    return last !== undefined && !last.excepts;
  };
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
  if (/[*?[]/.test(glob)) return { line, excepts, expressions: [covering(isAnchored ? glob : `**/${glob}`)] };

  const name = glob.replace(/\\(.)/g, '$1').replace(/[\\^$.+(){}|\]]/g, '\\$&');
  const atRoot = new RegExp(`^${name}(?:/|$)`, 'i');
  // In a subfolder a plain name keeps its case, so docs/memory.md is not MEMORY.md.
  return { line, excepts, expressions: isAnchored ? [atRoot] : [atRoot, new RegExp(`/${name}(?:/|$)`)] };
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
