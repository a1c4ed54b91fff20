import { retrofit } from '@subagent-doctrine/codemods';
import { expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';
import { installedProject, STRICT_TSCONFIG, tsc } from './helpers.js';

const HOST = `export interface Options { task: string; subagent_depth?: number }
export const spawnSubagent = (options: Options) => process.send?.(options);\n`;
const IMPORT = "import { spawnSubagent } from './host.js';\n";
const SOUND = "export const review = () => spawnSubagent({ task: 'Review' });\n";
const PICKY = `declare const cowork: { spawn<T extends { task: string }>(options: T): keyof T };
export const key = (): 'task' => cowork.spawn({ task: 'Sort' });\n`;

test('an edit that adds a type error is dropped and listed, and the others are kept', async () => {
  const project = installedProject({
    'tsconfig.json': STRICT_TSCONFIG,
    'host.ts': HOST,
    'a.ts': IMPORT + SOUND + PICKY,
  });
  const { left } = await retrofit({ cwd: project.root });
  expect(left).toMatchObject([{ line: 5, message: expect.stringMatching(/would not compile\. TS2322: /) }]);
  expect(project.read('a.ts')).toContain(`{ task: 'Review', subagent_depth: nextDepth() });\n${PICKY}`);
  expect(await tsc(project)).toMatchObject({ status: 0, stdout: '' });
  expect((await retrofit({ cwd: project.root })).changes).toEqual([]);
  expect((await retrofit({ cwd: project.root, checkTypes: false })).left).toEqual([]);
});

test("errors that were there, and a kit and Node's types that are not installed, drop nothing", async () => {
  const { root } = tempProject({
    'host.ts': HOST,
    'a.ts': `${IMPORT}import { spawn } from 'node:child_process';
export const broken: number = spawnSubagent({ task: 1 });
spawn('python3', ['hermes_dispatch.py']);`,
  });
  expect(await retrofit({ cwd: root })).toMatchObject({ changes: [{ sites: 2 }], left: [] });
});

test('a type stays as it is where another file depends on the list of its keys', async () => {
  const project = installedProject({
    'tsconfig.json': STRICT_TSCONFIG,
    'host.ts': HOST.replace('; subagent_depth?: number', ''),
    'labels.ts': `import type { spawnSubagent } from './host.js';
export const LABELS: Record<keyof Parameters<typeof spawnSubagent>[0], string> = { task: 'Task' };`,
    'a.ts': IMPORT + SOUND,
  });
  expect(await retrofit({ cwd: project.root })).toMatchObject({ changes: [{ file: project.at('a.ts') }], left: [] });
  expect(await tsc(project)).toMatchObject({ status: 0, stdout: '' });
});
