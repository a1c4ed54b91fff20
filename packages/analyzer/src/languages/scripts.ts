// Python, shell scripts and Markdown commands. How one is read depends on the others, so each waits for the analysis.
import path from 'node:path';
import { unread } from '../ir/builder.js';
import type { Extraction } from '../ir/language.js';
import type { SourceFile } from '../ir/nodes.js';
import { cached } from '../maps.js';
import type { Layout } from './javascript/resolver.js';
import type { SourceKind } from './kinds.js';
import { commandsIn } from './markdown/commands.js';
import { extractPython } from './python/index.js';
import { PythonModules } from './python/modules.js';
import { extractShell } from './shell/index.js';

interface Script {
  kind: SourceKind;
  text: string;
  /** Why there is no text. */
  problem?: string;
}

export class Scripts {
  readonly #scripts = new Map<string, Script>();
  /** Undefined while a file is being read. */
  readonly #extractions = new Map<string, Extraction | undefined>();
  #modules: PythonModules | undefined;

  constructor(private readonly layout: Layout) {}

  textOf(file: string): string | undefined {
    return this.#scripts.get(file)?.text;
  }

  set(file: string, script: Script): void {
    const isEdit = this.#scripts.get(file)?.kind === 'python' && script.kind === 'python';
    if (isEdit) this.#extractions.delete(file);
    else for (const changed of [this.#scripts.get(file), script]) this.#forget(changed);
    this.#scripts.set(file, script);
  }

  delete(file: string): void {
    this.#forget(this.#scripts.get(file));
    this.#scripts.delete(file);
  }

  extractions(): Extraction[] {
    return [...this.#scripts.keys()].sort().flatMap((file) => this.#extract(file) ?? []);
  }

  /** A Python file depends on which others there are, and a shell script on the text of those that it sources. */
  #forget(changed: Script | undefined): void {
    if (!changed) return;
    const isPython = changed.kind === 'python';
    if (isPython) this.#modules = undefined;
    for (const file of this.#extractions.keys())
      if ((this.#scripts.get(file)?.kind === 'python') === isPython) this.#extractions.delete(file);
  }

  #extract(file: string): Extraction | undefined {
    const script = this.#scripts.get(file);
    if (!script) return undefined;
    return cached(this.#extractions, file, () => {
      this.#extractions.set(file, undefined);
      const extraction = this.#read(file, script);
      return script.problem === undefined ? extraction : unread(extraction.file, script.problem, 0);
    });
  }

  #read(file: string, { kind, text }: Script): Extraction {
    if (kind === 'python') return extractPython(file, text, (this.#modules ??= this.#findModules()));
    const parts = kind === 'markdown' ? commandsIn(text) : undefined;
    return extractShell(file, text, (tail) => this.#findSourced(file, tail), parts);
  }

  /** It lies beside the script, or at the root, or is the only one whose path ends so. */
  #findSourced(from: string, tail: string): SourceFile | undefined {
    const shells = [...this.#scripts].flatMap(([file, { kind }]) => (kind === 'shell' ? file : []));
    const near = [path.dirname(from), this.layout.root].map((folder) => path.resolve(folder, tail));
    const [only, other] = shells.filter((file) => file.endsWith(path.join(path.sep, tail)));
    const found = near.find((file) => shells.includes(file)) ?? (other ? undefined : only);
    return found === undefined ? undefined : this.#extract(found)?.file;
  }

  #findModules(): PythonModules {
    return new PythonModules(this.layout, new Set([...this.#scripts.keys()].filter((file) => file.endsWith('.py'))));
  }
}
