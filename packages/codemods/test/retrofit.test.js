import fs from 'node:fs';
import path from 'node:path';
import { retrofit } from '@subagent-doctrine/codemods';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BARE_SPAWN } from '../../../test/support/samples.js';
import { REPOSITORY, tempProject } from '../../../test/support/temp-project.js';
import { installedProject, node, STRICT_TSCONFIG, tsc } from './helpers.js';

const IMPORT = "import { nextDepth } from '@subagent-doctrine/runtime-asserts';\n";
const FIXED = BARE_SPAWN.replace('\n', `\n${IMPORT}`).replace("'Review'", "'Review', subagent_depth: nextDepth()");

async function fixed(files, options) {
  const project = tempProject(files);
  return { ...project, result: await retrofit({ cwd: project.root, ...options }) };
}

describe('the file', () => {
  test.each([
    ['a BOM and CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['wide letters and no last line end', (text) => Buffer.from(`// 港 🌊\n${text.trimEnd()}`)],
  ])('keeps %s', async (_, encode) => {
    const { at } = await fixed({ 'a.js': encode(BARE_SPAWN) });
    expect(fs.readFileSync(at('a.js'))).toEqual(encode(FIXED));
  });

  test.each([
    ['// Copyright Acme\n//\n// All rights reserved.\n', ''],
    ['#!/usr/bin/env node\n// Licensed under the MIT licence.\n// See COPYING.\n', '/** Reviews. */\n'],
    ['/*\n * MIT License\n */\n', '// Reviews.\n'],
    ['// Copyright Acme\n// All rights reserved.\n', '// eslint-disable-next-line no-undef\n'],
    ['// Copyright Acme\n\n', '// Reviews each\n// license in turn.\n'],
    ['// @ts-check\n', '// Reviews.\n'],
  ])('gets its import under %j and over %j', async (header, comment) => {
    const { read } = await fixed({ 'a.mjs': `${header}${comment}cowork.spawn({ task: 'Review' });\n` });
    expect(read('a.mjs')).toBe(
      `${header}${IMPORT}\n${comment}cowork.spawn({ task: 'Review', subagent_depth: nextDepth() });\n`,
    );
  });

  test('keeps its mode and its links, and no other file appears', async () => {
    const { root, at, read } = tempProject({ 'a.js': BARE_SPAWN });
    fs.chmodSync(at('a.js'), 0o776);
    fs.symlinkSync('a.js', at('link.js'));
    await retrofit({ cwd: root });
    expect(read('link.js')).toBe(FIXED);
    expect(fs.statSync(at('a.js')).mode & 0o777).toBe(0o776);
    expect(fs.lstatSync(at('link.js')).isSymbolicLink()).toBe(true);
    expect(fs.readdirSync(root)).toEqual(['a.js', 'link.js']);
  });

  test('is left alone when its bytes are not UTF-8', async () => {
    const bytes = Buffer.from(`// caf\xe9\n${BARE_SPAWN}`, 'latin1');
    const { at, result } = await fixed({ 'a.js': bytes });
    expect(fs.readFileSync(at('a.js'))).toEqual(bytes);
    expect(result.errors).toMatchObject([{ file: at('a.js'), message: expect.stringContaining('UTF-8') }]);
  });

  test('is left alone when someone saves it during the run', async () => {
    const { root, read, write } = tempProject({ 'a.js': BARE_SPAWN });
    const result = await retrofit({ cwd: root, onProgress: () => write({ 'a.js': '// saved\n' }) });
    expect(read('a.js')).toBe('// saved\n');
    expect(result).toMatchObject({
      changes: [],
      errors: [{ message: expect.stringContaining('changed during the run') }],
    });
  });
});

describe('the scope', () => {
  test('a disabled site and a test file stay as they are', async () => {
    const disabled = BARE_SPAWN.replace(
      '\n',
      '\n// eslint-disable-next-line subagent-doctrine/require-subagent-depth\n',
    );
    const { result } = await fixed({ 'a.js': disabled, 'a.test.js': BARE_SPAWN });
    expect(result).toMatchObject({ changes: [], left: [] });
  });

  test('nothing outside the given paths changes, and the call still compiles', async () => {
    const agents = `export interface Options { task: string }
export const spawnSubagent = (options: Options) => process.send?.(options);\n`;
    const caller = "import { spawnSubagent } from './agents.js';\nspawnSubagent({ task: 'Review' });\n";
    const project = installedProject({
      'tsconfig.json': STRICT_TSCONFIG,
      'agents.ts': agents,
      'a.ts': caller,
      'b.ts': caller,
    });
    const { changes } = await retrofit({ cwd: project.root, paths: ['a.ts'] });
    expect(changes.map(({ file }) => file)).toEqual([project.at('a.ts')]);
    expect(await tsc(project)).toMatchObject({ status: 0, stdout: '' });
  });

  test('each project gets its own key', async () => {
    const { read } = await fixed({
      'a.js': BARE_SPAWN,
      'inner/a.js': BARE_SPAWN,
      'inner/subagent-doctrine.json': { depth: { key: 'agent-level' } },
    });
    expect(read('a.js')).toBe(FIXED);
    expect(read('inner/a.js')).toBe(FIXED.replace('subagent_depth', "'agent-level'"));
  });
});

describe('an options type', () => {
  const caller = "import { spawnSubagent } from '@/agents.js';\nspawnSubagent({ task: 'Review' });\n";
  const tsconfig = { compilerOptions: { module: 'nodenext', paths: { '@/*': ['./src/*'] } } };

  test('is found through an alias and a re-export, in a file with a BOM and CRLF', async () => {
    const { read } = await fixed({
      'tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }] },
      'tsconfig.app.json': tsconfig,
      'src/a.ts': caller,
      'src/agents.ts': "export { spawnSubagent } from './host.js';",
      'src/host.ts':
        "import type { Options } from './types.js';\nexport const spawnSubagent = (options: Options) => process.send?.(options);",
      'src/types.ts': '\uFEFFexport type Options = {\r\n\ttask: string\r\n}\r\n',
    });
    expect(read('src/types.ts')).toBe(
      '\uFEFFexport type Options = {\r\n\ttask: string\r\n\tsubagent_depth?: number\r\n}\r\n',
    );
  });

  test('of an installed package is not touched', async () => {
    const { read, result } = await fixed({
      'a.ts': BARE_SPAWN,
      'node_modules/@acme/agents/index.d.ts': 'export declare function spawnSubagent(options: { task: string }): void;',
    });
    expect(result.changes).toHaveLength(1);
    expect(read('a.ts')).toContain("{ task: 'Review', ...{ subagent_depth: nextDepth() } }");
  });
});

test.each([
  ['spread arguments', 'a.js', "const args = [{ task: 'Review' }];\nspawnSubagent(...args);", 'spread from a list'],
  [
    'a shared prompt',
    'a.js',
    "const prompt = 'subagent_depth: 1';\nexport const go = () => callTool('Agent', { prompt });",
    'may share',
  ],
  [
    'a shared command line',
    'a.js',
    "const args = ['--subagent-depth', '1'];\nexports.go = () => require('child_process').spawn('./hermes_dispatch.py', args);",
    'may share',
  ],
  [
    'a depth of a narrow type',
    'a.ts',
    "declare function spawnSubagent(options: { task: string; subagent_depth?: 2 }): void;\nspawnSubagent({ task: 'Review' });",
    'does not take every number',
  ],
])('%s is left with the reason', async (_, file, text, reason) => {
  const { result } = await fixed({ [file]: text });
  expect(result).toMatchObject({ changes: [], left: [{ line: 2, message: expect.stringContaining(reason) }] });
});

test('an edit that does not settle its finding is dropped, and the others are kept', async () => {
  const { read, result } = await fixed({
    'shared.js': "export const JOB = { task: 'Sort', contract: { subagent_depth: 1 } };",
    'a.js': "import { JOB } from './shared.js';\nspawnSubagent(JOB);\nspawnSubagent({ task: 'Review' });\n",
  });
  expect(read('a.js')).toContain(
    "spawnSubagent(JOB);\nspawnSubagent({ task: 'Review', subagent_depth: nextDepth() });",
  );
  expect(result.left).toMatchObject([{ line: 3, message: expect.stringContaining('would not settle') }]);
});

test('a child with a chosen environment is not handed the whole one', async () => {
  const { result } = await fixed({
    'a.js': `import { spawn } from 'node:child_process';
const run = (command, args, extra = {}) => spawn(command, args, { env: { PATH: '/usr/bin', ...extra } });
run('git', ['status']);
run('python3', ['hermes_dispatch.py']);`,
  });
  expect(result).toMatchObject({
    changes: [],
    left: [{ line: 4, message: expect.stringContaining('chosen environment') }],
  });
});

test('an argument that is needed twice still runs once, and only when it did', async () => {
  const project = installedProject({
    'main.js': `import { client } from './client.js';
function input(prompt) {
  console.log('built');
  return { description: 'Explore', prompt };
}
client.callTool('Agent', input('first'));
if (process.argv.length > 9) client.callTool('Agent', input('never'));
process.argv.length > 0 && client.callTool('Agent', input('second'));
`,
    'client.js': 'export const client = { callTool: (_, { prompt }) => process.stdout.write(`${prompt}\\n`) };',
  });
  expect((await retrofit({ cwd: project.root })).left).toEqual([]);
  expect((await node(project, ['main.js'])).stdout).toBe(
    'built\nsubagent_depth: 2\nfirst\nbuilt\nsubagent_depth: 2\nsecond\n',
  );
});

test('a prompt keeps its meaning, whatever it holds', async () => {
  const pieces = [
    '`',
    '$',
    '{',
    '}',
    '"',
    '\\"',
    "\\'",
    '\\\\',
    '\\n',
    '\\0',
    '\\12',
    '\\8',
    '\\u{1F30A}',
    '\\$',
    '\\{',
    '\\`',
    '\\\n',
    '1',
    'a',
  ];
  const literals = fc.sample(fc.array(fc.constantFrom(...pieces), { size: 'medium', maxLength: 8 }), {
    numRuns: 300,
    seed: 1,
  });
  const calls = literals.map((parts) => `callTool('Agent', { prompt: '${parts.join('')}' });\n`);
  const project = installedProject({
    'main.cjs': `globalThis.callTool = (_, { prompt }) => process.stdout.write(JSON.stringify(prompt) + '\\n');\nrequire('./calls.cjs');`,
    'calls.cjs': calls.join(''),
  });
  const prompts = async () =>
    (await node(project, ['main.cjs'])).stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  const before = await prompts();
  await retrofit({ cwd: project.root });
  expect(await prompts()).toEqual(before.map((prompt) => `subagent_depth: 2\n${prompt}`));
});

test('an install from git is imported by its subpath, which the plugin alone does not have', async () => {
  const installedFrom = (folder) => {
    const manifest = JSON.parse(fs.readFileSync(path.join(REPOSITORY, folder, 'package.json'), 'utf8'));
    return fixed({ 'a.js': BARE_SPAWN, [`node_modules/${manifest.name}/package.json`]: manifest });
  };
  const git = await installedFrom('.');
  expect(git.read('a.js')).toBe(FIXED.replace('@subagent-doctrine', 'eslint-plugin-subagent-doctrine'));
  expect(git.result).toMatchObject({
    left: [],
    missingPackages: [],
    preload: 'eslint-plugin-subagent-doctrine/runtime-asserts/register',
  });

  const plugin = await installedFrom('packages/eslint-plugin-subagent-doctrine');
  expect(plugin.read('a.js')).toBe(FIXED);
  expect(plugin.result.missingPackages).toEqual(['@subagent-doctrine/runtime-asserts']);
});
