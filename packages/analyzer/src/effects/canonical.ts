// Whether a path with holes in it is canonical memory.
import path, { posix } from 'node:path';
import { createCanonicalMatcher, memoryRoots, relativeInside, type CanonicalMatcher } from '@subagent-doctrine/policy';
import type { Evaluator } from '../values/evaluator.js';
import { toPosix } from '../values/members.js';
import { fillHoles, hasHole, HOLE, isHole } from '../values/texts.js';
import { isText } from '../values/values.js';

/** A canonical path gives its name, with "*" for what is not known. */
export type PathVerdict = { target: string } | 'elsewhere' | 'unknown';

const LEADING_HOLE = new RegExp(`^${HOLE}`);
const FILLER = '\uFDD2';

export class MemoryPaths {
  readonly #matcher: CanonicalMatcher;
  /** Every segment of the patterns. */
  readonly #names: string[];
  readonly #hints: ((part: string) => boolean)[];

  constructor(private readonly ev: Evaluator) {
    this.#matcher = createCanonicalMatcher(ev.policy);
    this.#names = memoryRoots(ev.policy)
      .flatMap(({ canonical }) => canonical)
      .flatMap((pattern) => pattern.toLowerCase().split(/[/!]/))
      .filter(Boolean);
    this.#hints = this.#names.map((name) => {
      const pieces = name.split(/\*+|\?|\[.*?\]/);
      const stem = posix.parse(name).name;
      if (pieces.length === 1) return (part) => part === name || part === stem;
      // A bare wildcard says nothing beside a named folder, and everything when it stands alone.
      if (pieces.join('') === '' && this.#names.length > 1) return () => false;
      return (part) => pieces.every((piece) => part.includes(piece));
    });
  }

  /** `removes` is true when all that lies under the path goes too. */
  judge(given: string, removes = false): PathVerdict {
    const text = posix.normalize(toPosix(given)).replace(/(?<=.)\/$/, '');
    const [head] = LEADING_HOLE.exec(text) ?? [];
    if (head === undefined) return this.#judgeRooted(text, removes);

    const rest = text.slice(head.length);
    const values = this.ev.texts.holesIn(head).flatMap((hole) => hole.values);
    const labels = values.filter((value) => value.kind === 'label');
    const memory = labels.find(({ label }) => label === 'memory');
    if (memory)
      return rest === '' || rest.startsWith('/') ? { target: memory.name + fillHoles(rest, '*') } : 'elsewhere';
    if (labels.some(({ label }) => label === 'temp')) return 'elsewhere';
    if (!values.every(isText)) return this.#judgeTail(text.split('/'));
    const verdicts = values.map(({ value }) => this.judge(value + rest, removes));
    return (
      verdicts.find((verdict) => typeof verdict === 'object') ??
      (verdicts.includes('unknown') ? 'unknown' : 'elsewhere')
    );
  }

  /** Whether a piece of text could make up, with others, a path that is memory. */
  isHintedAt(text: string): boolean {
    return fillHoles(text.replace(toPosix(this.ev.policy.root), ''), '/')
      .toLowerCase()
      .split(/[\\/\s>"']+/)
      .some((part) => this.#hints.some((hint) => hint(part)));
  }

  /** The parts of a path whose holes could still decide whether it is memory. */
  decisiveParts(text: string): string[] {
    const { policy } = this.ev;
    const roots = [...memoryRoots(policy).toReversed(), policy].map(({ root }) => toPosix(root));
    const segments = roots
      .reduce((rest, root) => rest.replace(root, ''), posix.normalize(toPosix(text)))
      .split('/')
      .filter(Boolean);
    const known = segments.findIndex((segment) => !hasHole(segment));
    return segments.filter((segment, index) => {
      if (!hasHole(segment)) return false;
      if (index === 0 && LEADING_HOLE.test(segment)) return true;
      const isPlaced =
        known === -1 ||
        index < known ||
        index === segments.length - 1 ||
        this.#names.includes(segments[known]?.toLowerCase() ?? '');
      const parts = fillHoles(segment, '/').toLowerCase().split('/');
      const fits = (name: string): boolean =>
        /[*?[]/.test(name) || (name.startsWith(parts[0] ?? '') && name.endsWith(parts.at(-1) ?? ''));
      return isPlaced && this.#names.some(fits);
    });
  }

  /** A relative path is taken from the project's root, where its programs are usually started. */
  #judgeRooted(text: string, removes: boolean): PathVerdict {
    const { policy } = this.ev;
    const { root, tempRoot } = policy;
    const labelled = this.ev.texts
      .holesIn(text)
      .flatMap(({ values }) => values)
      .find((value) => value.kind === 'label' && value.label === 'memory');
    if (labelled?.kind === 'label') return { target: labelled.name };
    const file = path.resolve(root, fillHoles(text, FILLER));
    const home = memoryRoots(policy).findLast((each) => relativeInside(each.root, file) !== undefined);
    const relative = home && relativeInside(home.root, file);
    if (this.#matcher.isCanonical(file)) return { target: (relative ?? '').replaceAll(FILLER, '*') };
    if (relative === undefined || relativeInside(tempRoot, file) !== undefined) return 'elsewhere';
    const holdsMemory =
      relative === '' || home?.canonical.some((pattern) => pattern.replace(/^\//, '').startsWith(`${relative}/`));
    if (removes && holdsMemory && text !== '.') return { target: `${relative}/*` };
    return isHole(posix.basename(text)) ? 'unknown' : 'elsewhere';
  }

  /** The folder that cannot be computed may be the memory root, or any folder above it. */
  #judgeTail(segments: string[]): PathVerdict {
    const { memoryRoot, config } = this.ev.policy;
    const known = segments.findIndex((segment) => !isHole(segment));
    if (known === -1) return 'unknown';
    const tail = fillHoles(segments.slice(known).join('/'), FILLER);
    if (`/${tail}/`.includes(`/${posix.normalize(config.memory.temp).replace(/^\/|\/$/g, '')}/`)) return 'elsewhere';
    const roots = toPosix(memoryRoot).split('/').filter(Boolean);
    const prefixes = ['', ...roots.map((_, index) => `${roots.slice(index).join('/')}/`)];
    const relative = prefixes
      .filter((prefix) => tail.startsWith(prefix))
      .map((prefix) => tail.slice(prefix.length))
      .find((each) => this.#matcher.matches(each));
    if (relative !== undefined) return { target: relative.replaceAll(FILLER, '*') };
    const name = segments.at(-1) ?? '';
    return isHole(name) ? 'unknown' : 'elsewhere';
  }
}
