// The findings of one analysis, kept across the edits that cannot change them.
import type { Policy } from '@subagent-doctrine/policy';
import type { CallGraph } from '../graph/call-graph.js';
import type { Fn, SourceFile } from '../ir/nodes.js';
import { Lines } from '../lines.js';
import { cached } from '../maps.js';
import type { ChainStep, Finding, Place, Site } from '../report.js';
import { fingerprint, type Fingerprint } from './fingerprint.js';

/** Where the text that was analysed lies in a file's latest version. */
interface Move {
  offsets: Map<number, number>;
  lines: Lines;
}

export class KeptFindings {
  readonly #analysed = new Map<string, Fingerprint>();
  readonly #moves = new Map<string, Move>();
  #latest: Finding[] | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly graph: CallGraph,
    private readonly findings: Finding[],
  ) {
    this.#latest = findings;
  }

  /** The same array until something moves. */
  get latest(): Finding[] {
    return (this.#latest ??= this.findings.map((finding) => this.#finding(finding)));
  }

  /** Puts a file's next version in the codebase, and says whether the findings still hold. */
  replace(before: SourceFile, after: SourceFile): boolean {
    const { codebase, details, idle } = this.graph;
    const print = (file: SourceFile, analysed?: Fn[]): Fingerprint =>
      fingerprint(this.policy, codebase, idle.hotNames, file, (fn, at) => details.get(analysed?.[at] ?? fn));
    const old = cached(this.#analysed, before.name, () => print(before));
    codebase.set(after);
    const { parts, offsets } = print(after, old.functions);
    if (parts.length !== old.parts.length || !parts.every((part, at) => Object.is(part, old.parts[at]))) return false;
    const moved = inSameOrder(old.offsets, offsets);
    if (!moved) return false;
    this.#moves.set(after.name, { offsets: moved, lines: new Lines(after.text) });
    this.#latest = undefined;
    return true;
  }

  #finding(finding: Finding): Finding {
    const { chain, sites, repairAt } = finding;
    return {
      ...finding,
      ...this.#place(finding),
      chain: this.#chain(chain),
      sites: sites.map((site) => this.#site(site)),
      ...(repairAt && { repairAt: this.#place(repairAt) }),
    };
  }

  #site(site: Site): Site {
    const chain = (): ChainStep[] => this.#chain(site.chain);
    return {
      ...this.#place(site),
      within: site.within,
      problem: site.problem,
      get chain() {
        return chain();
      },
    };
  }

  #chain(steps: ChainStep[]): ChainStep[] {
    return steps.map((step) => {
      const move = this.#moves.get(step.file);
      const start = move?.offsets.get(step.start) ?? step.start;
      return move ? { ...step, start, line: move.lines.positionOf(start).line } : step;
    });
  }

  #place({ file, line, column, endLine, endColumn, start, end }: Place): Place {
    const move = this.#moves.get(file);
    if (!move) return { file, line, column, endLine, endColumn, start, end };
    return move.lines.placeOf(file, move.offsets.get(start) ?? 0, move.offsets.get(end) ?? 0);
  }
}

/** From each old offset to its new one. The analysis compares offsets, so none may have passed or left another. */
function inSameOrder(before: number[], after: number[]): Map<number, number> | undefined {
  const moved = new Map(before.map((offset, at) => [offset, after[at] ?? NaN]));
  if (!before.every((offset, at) => moved.get(offset) === after[at])) return undefined;
  const sorted = [...moved].sort(([a], [b]) => a - b).map(([, offset]) => offset);
  return sorted.every((offset, at) => at === 0 || offset > (sorted[at - 1] ?? NaN)) ? moved : undefined;
}
