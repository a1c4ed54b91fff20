import type { Import, Resolution, SourceFile } from '../ir/nodes.js';
import { Resolver, type Layout } from '../languages/javascript/resolver.js';
import { cached } from '../maps.js';

/** A project's files, and where their imports lead. Only this outlives an analysis. */
export class Codebase {
  readonly files = new Map<string, SourceFile>();
  #resolutions = new WeakMap<Import, Resolution>();
  #resolver: Resolver | undefined;

  constructor(private readonly layout: Layout) {}

  set(file: SourceFile): void {
    if (!this.files.has(file.name)) this.forgetResolutions();
    this.files.set(file.name, file);
  }

  delete(name: string): void {
    if (this.files.delete(name)) this.forgetResolutions();
  }

  forgetResolutions(): void {
    if (!this.#resolver) return;
    this.#resolver = undefined;
    this.#resolutions = new WeakMap();
  }

  /** In a fixed order, so that a result does not depend on which file was edited last. */
  sorted(): SourceFile[] {
    return [...this.files.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  get resolver(): Resolver {
    return (this.#resolver ??= new Resolver(this.layout, this.files));
  }

  resolve(node: Import): Resolution {
    if (node.resolution) return node.resolution;
    return cached(this.#resolutions, node, () => this.resolver.resolve(node.file.name, node.specifier));
  }

  isImported(name: string): boolean {
    const leadsThere = (node: Import): boolean => node.runs && this.targetOf(node)?.name === name;
    return [...this.files.values()].some(({ imports }) => imports.some(leadsThere));
  }

  targetOf(node: Import): SourceFile | undefined {
    const resolution = this.resolve(node);
    return resolution.kind === 'file' ? this.files.get(resolution.file) : undefined;
  }
}
