import fs from 'node:fs';
import { displayPath, inspect, Workspace } from '@subagent-doctrine/analyzer';
import { describe, expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';
import { Resolver } from '../dist/languages/javascript/resolver.js';

/** `files` may list the empty ones under the key "". */
function open({ '': empty = [], ...files }, links = {}) {
  const { root, at } = tempProject({ ...Object.fromEntries(empty.map((name) => [name, ''])), ...files });
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(at(target), at(link), 'junction');
  const workspace = new Workspace({ root, config: { ignore: ['vendor'] } });
  const layout = {
    root,
    packageFiles: () =>
      Object.keys(files)
        .filter((name) => name.endsWith('package.json'))
        .map(at),
    whyLeftOut: (file) => workspace.filter.whyNotPath(file, false),
  };
  const resolver = new Resolver(layout, workspace.files);
  function resolve(specifier, from = 'main.ts') {
    const { kind, file, reason } = resolver.resolve(at(from), specifier);
    return file ? displayPath(root, file) : (reason ?? kind);
  }
  return { resolve, resolver, at };
}

const options = (compilerOptions, rest) => ({ compilerOptions, ...rest });
const ALIAS = options({ paths: { '@app/*': ['./src/*'] } });

test.each([
  ['./a.js', 'a.ts'],
  ['./a?worker', 'a.ts'],
  ['./theme.css', 'theme.css.ts'],
  ['./folder', 'folder/start.js'],
  ['./dist/b.js', 'src/b.ts'],
  ['node:fs', 'package'],
  ['npm:zod@4', 'package'],
  ['chart.js', 'package'],
  ['./node_modules/x/index.js', 'package'],
  ['./data', 'asset'],
  ['./types.js', 'asset'],
  ['./absent.png', 'asset'],
  ['@/absent.css', 'asset'],
  ['./a.ts?raw', 'asset'],
  ['./user.service', 'The import "./user.service" leads to no file, so what it does is not checked.'],
  ['./lib/a.js', 'leads to no file'],
  ['$lib/a', 'leads to no file'],
  ['#a', 'leads to no file'],
  ['./vendor/v', 'leads to vendor/v.js, which matches "ignore" in the config'],
  ['./made', 'leads to made.js, which matches .gitignore'],
  ['./test/t.js', 'leads to test/t.ts, which counts as test code'],
  ['./App', 'leads to App.vue, which is not JavaScript'],
])('%s: %s', (specifier, expected) => {
  const { resolve } = open({
    '': [
      'a.ts',
      'theme.css.ts',
      'folder/start.js',
      'src/b.ts',
      'node_modules/x/index.js',
      'data.json',
      'types.d.ts',
      'vendor/v.js',
      'made.js',
      'made.d.ts',
      'test/t.ts',
      'App.vue',
    ],
    'folder/package.json': { main: 'start.js' },
    '.gitignore': 'made.js',
  });
  expect(resolve(specifier)).toEqual(expected.startsWith('leads') ? expect.stringContaining(expected) : expected);
});

describe('a tsconfig', () => {
  const text = JSON.stringify(ALIAS);

  test.each([
    ['in UTF-16', { 'tsconfig.json': Buffer.from(`\uFEFF${text}`, 'utf16le') }],
    ['with a Latin-1 comment', { 'tsconfig.json': Buffer.from(`// café\r\n${text}`, 'latin1') }],
    ['called jsconfig', { 'jsconfig.json': ALIAS }],
    ['with a baseUrl', { 'tsconfig.json': options({ baseUrl: 'src', paths: { '@app/*': ['absent/*', '*'] } }) }],
    ['with two patterns', { 'tsconfig.json': options({ paths: { '@*': ['./a'], '@app/*': ['.\\src\\*'] } }) }],
    ['that extends', { 'tsconfig.json': { extends: ['./empty', './base'] }, 'empty.json': '', 'base.json': ALIAS }],
    ['whose base is missing', { 'tsconfig.json': { extends: '@tsconfig/node22', ...ALIAS } }],
    ['with parts', { 'tsconfig.json': { references: [{ path: './tsconfig.app.json' }] }, 'tsconfig.app.json': ALIAS }],
    [
      'that extends a workspace package',
      {
        'tsconfig.json': { extends: 'shared/base.json' },
        'shared/package.json': { name: 'shared' },
        'shared/base.json': options({ paths: { '@app/*': ['${configDir}/src/*'] } }),
      },
    ],
  ])('%s gives its aliases', (_, files) => {
    expect(open({ '': ['a.ts', 'src/b.ts'], ...files }).resolve('@app/b')).toBe('src/b.ts');
  });

  test.each([
    ['{ "include": [] "files": [] }', 'is not valid JSON at line 1, column 17: comma expected'],
    [[], 'holds no object'],
    [options({ paths: [] }), 'has "compilerOptions" or "paths" that is no object'],
    [{ extends: './absent.json' }, 'extends "./absent.json", which is missing'],
    [{ extends: './tsconfig.json' }, 'extends itself'],
  ])('%j leaves unresolved what could be an alias', (tsconfig, cause) => {
    const { resolve } = open({ 'tsconfig.json': tsconfig, 'package.json': { dependencies: { zod: '4' } } });
    expect(resolve('@app/b')).toContain(`because tsconfig.json ${cause}`);
    expect([resolve('zod/mini'), resolve('fs')]).toEqual(['package', 'package']);
  });

  test('an alias with no file is unresolved, but a catch-all hides no package', () => {
    const { resolve } = open({ 'tsconfig.json': options({ paths: { '@app/*': ['./src/*'], '*': ['./types/*'] } }) });
    expect(resolve('@app/b')).toContain('leads to no file');
    expect(resolve('zod')).toBe('package');
  });

  test('rootDirs are one folder', () => {
    const { resolve } = open({ '': ['made/b.ts'], 'tsconfig.json': options({ rootDirs: ['src', 'made'] }) });
    expect(resolve('./b', 'src/a.ts')).toBe('made/b.ts');
  });
});

describe('a checkout that is not built', () => {
  test.each([
    [{ main: 'dist/index.js' }, {}, 'kit', 'src/index.ts'],
    [{ main: 'lib/cjs/run.cjs.js' }, {}, 'kit', 'src/run.ts'],
    [{ exports: { './go': { types: './dist/run.d.ts', import: './dist/run.mjs' } } }, {}, 'kit/go', 'src/run.ts'],
    [{ exports: { './*': { require: './build/*.cjs' } } }, {}, 'kit/run', 'src/run.ts'],
    [{ exports: './js/run.js' }, options({ outDir: 'js', rootDir: 'code' }), 'kit', 'code/run.ts'],
    [{ exports: './dist/run.js' }, options({ outDir: 'dist' }, { include: ['code/**/*'] }), 'kit', 'code/run.ts'],
    [{ main: 'dist/code/run.js' }, options({ outDir: 'dist' }), 'kit', 'code/run.ts'],
    [{ exports: { own: './code/run.ts', default: './dist/index.js' } }, {}, 'kit', 'code/run.ts'],
  ])('%j with %j', (manifest, tsconfig, specifier, expected) => {
    const files = {
      '': ['kit/src/index.ts', 'kit/src/run.ts', 'kit/code/run.ts', 'node_modules/.keep'],
      'tsconfig.json': options({ customConditions: ['own'] }),
      'kit/package.json': { name: 'kit', ...manifest },
      'kit/tsconfig.build.json': tsconfig,
    };
    expect(open(files).resolve(specifier)).toBe(`kit/${expected}`);
    expect(open(files, { 'node_modules/kit': 'kit' }).resolve(specifier)).toBe(`kit/${expected}`);
  });

  test('"#" imports', () => {
    const { resolve } = open({
      '': ['src/a.ts'],
      'package.json': { imports: { '#src/*': './dist/src/*', '#z': 'zod' } },
    });
    expect([resolve('#src/a.js'), resolve('#z')]).toEqual(['src/a.ts', 'package']);
  });

  test('a workspace package that cannot be followed is unresolved', () => {
    const { resolve } = open({
      '': ['kit/other.ts', 'vendor/old/index.js'],
      'package.json': { dependencies: { gone: 'workspace:*', old: 'file:vendor/old' } },
      'kit/package.json': { name: 'kit', main: 'dist/bundle.js' },
      'broken/package.json': '{ "name": "broken"',
    });
    expect(resolve('kit')).toContain('leads to no file');
    expect(resolve('gone')).toContain('a workspace package that is left out');
    expect(resolve('old')).toContain('vendor/old/index.js, which matches "ignore"');
    expect(resolve('broken')).toContain('broken/package.json is not valid JSON');
  });

  test.each([
    ['is installed', { 'node_modules/ai/index.js': '' }],
    ['is not among the workspaces', { 'package.json': { workspaces: ['packages/*'] } }],
    ["is not among pnpm's", { 'package.json': {}, 'pnpm-workspace.yaml': 'packages: ["**", "!samples/*"]' }],
    ['depends on its own name', { 'samples/ai/package.json': { name: 'ai', dependencies: { ai: '6' } } }],
  ])('a namesake is not the package when that %s', (_, files) => {
    const { resolve } = open({ '': ['samples/ai/index.js'], 'samples/ai/package.json': { name: 'ai' }, ...files });
    expect(resolve('ai')).toBe('package');
  });

  test('of two packages with one name, the nearer counts', () => {
    const { resolve } = open({
      '': ['a/kit/index.js', 'b/kit/index.js'],
      'a/kit/package.json': { name: 'kit' },
      'b/kit/package.json': { name: 'kit' },
    });
    expect(resolve('kit', 'b/app/main.js')).toBe('b/kit/index.js');
  });
});

test('sources of another kind are counted, unless they are left out anyway', () => {
  const names = ['a.js', 'ui/App.vue', 'main.go', 'notes.txt', 'test/b.go', 'made.go', 'node_modules/x/c.go'];
  const { root, at } = tempProject({ ...Object.fromEntries(names.map((name) => [name, ''])), '.gitignore': 'made.go' });
  expect(inspect({ cwd: root }).notChecked).toEqual([at('main.go'), at('ui/App.vue')]);
  expect(inspect({ cwd: root, paths: ['ui'] }).notChecked).toEqual([at('ui/App.vue')]);
});
