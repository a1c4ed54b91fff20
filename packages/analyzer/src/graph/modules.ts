// What a name stands for across files, as far as imports and exports alone decide it.
import type { Binding, Expr, Import, SourceFile } from '../ir/nodes.js';
import { cached } from '../maps.js';
import type { Codebase } from './codebase.js';

/** All that a module exports once `export *` is followed. */
interface Exports {
  named: Map<string, Binding>;
  /** Where a name may come from when it is not among them: CommonJS objects, and packages behind `export *`. */
  commonjs: Binding[];
  packages: Import[];
}

export class Modules {
  readonly #exports = new Map<SourceFile, Exports>();
  readonly #origins = new Map<Binding, Binding>();

  constructor(readonly codebase: Codebase) {}

  isPackage(node: Import): boolean {
    return this.codebase.resolve(node).kind === 'package';
  }

  exportsOf(file: SourceFile): Exports {
    return cached(this.#exports, file, () => this.#gather(file));
  }

  /** The variable behind an export. */
  find(file: SourceFile, name: string): Binding | undefined {
    const exported = this.#exported(file, name);
    return exported && this.#originOf(exported);
  }

  /** The variable that a name is declared as, wherever it was imported from. */
  declarationOf(expr: Expr): Binding | undefined {
    const binding = expr.kind === 'ref' ? expr.binding : this.#imported(expr);
    return binding && this.#originOf(binding);
  }

  /** A chain of re-exports is walked in a loop, so its length does not matter. */
  #originOf(start: Binding): Binding {
    if (!this.#sourceOf(start)) return start;
    const known = this.#origins.get(start);
    if (known) return known;
    const seen = new Set<Binding>();
    let found = start;
    for (let next: Binding | undefined = start; next && !seen.has(next); next = this.#sourceOf(found))
      seen.add((found = next));
    for (const link of seen) if (link !== found) this.#origins.set(link, found);
    return found;
  }

  #sourceOf(binding: Binding): Binding | undefined {
    const value = binding.assignments.length === 1 ? binding.assignments[0]?.value : undefined;
    if (!value) return undefined;
    const isReexport = binding.isExport && value.kind === 'ref';
    return this.#origins.get(binding) ?? (isReexport ? value.binding : this.#imported(value));
  }

  #imported(expr: Expr): Binding | undefined {
    if (expr.kind !== 'member') return undefined;
    let module: Expr | undefined = expr.object;
    for (let step = 0; step < 2 && module?.kind === 'ref'; step++)
      module = module.binding.assignments.length === 1 ? module.binding.assignments[0]?.value : undefined;
    const file = module?.kind === 'import' ? this.codebase.targetOf(module) : undefined;
    return file && this.#exported(file, expr.name);
  }

  #exported(file: SourceFile, name: string): Binding | undefined {
    return file.exports.get(name) ?? (file.stars.length > 0 ? this.exportsOf(file).named.get(name) : undefined);
  }

  #gather(file: SourceFile): Exports {
    const all: Exports = { named: new Map(), commonjs: [], packages: [] };
    const reached = new Set([file]);
    for (const current of reached) {
      for (const [name, binding] of current.exports) {
        if (!all.named.has(name) && (name !== 'default' || current === file)) all.named.set(name, binding);
      }
      if (current.commonjs) all.commonjs.push(current.commonjs);
      for (const star of current.stars) {
        const source = this.codebase.targetOf(star);
        if (source) reached.add(source);
        else all.packages.push(star);
      }
    }
    return all;
  }
}
