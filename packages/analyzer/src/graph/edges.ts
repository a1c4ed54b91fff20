import type { Call, Fn } from '../ir/nodes.js';
import { append, cached } from '../maps.js';
import { lengthOf, MAX_TRACE, NO_CALLERS, type Edge } from './trace.js';

const MAX_ALIKE = 16;

/** The edges found so far, and the work that waits on those still to come. */
export class Edges {
  readonly #byTarget = new Map<Fn, Edge[]>();
  readonly #bySite = new Map<Edge['site'], Map<Fn, Edge[]>>();
  readonly #watchers = new Map<Fn, ((edge: Edge) => void)[]>();
  readonly #jobs: (() => void)[] = [];
  readonly #lastJobs: (() => void)[] = [];

  /** `lookFor` starts the search for a function's callers. */
  constructor(private readonly lookFor: (fn: Fn) => void) {}

  to(fn: Fn): Edge[] {
    return this.#byTarget.get(fn) ?? [];
  }

  /** The edges to what a call itself calls, without its callbacks. */
  calledAt(call: Call): Edge[] {
    return [...(this.#bySite.get(call)?.values() ?? [])].flat().filter(({ kind }) => kind === 'call');
  }

  /** Edges under chosen callers feed other searches, so only so many are kept apart. The next stands for any caller. */
  add(given: Edge): Edge | undefined {
    const byTarget = cached(this.#bySite, given.site, () => new Map<Fn, Edge[]>());
    const alike = cached(byTarget, given.target, () => []);
    const isKnown = alike.some(({ via, kind }) => kind === given.kind && (via === NO_CALLERS || via === given.via));
    if (isKnown) return undefined;
    const edge = alike.length < MAX_ALIKE && lengthOf(given.via) <= MAX_TRACE ? given : { ...given, via: NO_CALLERS };
    alike.push(edge);
    append(this.#byTarget, edge.target, edge);
    for (const watcher of this.#watchers.get(edge.target) ?? []) this.#jobs.push(() => watcher(edge));
    return edge;
  }

  /** Calls back for each caller, present or future. */
  watch(fn: Fn, watcher: (edge: Edge) => void): void {
    append(this.#watchers, fn, watcher);
    for (const edge of this.to(fn)) this.#jobs.push(() => watcher(edge));
    this.lookFor(fn);
  }

  /** Waits until no more callers can turn up. */
  ifNeverCalled(fn: Fn, job: () => void): void {
    this.#lastJobs.push(() => {
      if (this.to(fn).every(({ site }) => site.fn === fn)) job();
    });
  }

  /** Does one piece of waiting work, and says whether there was any. */
  advance(): boolean {
    const job = this.#jobs.pop() ?? this.#lastJobs.pop();
    job?.();
    return job !== undefined;
  }
}
