import path from 'node:path';
import { displayPath, Project } from '@subagent-doctrine/analyzer';
import { inlinePolicy } from '@subagent-doctrine/policy';

export const ROOT = path.resolve('/nowhere/project');

export const placeOf = ({ file, line }) => `${displayPath(ROOT, file)}:${line}`;

/** Analyses a generated program in memory, with the default config. */
export function analyze(files) {
  const project = new Project(inlinePolicy({}, ROOT, 'the generated config'));
  for (const [name, text] of Object.entries(files)) project.set(path.join(ROOT, name), text);
  return project.analyze();
}
