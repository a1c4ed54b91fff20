import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { inspect } from '@subagent-doctrine/analyzer';
import { REPOSITORY, tempProject } from '../../../test/support/temp-project.js';

/** A project in which the kit, the frameworks and Node's types resolve. */
export function installedProject(files = {}, template = undefined) {
  const project = tempProject({ 'package.json': { type: 'module' }, ...files });
  if (template) fs.cpSync(template, project.root, { recursive: true });
  fs.symlinkSync(path.join(REPOSITORY, 'node_modules'), project.at('node_modules'), 'junction');
  return project;
}

export const STRICT_TSCONFIG = {
  compilerOptions: {
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    strict: true,
    noUnusedLocals: true,
    verbatimModuleSyntax: true,
    skipLibCheck: true,
    noEmit: true,
  },
};

export const tsc = (project) => project.run('node_modules/typescript/bin/tsc', []);

export function node({ root }, args, env = {}) {
  return new Promise((resolve) => {
    execFile(process.execPath, args, { cwd: root, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** Each finding as "file rule", which does not change when lines move. */
export function findings({ root }) {
  return inspect({ cwd: root }).findings.map(({ file, rule }) => `${path.relative(root, file)} ${rule}`);
}
