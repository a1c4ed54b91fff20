// Resolver libraries give each tsconfig its own copy of the "paths" that it inherits, which is quadratic in a
// monorepo. Here they are shared.
import fs from 'node:fs';
import path from 'node:path';
import { cached } from '../../maps.js';
import { statOf } from '../../workspace/paths.js';
import { isObject, readJsonFile, stringsIn, type FileProblem, type JsonObject } from './json-file.js';

const CONFIG_DIR = '${configDir}';

/** A setting, and the folder of the file that gives it. */
interface Setting<T = string> {
  value: T;
  folder: string;
}

interface Settings {
  baseUrl?: Setting;
  outDir?: Setting;
  rootDir?: Setting;
  rootDirs?: Setting<string[]>;
  include?: Setting<string[]>;
  customConditions?: Setting<string[]>;
  paths?: Setting<JsonObject> & { wildcards: string[] };
  /** Why settings may be missing. */
  problem?: FileProblem;
}

/** What one tsconfig or jsconfig says about imports and build output, with all that it extends. */
export class Tsconfig {
  constructor(
    private readonly folder: string,
    readonly settings: Settings,
    /** The configs that it references for parts of its own folder, such as tsconfig.app.json. */
    readonly parts: string[] = [],
  ) {}

  /** Where "paths" sends a specifier. A catch-all pattern matches packages too, so it is no alias. */
  pathsFor(specifier: string): { targets: string[]; isAlias: boolean } {
    const { paths, baseUrl } = this.settings;
    const [base] = this.#absolute(baseUrl);
    const underBase = base === undefined ? [] : [path.join(base, specifier)];
    const isExact = paths && Object.hasOwn(paths.value, specifier);
    const pattern = isExact ? specifier : paths?.wildcards.find((one) => starOf(one, specifier) !== undefined);
    if (!paths || pattern === undefined) return { targets: underBase, isAlias: false };

    const value = stringsIn(paths.value[pattern]).map((one) =>
      one.replace('*', () => starOf(pattern, specifier) ?? ''),
    );
    const targets = this.#absolute({ value, folder: base ?? paths.folder });
    return { targets: [...targets, ...underBase], isAlias: pattern !== '*' };
  }

  /** The folders that relative imports treat as one. */
  get rootDirs(): string[] {
    return this.#absolute(this.settings.rootDirs);
  }

  get outDir(): string | undefined {
    return this.#absolute(this.settings.outDir)[0];
  }

  /** The folders that `outDir` may mirror. Without "rootDir" that depends on which files there are. */
  get sourceDirs(): string[] {
    const { rootDir, include } = this.settings;
    if (rootDir) return this.#absolute(rootDir);
    const included = this.#absolute(include).map((glob) => glob.replace(/[\\/][^\\/]*[*?].*/, ''));
    return [...new Set([...included, this.folder])];
  }

  #absolute(setting: Setting<string | string[]> | undefined): string[] {
    if (!setting) return [];
    return [setting.value]
      .flat()
      .map((one) => one.replaceAll('\\', '/').replace(CONFIG_DIR, () => this.folder))
      .map((one) => path.resolve(setting.folder, one));
  }
}

/** Finds and reads each tsconfig once. */
export class Tsconfigs {
  readonly #byFile = new Map<string, Tsconfig>();
  readonly #byFolder = new Map<string, Tsconfig[]>();
  readonly #governing = new Map<string, Tsconfig[]>();

  /** `locate` gives the places where a package may keep a config that another one extends. */
  constructor(private readonly locate: (folder: string, specifier: string) => string[]) {}

  /** The nearest tsconfig.json or jsconfig.json, and its parts. */
  governing(folder: string): Tsconfig[] {
    return cached(this.#governing, folder, () => {
      const file = ['tsconfig.json', 'jsconfig.json'].map((name) => path.join(folder, name)).find(isFile);
      if (file === undefined) return path.dirname(folder) === folder ? [] : this.governing(path.dirname(folder));
      const nearest = this.#read(file);
      return [nearest, ...nearest.parts.map((part) => this.#read(part))];
    });
  }

  /** Every tsconfig in a folder, since the build often has its own. */
  allIn(folder: string): Tsconfig[] {
    return cached(this.#byFolder, folder, () =>
      namesIn(folder)
        .filter((name) => /^tsconfig.*\.json$/.test(name))
        .map((name) => this.#read(path.join(folder, name))),
    );
  }

  #read(file: string): Tsconfig {
    return cached(this.#byFile, file, () => {
      const folder = path.dirname(file);
      // Only a base that leads back to this file meets the placeholder.
      this.#byFile.set(file, new Tsconfig(folder, { problem: { file, cause: 'extends itself' } }));
      const { json, problem } = readJsonFile(file);
      if (problem !== undefined) return new Tsconfig(folder, { problem: { file, cause: problem } });

      const bases = stringsIn(json.extends).map((specifier) => this.#base(file, specifier));
      const settings = [...bases, ownSettings(json, file)].reduce((all, next) => ({ ...all, ...next }));
      const parts = [json.references]
        .flat()
        .flatMap((reference) => (isObject(reference) ? stringsIn(reference.path) : []))
        .filter((name) => name.endsWith('.json') && path.basename(name) !== 'tsconfig.json');
      return new Tsconfig(
        folder,
        settings,
        parts.map((name) => path.resolve(folder, name)),
      );
    });
  }

  #base(file: string, specifier: string): Settings {
    const folder = path.dirname(file);
    const name = specifier.replaceAll('\\', '/');
    const isPath = /^\.\.?(?:\/|$)/.test(name) || path.isAbsolute(name);
    const base = (isPath ? [path.resolve(folder, name)] : this.locate(folder, name))
      .flatMap((place) => [place, `${place}.json`, path.join(place, 'tsconfig.json')])
      .find((place) => place.endsWith('.json') && isFile(place));
    if (base === undefined) return { problem: { file, cause: `extends "${specifier}", which is missing` } };
    return this.#read(fs.realpathSync(base)).settings;
  }
}

function ownSettings({ compilerOptions, include }: JsonObject, file: string): Settings {
  const folder = path.dirname(file);
  const options: JsonObject = { ...(isObject(compilerOptions) && compilerOptions), include };
  const settings: Settings = {};
  for (const key of ['baseUrl', 'outDir', 'rootDir'] as const) {
    const value = options[key];
    if (value !== undefined) settings[key] = typeof value === 'string' ? { value, folder } : undefined;
  }
  for (const key of ['rootDirs', 'include', 'customConditions'] as const) {
    if (options[key] !== undefined) settings[key] = { value: stringsIn(options[key]), folder };
  }
  if (isObject(options.paths)) {
    // The pattern with the longest prefix wins.
    const wildcards = Object.keys(options.paths).filter((pattern) => pattern.includes('*'));
    wildcards.sort((a, b) => b.indexOf('*') - a.indexOf('*'));
    settings.paths = { value: options.paths, folder, wildcards };
  } else if (options.paths === null) settings.paths = undefined;
  else if (options.paths !== undefined || !isObject(compilerOptions ?? {})) {
    settings.problem = { file, cause: 'has "compilerOptions" or "paths" that is no object' };
  }
  return settings;
}

/** What the "*" of a pattern stands for in a specifier. */
function starOf(pattern: string, specifier: string): string | undefined {
  const star = pattern.indexOf('*');
  if (star === -1 || !specifier.startsWith(pattern.slice(0, star))) return undefined;
  const rest = specifier.slice(star);
  const suffix = pattern.slice(star + 1);
  return rest.endsWith(suffix) ? rest.slice(0, rest.length - suffix.length) : undefined;
}

function isFile(file: string): boolean {
  return statOf(file)?.isFile() ?? false;
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).sort();
  } catch {
    return [];
  }
}
