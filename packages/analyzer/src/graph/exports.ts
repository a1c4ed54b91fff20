import type { Binding, Import, SourceFile } from '../ir/nodes.js';
import { cached } from '../maps.js';
import type { Codebase } from './codebase.js';

/** All that a module exports once `export *` is followed. */
export interface ModuleExports {
  named: Map<string, Binding>;
  /** Where a name may come from when it is not among them: CommonJS objects, and packages behind `export *`. */
  commonjs: Binding[];
  packages: Import[];
}

export class Exports {
  readonly #byFile = new Map<SourceFile, ModuleExports>();
  readonly #sources = new Map<Binding, Binding>();

  constructor(private readonly codebase: Codebase) {}

  of(file: SourceFile): ModuleExports {
    return cached(this.#byFile, file, () => this.#gather(file));
  }

  /** The export behind a name. A chain of re-exports is walked in a loop, so its length does not matter. */
  find(file: SourceFile, name: string): Binding | undefined {
    const seen = new Set<Binding>();
    let found = this.#own(file, name);
    while (found && !seen.has(found)) {
      seen.add(found);
      const next = this.#sources.get(found) ?? this.#reexported(found);
      if (!next) break;
      found = next;
    }
    if (found) for (const link of seen) if (link !== found) this.#sources.set(link, found);
    return found;
  }

  #own(file: SourceFile, name: string): Binding | undefined {
    return file.exports.get(name) ?? this.of(file).named.get(name);
  }

  #reexported(binding: Binding): Binding | undefined {
    let value = binding.assignments[0]?.value;
    if (value?.kind === 'ref' && value.binding.assignments.length === 1) value = value.binding.assignments[0]?.value;
    if (value?.kind !== 'member' || value.object.kind !== 'ref' || value.object.binding.name !== '') return undefined;
    const module = value.object.binding.assignments[0]?.value;
    const source = module?.kind === 'import' ? this.codebase.targetOf(module) : undefined;
    return source && this.#own(source, value.name);
  }

  #gather(file: SourceFile): ModuleExports {
    const all: ModuleExports = { named: new Map(), commonjs: [], packages: [] };
    const reached = new Set([file]);
    for (const current of reached) {
      for (const [name, binding] of current.exports) {
        if (!all.named.has(name) && (name !== 'default' || current === file)) all.named.set(name, binding);
      }
      if (current.commonjs.assignments.length > 0 || current.commonjs.patches) all.commonjs.push(current.commonjs);
      for (const { value } of current.stars.assignments) {
        if (value.kind !== 'import') continue;
        const source = this.codebase.targetOf(value);
        if (source) reached.add(source);
        else all.packages.push(value);
      }
    }
    return all;
  }
}
