// Each fixture has its `input`, the files that `fix` changes in `output`, and those that stripping changes in `stripped`.
import fs from 'node:fs';
import path from 'node:path';
import { retrofit } from '@subagent-doctrine/codemods';
import { describe, expect, test } from 'vitest';
import { REPOSITORY } from '../../../test/support/temp-project.js';
import { findings, installedProject, STRICT_TSCONFIG, tsc } from './helpers.js';

const FIXTURES = path.join(import.meta.dirname, 'fixtures');
const open = (name, files) => installedProject(files, path.join(FIXTURES, name, 'input'));

async function expectFiles(project, { changes }, folder) {
  const changed = changes.map(({ file }) => path.relative(project.root, file));
  for (const file of changed) await expect(project.read(file)).toMatchFileSnapshot(path.join(folder, file));
  const expected = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  expect(changed).toEqual(
    expect.arrayContaining(expected.filter((file) => fs.statSync(path.join(folder, file)).isFile())),
  );
}

describe.each(fs.readdirSync(FIXTURES))('%s', (name) => {
  test('becomes its output, settles every depth finding, and adds no other', async () => {
    const project = open(name, { 'package.json': {} });
    const before = findings(project);
    const result = await retrofit({ cwd: project.root });

    await expectFiles(project, result, path.join(FIXTURES, name, 'output'));
    expect(result).toMatchObject({ left: [], unresolved: [], errors: [] });
    const others = before.filter((finding) => !finding.endsWith('subagent-depth'));
    expect(others.length).toBeLessThan(before.length);
    expect(findings(project)).toEqual(others);
    expect((await retrofit({ cwd: project.root })).changes).toEqual([]);
  });
});

test.each(['esm', 'commonjs', 'typescript'])('%s is stripped alike in one run and in two', async (name) => {
  const [once, twice] = [open(name), open(name)];
  await retrofit({ cwd: twice.root, checkTypes: false });
  const second = await retrofit({ cwd: twice.root, stripCredentials: true, checkTypes: false });
  await expectFiles(twice, second, path.join(FIXTURES, name, 'stripped'));

  const { changes, left } = await retrofit({ cwd: once.root, stripCredentials: true });
  for (const { file, after } of changes) expect(after).toBe(twice.read(path.relative(once.root, file)));
  expect(left).toEqual([]);
  expect(findings(once)).toEqual([]);
  expect((await retrofit({ cwd: once.root, stripCredentials: true })).changes).toEqual([]);
});

test.each(['typescript', 'frameworks'])(
  '%s still compiles',
  async (name) => {
    const project = open(name, { 'tsconfig.json': STRICT_TSCONFIG });
    await retrofit({ cwd: project.root, stripCredentials: true });
    expect(await tsc(project)).toMatchObject({ status: 0, stdout: '' });
  },
  180_000,
);

// `npm run test:claude` installs the SDK, which is too large for the default install.
const CLAUDE_SDK = path.join(REPOSITORY, 'packages/adapters/test/claude-sdk/node_modules/@anthropic-ai');

test.runIf(fs.existsSync(CLAUDE_SDK))(
  'claude still compiles',
  async () => {
    const paths = { '@anthropic-ai/claude-agent-sdk': [path.join(CLAUDE_SDK, 'claude-agent-sdk/sdk.d.ts')] };
    const project = open('claude', {
      'tsconfig.json': { compilerOptions: { ...STRICT_TSCONFIG.compilerOptions, paths } },
    });
    await retrofit({ cwd: project.root });
    expect(await tsc(project)).toMatchObject({ status: 0, stdout: '' });
  },
  180_000,
);
