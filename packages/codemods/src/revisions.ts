import type { Project } from '@subagent-doctrine/analyzer';
import { applyEdits, offsetsBefore, type TextEdit } from '@subagent-doctrine/edits';

interface Revision {
  offsetBefore: (offset: number) => number;
  before: string;
  after: string;
}

/** The edits made so far. They reach the analysis at once, and the disk only at the end. */
export class Revisions {
  readonly #byFile = new Map<string, Revision[]>();

  constructor(private readonly project: Project) {}

  get files(): string[] {
    return [...this.#byFile.keys()];
  }

  /** Undefined for a file that was neither analysed nor edited. */
  textOf(file: string): string | undefined {
    return this.#byFile.get(file)?.at(-1)?.after ?? this.project.textOf(file);
  }

  originalOf(file: string): string | undefined {
    return this.#byFile.get(file)?.[0]?.before ?? this.project.textOf(file);
  }

  originalOffset(file: string, offset: number): number {
    return (this.#byFile.get(file) ?? []).reduceRight((at, { offsetBefore }) => offsetBefore(at), offset);
  }

  apply(file: string, before: string, edits: TextEdit[]): void {
    const after = applyEdits(before, edits);
    this.#byFile.set(file, [...(this.#byFile.get(file) ?? []), { offsetBefore: offsetsBefore(edits), before, after }]);
    this.#show(file, after);
  }

  undo(file: string): void {
    const revisions = this.#byFile.get(file) ?? [];
    const last = revisions.pop();
    if (revisions.length === 0) this.#byFile.delete(file);
    if (last) this.#show(file, last.before);
  }

  undoAll(): void {
    for (const file of this.files) while (this.#byFile.has(file)) this.undo(file);
  }

  /** A declaration file can gain a key, but is no part of the analysis. */
  #show(file: string, text: string): void {
    if (this.project.has(file)) this.project.set(file, text);
  }
}
