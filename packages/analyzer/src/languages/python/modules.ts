// Where imports lead. A module is named by its path with no extension.
import fs from 'node:fs';
import path from 'node:path';
import type { Resolution } from '../../ir/nodes.js';
import { cached } from '../../maps.js';
import { displayPath, isInside } from '../../workspace/paths.js';
import type { Layout } from '../javascript/resolver.js';
import { isModelled, isStandard } from './platform.js';

export class PythonModules {
  /** The modules and the folders in each folder that holds Python, however deep. */
  readonly #folders = new Map<string, Set<string>>();

  constructor(
    private readonly layout: Layout,
    private readonly files: ReadonlySet<string>,
  ) {
    for (const file of [...files].sort()) {
      let module = file.replace(/\.py$/, '');
      for (let folder; (folder = path.dirname(module)) !== module && module !== layout.root; module = folder)
        cached(this.#folders, folder, () => new Set()).add(path.basename(module));
    }
  }

  /** A folder with no `__init__.py` is a module without a file. */
  fileOf(module: string): string | undefined {
    return filesFor(module).find((file) => this.files.has(file));
  }

  has(module: string): boolean {
    return this.#folders.has(module) || this.fileOf(module) !== undefined;
  }

  namesIn(module: string): string[] {
    return [...(this.#folders.get(module) ?? [])].filter((name) => name !== '__init__');
  }

  /** The folder in which a dotted name starts, or why the project has none. Leading dots make the name relative. */
  locate(from: string, dotted: string): string | Resolution {
    const names = dotted.split('.').filter(Boolean);
    const [first = ''] = names;
    const unresolved = (reason: string): Resolution => ({
      kind: 'unresolved',
      reason: `The import "${dotted}" ${reason}, so what it does is not checked.`,
    });
    const dots = dotted.search(/[^.]|$/);
    if (dots === 0 && isModelled(first)) return { kind: 'package' };
    const isKnown = dots === 0 && isStandard(first);
    const holds = (folder: string): boolean =>
      isKnown ? this.fileOf(path.join(folder, ...names)) !== undefined : this.has(path.join(folder, ...names));

    const near = dots > 0 ? [path.resolve(from, '../'.repeat(dots))] : this.#searchPath(from);
    // In `tools/openai.py`, `import openai` means the package.
    const mayHold = (folder: string): boolean =>
      dots > 0 || (!(isKnown && this.#isPackage(folder)) && `${path.join(folder, first)}.py` !== from);
    const found = near.filter(mayHold).find(holds);
    if (found !== undefined) return found;
    if (isKnown) return { kind: 'package' };

    const leftOut = near
      .filter(mayHold)
      .flatMap((folder) => filesFor(path.join(folder, ...names)))
      .find((file) => fs.existsSync(file));
    if (leftOut !== undefined) {
      const why = this.layout.whyLeftOut(leftOut) ?? 'could not be read';
      return unresolved(`leads to ${displayPath(this.layout.root, leftOut)}, which ${why}`);
    }
    if (dots > 0) return unresolved('leads to no file');
    // Any other folder may be on the path, by `sys.path`, PYTHONPATH or an install.
    const [only, other] = [...this.#folders]
      .filter(([folder, held]) => held.has(first) && mayHold(folder) && !this.#isPackage(folder))
      .filter(([folder]) => this.fileOf(path.join(folder, ...names)) !== undefined);
    return other ? unresolved('could lead to several files') : (only?.[0] ?? { kind: 'package' });
  }

  /** A script's own folder and those above it, each with its `src`. A package's folder is rarely on the path. */
  #searchPath(from: string): string[] {
    const folders = [path.dirname(from)];
    for (const folder of folders)
      if (folder !== this.layout.root && isInside(this.layout.root, folder)) folders.push(path.dirname(folder));
    return folders
      .sort((a, b) => Number(this.#isPackage(a)) - Number(this.#isPackage(b)))
      .flatMap((folder) => [folder, path.join(folder, 'src')]);
  }

  #isPackage(folder: string): boolean {
    return this.files.has(path.join(folder, '__init__.py'));
  }
}

const filesFor = (module: string): string[] => [path.join(module, '__init__.py'), `${module}.py`];
