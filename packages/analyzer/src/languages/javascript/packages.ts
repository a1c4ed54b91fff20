import fs from 'node:fs';
import path from 'node:path';
import { findUp } from '@subagent-doctrine/policy';
import { resolveExports, resolveImports, type PathConditionsMap } from 'resolve-pkg-maps';
import { append, cached } from '../../maps.js';
import { isInside, realPath } from '../../workspace/paths.js';
import { isObject, readJsonFile, stringsIn, type FileProblem, type JsonObject } from './json-file.js';
import { workspaceMatcher } from './workspaces.js';

const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];
const PACKAGE_SPECIFIER = /^((?:@[\w.~-]+\/)?\w[\w.-]*)(?:\/(.*))?$/;

/** The source is best. After that, any build will do that can be traced to it. */
const CONDITIONS = [
  ['source', 'development', 'node', 'import'],
  ['node', 'import'],
  ['node', 'require'],
  ['bun', 'browser', 'module', 'import'],
  ['types', 'import', 'require'],
];

/** A folder with a package.json. */
export class Package {
  readonly name: string | undefined;
  /** Why the package.json cannot be read. */
  readonly problem: FileProblem | undefined;
  /** Which folders are its workspaces, if it has any. */
  readonly lists: ((folder: string) => boolean) | undefined;
  readonly #json: JsonObject;

  constructor(readonly folder: string) {
    const file = path.join(folder, 'package.json');
    const { json, problem } = readJsonFile(file);
    this.#json = json;
    this.name = stringsIn(json.name)[0];
    this.lists = workspaceMatcher(folder, json.workspaces);
    this.problem = problem === undefined ? undefined : { file, cause: problem };
  }

  /** Only then can it import itself by name. */
  get hasExports(): boolean {
    return this.#json.exports !== undefined;
  }

  /** The version range with which it depends on a package. */
  rangeOf(name: string): string | undefined {
    const lists = DEPENDENCY_FIELDS.map((field) => this.#json[field]).filter(isObject);
    return lists.flatMap((list) => stringsIn(list[name]))[0];
  }

  /** The paths that a subpath may stand for, best first. They need not exist. */
  entries(subpath: string, conditions: string[] = []): string[] {
    const { exports, source, main, module, types } = this.#json;
    const exported = targetsOf(conditions, (all) => resolveExports(exports as PathConditionsMap, subpath, all));
    const plain = subpath === '' ? [...stringsIn([source, main, module, types]), '.'] : [subpath];
    return [...exported, ...plain].map((target) => path.join(this.folder, target));
  }

  /** The paths and packages that a "#" import may stand for. */
  imports(specifier: string, conditions: string[]): string[] {
    return targetsOf(conditions, (all) => resolveImports(this.#json.imports as PathConditionsMap, specifier, all));
  }
}

interface Workspace {
  byName: Map<string, Package[]>;
  problem: FileProblem | undefined;
}

/** The packages in and around a project. */
export class Packages {
  readonly #around = new Map<string, Package[]>();
  readonly #installed = new Map<string, string | undefined>();
  #workspace: Workspace | undefined;

  /** The workspace packages are those under `root` that hold one of `files`. */
  constructor(
    private readonly root: string,
    private readonly files: () => string[],
  ) {}

  /** The packages that hold a folder, the nearest first. */
  around(folder: string): Package[] {
    return cached(this.#around, folder, () => {
      const outer = path.dirname(folder) === folder ? [] : this.around(path.dirname(folder));
      return fs.existsSync(path.join(folder, 'package.json')) ? [new Package(folder), ...outer] : outer;
    });
  }

  /** The version range of a dependency of the code in `folder`. */
  rangeOf(folder: string, name: string): string | undefined {
    return this.around(folder).flatMap((holder) => holder.rangeOf(name) ?? [])[0];
  }

  /** The package that a name stands for in `folder`, whether or not anything is installed. */
  find(folder: string, name: string): Package | undefined {
    const home = this.#installedAt(folder, name) ?? this.#linkedAt(folder, name);
    if (home === undefined) return this.#inWorkspace(folder, name);
    const [nearest] = this.around(home);
    return nearest?.folder === home ? nearest : new Package(home);
  }

  /** A package.json of the workspace that cannot be read, and so may bear any name. */
  unreadable(): FileProblem | undefined {
    return (this.#workspace ??= this.#index()).problem;
  }

  #installedAt(folder: string, name: string): string | undefined {
    return cached(this.#installed, `${folder}\0${name}`, () => {
      const home = path.join(folder, 'node_modules', name);
      if (fs.existsSync(home)) return realPath(home);
      return path.dirname(folder) === folder ? undefined : this.#installedAt(path.dirname(folder), name);
    });
  }

  /** A dependency that is given as a folder. */
  #linkedAt(folder: string, name: string): string | undefined {
    const holder = this.around(folder).find((one) => one.rangeOf(name) !== undefined);
    const link = /^(?:file:|link:|portal:|workspace:(?=\.))(?!.*\.t(?:ar\.)?gz$)(.+)/.exec(holder?.rangeOf(name) ?? '');
    return holder && link?.[1] !== undefined ? path.resolve(holder.folder, link[1]) : undefined;
  }

  #inWorkspace(folder: string, name: string): Package | undefined {
    const [own] = this.around(folder);
    if (own?.name === name && own.hasExports) return own;
    const named = (this.#workspace ??= this.#index()).byName.get(name) ?? [];
    if (named.length < 2) return named[0];
    const holds = (holder: string) => (one: Package) => isInside(holder, one.folder);
    return named.find(holds(findUp(folder, (holder) => named.some(holds(holder))) ?? this.root));
  }

  /** In a project that lists its workspaces, any other package is a sample or a stub. */
  #isListed(folder: string): boolean {
    const lists = this.around(folder)
      .slice(1)
      .flatMap((outer) => (isInside(this.root, outer.folder) && outer.lists) || []);
    return lists.length === 0 || lists.some((matches) => matches(folder));
  }

  #index(): Workspace {
    const byName = new Map<string, Package[]>();
    const folders = [...new Set(this.files().map((file) => path.dirname(file)))].sort();
    const all = [...new Set(folders.flatMap((folder) => this.around(folder)))].filter(
      ({ folder }) => isInside(this.root, folder) && this.#isListed(folder),
    );
    for (const one of all) {
      if (one.name === undefined) continue;
      // An example may be named after the library that it uses.
      if (one.rangeOf(one.name)?.startsWith('workspace:') ?? true) append(byName, one.name, one);
    }
    return { byName, problem: all.find(({ problem }) => problem)?.problem };
  }
}

/** Undefined for what no package can be called, such as "@/lib" and "$app". */
export function splitSpecifier(specifier: string): { name: string; subpath: string } | undefined {
  const [, name, subpath = ''] = PACKAGE_SPECIFIER.exec(specifier) ?? [];
  return name === undefined ? undefined : { name, subpath };
}

function targetsOf(custom: string[], resolve: (conditions: string[]) => string[]): string[] {
  const targets = CONDITIONS.flatMap((conditions, index) => {
    try {
      return resolve(index === 0 ? [...custom, ...conditions] : conditions);
    } catch {
      // It throws when the map has no such entry.
      return [];
    }
  });
  return [...new Set(targets)];
}
