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
  overrides: CompilerOptions = {},
): Project {
  const project = new Project({
    // Before TypeScript 6, every package under @types counted unless the config named some.
    compilerOptions: { types: ['*'], ...optionsIn(tsconfig), allowJs: true, ...overrides },
    skipFileDependencyResolution: true,
  });
  for (const file of new Set(files)) project.createSourceFile(file, revisions.textOf(file), { overwrite: true });
  // No import leads to an ambient declaration.
  for (const file of declarationFilesIn(workspace.location.root, workspace.filter)) {
    const text = revisions.textOf(file) ?? decodeText(fs.readFileSync(file));
    if (AMBIENT.test(text) || !MODULE_SYNTAX.test(text)) project.createSourceFile(file, text, { overwrite: true });
  }
  // An import was read from the disk, which has no edit yet.
  const others = revisions.files.filter((file) => !project.getSourceFile(file) && !file.endsWith('.md'));
  for (const file of others.filter((each) => project.getProgram().compilerObject.getSourceFile(each)))
    project.createSourceFile(file, revisions.textOf(file), { overwrite: true });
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
    throw new Error(
      `${tsconfig} cannot be read, so no edit can be checked against its types: ${(cause as Error).message}`,
      {
        cause,
      },
    );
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
