import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '@subagent-doctrine/policy';
import { getCompilerOptionsFromTsConfig, Project, ts, type CompilerOptions } from 'ts-morph';
import type { Scope } from './scope.js';

const AMBIENT = /^\s*declare\s+(?:module\s+['"]|global\b)/m;
const MODULE_SYNTAX = /^(?:import|export)\b/m;

/** A ts-morph project of these files and what they import, with the edits made so far. */
export function loadTypeProject(
  files: string[],
  tsconfig: string | undefined,
  { revisions, workspace }: Scope,
): Project {
  const project = new Project({
    // The DOM's and Node's types would take most of the time, and no options type comes from them.
    compilerOptions: {
      ...optionsIn(tsconfig),
      allowJs: true,
      strictNullChecks: true,
      types: [],
      lib: ['lib.es2022.d.ts'],
    },
    skipFileDependencyResolution: true,
  });
  for (const file of new Set([...files, ...revisions.files])) {
    if (!file.endsWith('.md')) project.createSourceFile(file, revisions.textOf(file), { overwrite: true });
  }
  // No import leads to an ambient declaration.
  for (const file of declarationFilesIn(workspace.location.root, workspace.filter)) {
    const text = revisions.textOf(file) ?? decodeText(fs.readFileSync(file));
    if (AMBIENT.test(text) || !MODULE_SYNTAX.test(text)) project.createSourceFile(file, text, { overwrite: true });
  }
  return project;
}

function optionsIn(tsconfig: string | undefined): CompilerOptions {
  const defaults = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve };
  if (tsconfig === undefined) return defaults;
  try {
    const { options } = getCompilerOptionsFromTsConfig(tsconfig);
    // A config that only lists others leaves the import aliases to them.
    const referenced = options.paths
      ? []
      : referencesOf(tsconfig).map((file) => getCompilerOptionsFromTsConfig(file).options);
    return referenced.find(({ paths }) => paths) ?? options;
  } catch (cause) {
    throw new Error(`${tsconfig} cannot be read, so no options type can be found: ${(cause as Error).message}`, {
      cause,
    });
  }
}

function referencesOf(tsconfig: string): string[] {
  const { config } = ts.parseConfigFileTextToJson(tsconfig, decodeText(fs.readFileSync(tsconfig))) as {
    config?: { references?: { path: string }[] };
  };
  return (config?.references ?? [])
    .map((reference) => path.resolve(path.dirname(tsconfig), reference.path))
    .filter((file) => file.endsWith('.json') && fs.existsSync(file));
}

function declarationFilesIn(folder: string, filter: Scope['workspace']['filter']): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (!entry.isDirectory()) return entry.isFile() && /\.d\.[cm]?ts$/.test(file) ? file : [];
    return filter.whyNotPath(file, true) === undefined && isReadable(file) ? declarationFilesIn(file, filter) : [];
  });
}

function isReadable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
