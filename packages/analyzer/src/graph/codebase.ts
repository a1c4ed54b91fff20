import type { Expr, Import, SourceFile } from '../ir/nodes.js';
import { Resolver, type Layout } from '../languages/javascript/resolver.js';

/** The summaries of a project's files, with the indexes over them. Only this outlives an analysis. */
export class Codebase {
  readonly files = new Map<string, SourceFile>();
  readonly #mentioning = new Map<string, Set<SourceFile>>();
  readonly #importers = new Map<string, Set<Import>>();
  readonly #targets = new Map<Import, string>();
  readonly #missing = new Map<Import, string>();
  readonly #unlinked = new Set<SourceFile>();
  #resolver: Resolver | undefined;

  constructor(private readonly layout: Layout) {}

  set(summary: SourceFile): void {
    const previous = this.files.get(summary.name);
    if (previous) this.#remove(previous);
    else this.forgetResolutions();
    this.files.set(summary.name, summary);
    this.#unlinked.add(summary);
    for (const name of summary.mentions.keys()) addTo(this.#mentioning, name, summary);
  }

  delete(name: string): void {
    const summary = this.files.get(name);
    if (!summary) return;
    this.#remove(summary);
    this.files.delete(name);
    this.forgetResolutions();
  }

  forgetResolutions(): void {
    if (!this.#resolver) return;
    this.#resolver = undefined;
    for (const index of [this.#importers, this.#targets, this.#missing]) index.clear();
    for (const summary of this.files.values()) this.#unlinked.add(summary);
  }

  /** Resolves the imports of the files that changed. Call it before asking about imports. */
  link(): void {
    for (const summary of this.#unlinked) {
      for (const node of summary.imports) {
        const resolution = this.resolver.resolve(summary.name, node.specifier);
        if (resolution.kind === 'unresolved' && node.runs) this.#missing.set(node, resolution.reason);
        if (resolution.kind !== 'file') continue;
        this.#targets.set(node, resolution.file);
        addTo(this.#importers, resolution.file, node);
      }
    }
    this.#unlinked.clear();
  }

  get resolver(): Resolver {
    return (this.#resolver ??= new Resolver(this.layout, this.files));
  }

  get missingImports(): Iterable<[Import, reason: string]> {
    return this.#missing;
  }

  targetOf(node: Import): SourceFile | undefined {
    return this.files.get(this.#targets.get(node) ?? '');
  }

  /** In a fixed order, so that a result does not depend on which file was edited last. */
  importersOf(file: SourceFile): Import[] {
    return [...(this.#importers.get(file.name) ?? [])].sort((a, b) => byName(a.file, b.file) || a.start - b.start);
  }

  mentionsOf(name: string): Expr[] {
    return [...(this.#mentioning.get(name) ?? [])].sort(byName).flatMap((file) => file.mentions.get(name) ?? []);
  }

  filesMentioning(name: string): number {
    return this.#mentioning.get(name)?.size ?? 0;
  }

  isMentioned(name: string): boolean {
    return this.#mentioning.has(name);
  }

  mentionedNames(): Iterable<string> {
    return this.#mentioning.keys();
  }

  #remove(summary: SourceFile): void {
    this.#unlinked.delete(summary);
    for (const name of summary.mentions.keys()) removeFrom(this.#mentioning, name, summary);
    for (const node of summary.imports) {
      removeFrom(this.#importers, this.#targets.get(node) ?? '', node);
      this.#targets.delete(node);
      this.#missing.delete(node);
    }
  }
}

function byName(a: SourceFile, b: SourceFile): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}

function addTo<T>(index: Map<string, Set<T>>, key: string, item: T): void {
  const items = index.get(key);
  if (items) items.add(item);
  else index.set(key, new Set([item]));
}

function removeFrom<T>(index: Map<string, Set<T>>, key: string, item: T): void {
  const items = index.get(key);
  if (items?.delete(item) && items.size === 0) index.delete(key);
}
