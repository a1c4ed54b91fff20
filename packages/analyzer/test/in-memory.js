import path from 'node:path';
import { inlinePolicy } from '@subagent-doctrine/policy';
import { Project } from '../dist/index.js';

const ROOT = path.resolve('/nowhere/project');

export const RUNTIME = "import { runSubagent } from '@subagent-doctrine/runtime-asserts';";

/** Analyses files that exist only in memory. */
export function analyze(files, config = {}) {
  const project = new Project(inlinePolicy(config, ROOT, 'test'));
  for (const [name, text] of Object.entries(files)) project.set(path.join(ROOT, name), text);
  return project.analyze();
}

export const brief = ({ file, line, rule }) => `${path.basename(file)}:${line} ${rule}`;
