import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { findUp, relativeInside } from '@subagent-doctrine/policy';
import { ResolverFactory, type NapiResolveOptions } from 'oxc-resolver';
import { ADAPTERS, canonicalSpecifier, RUNTIME } from '../../models/spawners.js';
import { ASSET_FILE, DECLARATION_FILE, EXTENSIONS, SOURCES_OF } from './extensions.js';

const OPTIONS: NapiResolveOptions = {
  extensions: EXTENSIONS,
  extensionAlias: SOURCES_OF,
  conditionNames: ['source', 'development', 'node', 'import', 'require'],
  mainFields: ['source', 'main', 'module'],
};
const BUILD_FOLDER = /(?<=^|[\\/])(?:dist|build|lib|out)(?:[\\/](?:esm|cjs|src))?(?=[\\/])(?!.*[\\/]dist[\\/])/;
const PROJECT_SPECIFIER = /^(?:\.|[@~]\/|#)/;

export type Resolution =
  | { kind: 'file'; file: string }
  /** A built-in module, or a package that is no part of the project. */
  | { kind: 'package' }
  /** Data, styles, an image or types: nothing that runs. */
  | { kind: 'asset' }
  /** `reason` is a whole sentence that names the import. */
  | { kind: 'unresolved'; reason: string };

/** What the resolver asks about the project's folder. */
export interface Layout {
  root: string;
  /** The package.json files under the root, also of packages that hold no source. */
  packageFiles: () => string[];
  /** Why a file is not among the project's, as the end of a sentence about it. */
  whyLeftOut: (file: string) => string | undefined;
}

/** Finds the project file behind an import. What it learns stays true until files come or go. */
export class Resolver {
  readonly #plain = new ResolverFactory(OPTIONS);
  readonly #known = new Map<string, Resolution>();
  readonly #byFolder = new Map<string, ResolverFactory[]>();
  private readonly root: string;
  readonly #realRoot: string;
  #packages: Map<string, string> | undefined;

  constructor(
    private readonly layout: Layout,
    private readonly files: ReadonlyMap<string, unknown>,
  ) {
    const root = (this.root = layout.root);
    this.#realRoot = fs.existsSync(root) ? fs.realpathSync(root) : root;
  }

  resolve(from: string, specifier: string): Resolution {
    const folder = path.dirname(from);
    const key = `${folder}\0${specifier}`;
    let resolution = this.#known.get(key);
    if (!resolution) this.#known.set(key, (resolution = this.#search(from, folder, specifier)));
    return resolution;
  }

  /** The project file that a path names, with or without its extension, or as the source of a build's output. */
  fileAt(target: string): string | undefined {
    return this.#probe(target) ?? this.#probe(target.replace(BUILD_FOLDER, 'src'));
  }

  /** The name of the package that a project file belongs to. */
  packageOf(file: string): string | undefined {
    const folder = findUp(path.dirname(file), (holder) => packageName(holder) !== undefined);
    return folder && packageName(folder);
  }

  #search(from: string, folder: string, specifier: string): Resolution {
    if (isBuiltin(specifier) || [RUNTIME, ADAPTERS].includes(canonicalSpecifier(specifier))) return { kind: 'package' };
    const isRelative = specifier.startsWith('.');
    const direct = isRelative ? this.#probe(path.join(folder, specifier)) : undefined;
    if (direct) return { kind: 'file', file: direct };

    const found = this.#onDisk(from, folder, specifier);
    const isInstalled = found?.includes(`${path.sep}node_modules${path.sep}`);
    const file = isInstalled
      ? undefined
      : ((found && this.fileAt(found)) ??
        (isRelative ? this.fileAt(path.join(folder, specifier)) : this.#inWorkspace(specifier)));
    if (file) return { kind: 'file', file };
    if (isInstalled) return { kind: 'package' };
    const name = found ?? specifier.replace(/\?.*/, '');
    if (ASSET_FILE.test(name) || DECLARATION_FILE.test(name)) return { kind: 'asset' };
    const isOwn = PROJECT_SPECIFIER.test(specifier) || relativeInside(this.root, found ?? '') !== undefined;
    if (!isOwn) return { kind: 'package' };
    const end = found ? `a file that ${this.layout.whyLeftOut(found) ?? 'could not be read'}` : 'no file';
    return { kind: 'unresolved', reason: `The import "${specifier}" leads to ${end}, so what it does is not checked.` };
  }

  #probe(target: string): string | undefined {
    const extension = path.extname(target);
    const stem = target.slice(0, target.length - extension.length);
    const has = (file: string): boolean => this.files.has(file);
    if (has(target)) return target;
    return (
      SOURCES_OF[extension]?.map((source) => stem + source).find(has) ??
      EXTENSIONS.map((source) => target + source).find(has) ??
      EXTENSIONS.map((source) => path.join(target, `index${source}`)).find(has)
    );
  }

  #onDisk(from: string, folder: string, specifier: string): string | undefined {
    for (const resolver of this.#resolversFor(folder)) {
      const found = resolver.resolveFileSync(from, specifier).path;
      if (found === undefined) continue;
      const inside = relativeInside(this.#realRoot, found);
      return inside === undefined ? found : path.join(this.root, inside);
    }
    return undefined;
  }

  /** The nearest tsconfig or jsconfig comes first. Without it, one that is broken would hide every package. */
  #resolversFor(folder: string): ResolverFactory[] {
    let resolvers = this.#byFolder.get(folder);
    if (resolvers) return resolvers;
    const configFile = ['tsconfig.json', 'jsconfig.json']
      .map((name) => path.join(folder, name))
      .find((file) => fs.existsSync(file));
    const parent = path.dirname(folder);
    if (configFile)
      resolvers = [
        this.#plain.cloneWithOptions({ ...OPTIONS, tsconfig: { configFile, references: 'auto' } }),
        this.#plain,
      ];
    else resolvers = parent === folder ? [this.#plain] : this.#resolversFor(parent);
    this.#byFolder.set(folder, resolvers);
    return resolvers;
  }

  /** A workspace package that is not installed or not built. */
  #inWorkspace(specifier: string): string | undefined {
    const [, name = '', subpath = ''] = /^((?:@[^/]+\/)?[^/]+)\/?(.*)$/.exec(specifier) ?? [];
    const folder = (this.#packages ??= this.#findPackages()).get(name);
    if (folder === undefined) return undefined;
    const found = this.#plain.sync(folder, specifier).path ?? this.#plain.sync(folder, `./${subpath}`).path;
    return (found && this.fileAt(found)) ?? this.#probe(path.join(folder, 'src', subpath));
  }

  #findPackages(): Map<string, string> {
    const packages = new Map<string, string>();
    const seen = new Set<string>();
    for (const file of [...this.files.keys(), ...this.layout.packageFiles()]) {
      findUp(path.dirname(file), (folder) => {
        if (seen.has(folder) || relativeInside(this.root, folder) === undefined) return true;
        seen.add(folder);
        const name = packageName(folder);
        if (name !== undefined) packages.set(name, folder);
        return false;
      });
    }
    return packages;
  }
}

function packageName(folder: string): string | undefined {
  const file = path.join(folder, 'package.json');
  if (!fs.existsSync(file)) return undefined;
  try {
    return (JSON.parse(fs.readFileSync(file, 'utf8').trim()) as { name?: string }).name;
  } catch {
    return undefined;
  }
}
