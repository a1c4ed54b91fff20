import fs from 'node:fs';
import path from 'node:path';
import { locate, parseSource, realPath, SOURCE_FILE, type FileError, type Finding } from '@subagent-doctrine/analyzer';
import type { Config } from '@subagent-doctrine/policy';
import { openProject } from './live-project.js';
import { configSource, type Settings } from './settings.js';

export interface FileReport {
  findings: Finding[];
  errors: FileError[];
  /** What the paths in a message are relative to. */
  cwd: string;
  config?: Config;
}

/** What the whole project's analysis says of one file, taking `text` for its content. */
export function lintFile(filename: string, text: string, cwd: string, settings: Settings): FileReport {
  const file = sourceName(path.resolve(cwd, filename), text);
  if (file === undefined) return { findings: [], errors: [], cwd };
  const location = locate(file, cwd, configSource(settings, path.dirname(file), cwd));
  const project = openProject(location);
  return { ...project.lint(realPath(file), text), cwd: realPath(cwd), config: project.workspace.policy.config };
}

/** The name under which to analyse a buffer. A Vue or JSON file has none, and nameless code is given one. */
function sourceName(file: string, text: string): string | undefined {
  if (SOURCE_FILE.test(file)) return file;
  if (path.extname(file) !== '' || fs.existsSync(file)) return undefined;
  return parseSource(`${file}.ts`, text).error ? `${file}.tsx` : `${file}.ts`;
}
