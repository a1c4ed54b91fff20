import { isBuiltin } from 'node:module';
import path from 'node:path';
import { relativeInside } from '@subagent-doctrine/policy';
import { ResolverFactory } from 'oxc-resolver';
import type { Resolution } from '../../ir/nodes.js';
import { frameworkOf } from '../../models/frameworks/index.js';
import { ADAPTERS, canonicalSpecifier, RUNTIME } from '../../models/spawners.js';
import { cached } from '../../maps.js';
import { displayPath, realPath } from '../../workspace/paths.js';
import { sourcesOf } from './build-output.js';
import { ASSET_FILE, COMPONENT_EXTENSIONS, DECLARATION_FILE, EXTENSIONS, SOURCES_OF } from './extensions.js';
import type { FileProblem } from './json-file.js';
import { Packages, splitSpecifier } from './packages.js';
import { Settings } from './settings.js';
import { Tsconfigs } from './tsconfigs.js';

/** What the resolver asks about the project's folder. */
export interface Layout {
  root: string;
  /** The package.json files under the root, also of packages that hold no source. */
  packageFiles: () => string[];
  /** Why a file is not among the project's, as the end of a sentence about it. */
  whyLeftOut: (file: string) => string | undefined;
}

/** Until `resolve` makes a sentence of it, a reason only says what the import does. */
const unresolved = (reason: string): Resolution => ({ kind: 'unresolved', reason });
const MISSING = unresolved('leads to no file');
const PACKAGE: Resolution = { kind: 'package' };
const ASSET: Resolution = { kind: 'asset' };

const RELATIVE = /^\.\.?(?:[\\/]|$)/;
const INSTALLED = /[\\/]node_modules(?:[\\/]|$)/;
/** As in "npm:zod", "bun:sqlite" and "https://esm.sh/zod". */
const SCHEME = /^(?!file:)[a-z][\w+.-]+:/;
/** A bundler gives such an import the file's text or its address. */
const ASSET_QUERY = /\?(?:raw|url|inline)$/;

/** Finds what an import leads to. What it learns stays true until files come or go, or a manifest changes. */
export class Resolver {
  readonly settings: Settings;
  readonly #known = new Map<string, Resolution>();
  readonly #packages: Packages;
  readonly #tsconfigs: Tsconfigs;
  readonly #realRoot: string;
  readonly #disk = new ResolverFactory({
    extensions: [...EXTENSIONS, ...COMPONENT_EXTENSIONS, '.json', '.node', '.d.ts'],
    extensionAlias: Object.fromEntries(
      Object.entries(SOURCES_OF).map(([end, sources]) => [end, [...sources, `.d${end.replace(/jsx?/, 'ts')}`]]),
    ),
  });

  constructor(
    private readonly layout: Layout,
    private readonly files: ReadonlyMap<string, unknown>,
  ) {
    this.#realRoot = realPath(layout.root);
    this.settings = new Settings(layout.root);
    this.#packages = new Packages(layout.root, () => [...files.keys(), ...layout.packageFiles()]);
    this.#tsconfigs = new Tsconfigs((folder, specifier) => {
      const { name = '', subpath = '' } = splitSpecifier(specifier) ?? {};
      return (name && this.#packages.find(folder, name)?.entries(subpath)) || [];
    });
  }

  resolve(from: string, specifier: string): Resolution {
    const folder = path.dirname(from);
    return cached(this.#known, `${folder}\0${specifier}`, () => {
      const found = ASSET_QUERY.test(specifier) ? ASSET : this.#search(folder, specifier.replace(/\?.*/, ''));
      if (found.kind !== 'unresolved') return found;
      return unresolved(`The import "${specifier}" ${found.reason}, so what it does is not checked.`);
    });
  }

  /** The project file that a path names, with or without its extension, or as the source of a build's output. */
  fileAt(target: string): string | undefined {
    return this.#probe(target) ?? this.#sourceOf(target);
  }

  #search(folder: string, specifier: string): Resolution {
    if (RELATIVE.test(specifier)) return this.#relative(folder, path.join(folder, specifier));
    if (path.isAbsolute(specifier)) return this.#firstOf([path.resolve(specifier)]) ?? MISSING;
    if (isBuiltin(specifier) || [RUNTIME, ADAPTERS].includes(canonicalSpecifier(specifier))) return PACKAGE;

    if (this.#isFramework(folder, specifier)) return PACKAGE;

    const tsconfigs = this.#tsconfigs.governing(folder);
    const mapped = tsconfigs.map((tsconfig) => tsconfig.pathsFor(specifier));
    const conditions = tsconfigs.flatMap(({ settings }) => settings.customConditions?.value ?? []);
    const byTsconfig = this.#firstOf(mapped.flatMap(({ targets }) => targets));
    // An alias may only lend types to a package, or lead to a build of it.
    if (byTsconfig?.kind === 'file') return byTsconfig;
    const byPackage = specifier.startsWith('#')
      ? this.#subpathImport(folder, specifier, conditions)
      : this.#dependency(folder, specifier, conditions);
    if (byPackage?.kind === 'file' || !byTsconfig) {
      return (
        byPackage ??
        this.#unknown(
          folder,
          specifier,
          mapped.some(({ isAlias }) => isAlias),
        )
      );
    }
    return byTsconfig.kind === 'asset' ? (byPackage ?? byTsconfig) : byTsconfig;
  }

  /** A framework is known by its model, also in its own repository. Only its own files see into it. */
  #isFramework(folder: string, specifier: string): boolean {
    const name = frameworkOf({ module: specifier }) && splitSpecifier(specifier)?.name;
    const found = name === undefined ? undefined : this.#packages.find(folder, name);
    return found !== undefined && this.#packages.around(folder)[0]?.folder !== found.folder;
  }

  #relative(folder: string, target: string): Resolution {
    const found = this.#firstOf([target]);
    if (found) return found;
    const merged = this.#tsconfigs
      .governing(folder)
      .flatMap(({ rootDirs }) =>
        rootDirs
          .flatMap((own) => relativeInside(own, target) ?? [])
          .flatMap((rest) => rootDirs.map((other) => path.join(other, rest))),
      );
    return this.#firstOf(merged) ?? MISSING;
  }

  #subpathImport(folder: string, specifier: string, conditions: string[]): Resolution | undefined {
    const [holder] = this.#packages.around(folder);
    if (!holder) return undefined;
    const targets = holder.imports(specifier, conditions);
    const paths = targets.filter((target) => RELATIVE.test(target)).map((target) => path.join(holder.folder, target));
    const other = targets.find((target) => !/^[.#]/.test(target));
    if (other === undefined) return this.#firstOf(paths);
    return this.#firstOf(paths) ?? this.#dependency(holder.folder, other, conditions) ?? PACKAGE;
  }

  /** Undefined when nothing is known of such a package. */
  #dependency(folder: string, specifier: string, conditions: string[]): Resolution | undefined {
    const { name, subpath = '' } = splitSpecifier(specifier) ?? {};
    if (name === undefined) return undefined;
    const found = this.#packages.find(folder, name);
    if (found && this.#isOwn(found.folder)) {
      const entries = [...found.entries(subpath, conditions), path.join(found.folder, 'src', subpath)];
      return this.#firstOf(entries) ?? (found.problem ? this.#blame(found.problem) : MISSING);
    }
    const range = this.#packages.rangeOf(folder, name);
    if (range?.startsWith('workspace:')) return unresolved('leads to a workspace package that is left out');
    return found || range !== undefined ? PACKAGE : undefined;
  }

  /** It is taken for a package that is not installed, unless it could be an alias. */
  #unknown(folder: string, specifier: string, isAlias: boolean): Resolution {
    if (ASSET_FILE.test(specifier)) return ASSET;
    if (SCHEME.test(specifier) && !isAlias) return PACKAGE;
    const problem =
      this.#tsconfigs.governing(folder).find(({ settings }) => settings.problem)?.settings.problem ??
      this.#packages.unreadable();
    if (problem && !isAlias) return this.#blame(problem);
    return isAlias || !splitSpecifier(specifier) ? MISSING : PACKAGE;
  }

  #blame({ file, cause }: FileProblem): Resolution {
    return unresolved(`cannot be followed because ${displayPath(this.layout.root, file)} ${cause}`);
  }

  /** A project file behind any of the paths, or else what the disk has there. */
  #firstOf(targets: string[]): Resolution | undefined {
    const others: string[] = [];
    for (const target of targets) {
      const onDisk = this.#probe(target) ?? this.#onDisk(target);
      const isOwn = onDisk !== undefined && this.files.has(onDisk);
      const file = isOwn ? onDisk : (this.#sourceOf(target) ?? (onDisk && this.#sourceOf(onDisk)));
      if (file) return { kind: 'file', file };
      if (onDisk !== undefined) others.push(onDisk);
    }
    const code = others.find((file) => !ASSET_FILE.test(file) && !DECLARATION_FILE.test(file));
    if (code === undefined) return others.length > 0 || targets.some((one) => ASSET_FILE.test(one)) ? ASSET : undefined;
    if (INSTALLED.test(path.sep + path.relative(this.layout.root, code))) return PACKAGE;
    const why = this.layout.whyLeftOut(code) ?? 'could not be read';
    return unresolved(`leads to ${displayPath(this.layout.root, code)}, which ${why}`);
  }

  #probe(target: string): string | undefined {
    const extension = path.extname(target);
    const stem = target.slice(0, target.length - extension.length);
    const has = (file: string): boolean => this.files.has(file);
    if (has(target) && !ASSET_FILE.test(target)) return target;
    return (
      SOURCES_OF[extension]?.map((source) => stem + source).find(has) ??
      EXTENSIONS.map((source) => target + source).find(has) ??
      EXTENSIONS.map((source) => path.join(target, `index${source}`)).find(has)
    );
  }

  #sourceOf(output: string): string | undefined {
    for (const source of sourcesOf(output, this.layout.root, this.#tsconfigs)) {
      const file = this.#probe(source);
      if (file !== undefined) return file;
    }
    return undefined;
  }

  /** Follows links, and a folder's "main". */
  #onDisk(target: string): string | undefined {
    const found = this.#disk.sync(path.dirname(target), `./${path.basename(target)}`).path;
    const inside = found && relativeInside(this.#realRoot, found);
    return inside ? path.join(this.layout.root, inside) : found;
  }

  #isOwn(folder: string): boolean {
    const inside = relativeInside(this.layout.root, folder) ?? relativeInside(this.#realRoot, folder);
    return inside !== undefined && !INSTALLED.test(`/${inside}`);
  }
}
