import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { displayPath, inspect, MAX_FILE_BYTES, Workspace } from '@subagent-doctrine/analyzer';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { BARE_SPAWN, ENTRY, QUIET_HELPER, SPAWNING_HELPER } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';

const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));

function look({ root, at }, { cwd = '.', ...options } = {}) {
  const { files, findings, errors, errorsElsewhere, skipped } = inspect({ cwd: at(cwd), ...options });
  const shown = ({ file }) => displayPath(root, file);
  return {
    files: files.map((file) => shown({ file })),
    findings: findings.map((finding) => `${shown(finding)} ${finding.rule}`),
    errors: errors.map((error) => `${shown(error)}: ${error.message}`),
    elsewhere: errorsElsewhere.map(shown),
    skipped: skipped.map((one) => `${shown(one)} ${one.reason}`),
  };
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

describe('which files belong', () => {
  test('every source extension does, and no test, declaration or dependency', () => {
    const sources = ['.claude/hooks/a.js', 'a.cjs', 'a.cts', 'a.jsx', 'a.mjs', 'a.mts', 'a.ts', 'a.tsx', 'latest/a.js'];
    const tests = ['a.test.ts', 'a.spec.js', 'test/a.js', 'src/tests/a.js', '__tests__/a.js', '__mocks__/a.js'];
    const others = ['a.d.ts', 'a.d.mts', 'a.d.css.ts', 'a.json', 'node_modules/x/a.js', '_infra/temp/1/a.js'];
    expect(look(tempProject(empty(...sources, ...tests, ...others))).files).toEqual(sources);
  });

  test('a test folder above the root hides nothing', () => {
    const project = tempProject({ 'test/app/subagent-doctrine.json': {}, 'test/app/a.js': '' });
    expect(look(project, { paths: ['test/app'] }).files).toEqual(['test/app/a.js']);
  });

  test('Markdown does only as an agent file', () => {
    const agents = ['.claude/agents/a.md', '.claude/agents/team/b.md', 'plugin/agents/c.md'];
    const project = tempProject(empty(...agents, 'plugin/.claude-plugin/plugin.json', 'agents/d.md', 'README.md'));
    expect(look(project).files).toEqual(agents);
  });

  test('.gitignore files at every level agree with git', () => {
    const project = tempProject({
      '.gitignore': '\uFEFFbuild/\r\n*.gen.js\r\n/top.js\r\nCase.js\r\n',
      'app/.gitignore': '!keep.gen.js\n!build/\nlocal/*\n!local/shared.js\n',
      ...empty('top.js', 'case.js', 'a.gen.js', 'build/a.js', 'lib/build/a.js', 'local/a.js', 'app/top.js'),
      ...empty('app/keep.gen.js', 'app/b.gen.js', 'app/build/a.js', 'app/local/a.js', 'app/local/shared.js'),
    });
    const git = (...args) => execFileSync('git', args, { cwd: project.root, encoding: 'utf8' });
    git('init', '--quiet');
    const listed = git(
      '-c',
      'core.ignoreCase=false',
      'ls-files',
      '--others',
      '--exclude-per-directory=.gitignore',
      '*.js',
    );
    expect(look(project).files).toEqual(listed.trim().split('\n').sort());
  });

  test("the repository's .gitignore reaches a root below it, unless it ignores that root", () => {
    const project = tempProject({
      '.git/HEAD': '',
      '.gitignore': 'dist\nscratch\n',
      ...{ 'app/subagent-doctrine.json': {}, 'scratch/subagent-doctrine.json': {} },
      ...empty('app/a.js', 'app/dist/a.js', 'scratch/a.js'),
    });
    expect(look(project, { cwd: 'app' }).files).toEqual(['app/a.js']);
    expect(look(project, { cwd: 'scratch' }).files).toEqual(['scratch/a.js']);
  });

  test('"ignore" takes globs, folders and exceptions', () => {
    const project = tempProject({
      'subagent-doctrine.json': { ignore: ['vendor/', './gen/**', '!gen/keep.js', '**/*.{min,pb}.js'] },
      ...empty('vendor/a.js', 'gen/a.js', 'gen/keep.js', 'src/a.min.js', 'src/vendor/a.js'),
    });
    expect(look(project).files).toEqual(['gen/keep.js', 'src/vendor/a.js']);
  });

  test('links give each file once, and loops end', () => {
    const project = tempProject(empty('app/.git/HEAD', 'app/src/a.js', 'shared/b.js'));
    const links = { up: '..', top: '../..', 'twin.js': 'a.js', 'self.js': 'self.js', 'gone.js': 'nowhere.js' };
    for (const [name, target] of Object.entries({ ...links, shared: '../../shared' })) {
      fs.symlinkSync(target, project.at(`app/src/${name}`));
    }
    fs.symlinkSync('.', project.at('shared/again'));
    expect(look(project, { cwd: 'app', paths: ['src'] }).files).toEqual(['app/src/a.js', 'shared/b.js']);
  });
});

describe('given paths', () => {
  test('limit what is reported, not what is analysed', () => {
    const project = tempProject({ 'entry.js': ENTRY, 'helper.js': SPAWNING_HELPER, 'other.js': BARE_SPAWN });
    expect(look(project, { paths: ['entry.js'] })).toMatchObject({
      files: ['entry.js'],
      findings: ['entry.js no-nested-spawn'],
    });
  });

  test('are not failed by a broken file elsewhere', () => {
    const project = tempProject({ 'src/a.js': '', 'src-old/a.js': 'const = ;' });
    expect(look(project, { paths: ['src'] })).toMatchObject({ errors: [], elsewhere: ['src-old/a.js'] });
  });

  test('override .gitignore', () => {
    const project = tempProject({ '.gitignore': 'dist\n', 'dist/entry.js': ENTRY, 'dist/helper.js': SPAWNING_HELPER });
    expect(look(project).files).toEqual([]);
    expect(look(project, { paths: ['dist/entry.js'] }).findings).toEqual(['dist/entry.js no-nested-spawn']);
  });

  test('that hold nothing are explained', () => {
    const files = ['a.test.js', 'gen/a.js', 'notes.txt', 'node_modules/x/a.js'];
    const project = tempProject({ 'subagent-doctrine.json': { ignore: ['gen'] }, ...empty(...files) });
    expect(look(project, { paths: files }).skipped).toEqual([
      'a.test.js counts as test code',
      'gen/a.js matches "ignore" in the config',
      'notes.txt is not JavaScript, TypeScript, Python, a shell script, an agent file, a slash command or a skill',
      'node_modules/x/a.js is part of node_modules',
    ]);
  });

  test('outside any project are analysed alone', () => {
    const project = tempProject({ 'here/a.js': '', 'loose/a.js': BARE_SPAWN, 'loose/junk.js': 'const = ;' });
    expect(look(project, { cwd: 'here', paths: ['../loose/a.js'] })).toMatchObject({
      findings: ['loose/a.js require-subagent-depth'],
      elsewhere: [],
    });
  });
});

describe('configs', () => {
  const monorepo = {
    'subagent-doctrine.json': {},
    'lax.json': { rules: { 'require-subagent-depth': 'off' } },
    'packages/a/index.js': BARE_SPAWN,
    'packages/b/subagent-doctrine.json': { rules: { 'require-subagent-depth': 'off' }, ignore: ['gen'] },
    'packages/b/index.js': BARE_SPAWN,
    'packages/b/gen/broken.js': 'const = ;',
  };

  test('the nearest one governs each file', () => {
    expect(look(tempProject(monorepo))).toMatchObject({
      files: ['packages/a/index.js', 'packages/b/index.js'],
      findings: ['packages/a/index.js require-subagent-depth'],
      errors: [],
      elsewhere: [],
    });
  });

  test('a named one governs them all', () => {
    const { files, findings } = look(tempProject(monorepo), { config: 'lax.json' });
    expect(files).toContain('packages/b/gen/broken.js');
    expect(findings).toEqual([]);
  });

  test('a named one may lie outside the project', () => {
    const project = tempProject({ 'configs/strict.json': {}, 'app/a.js': BARE_SPAWN });
    expect(look(project, { cwd: 'app', config: '../configs/strict.json' }).findings).toHaveLength(1);
  });

  test('a broken one matters only to the paths that it governs', () => {
    const project = tempProject({ ...monorepo, 'packages/b/subagent-doctrine.json': '{' });
    expect(look(project, { paths: ['packages/a'] }).findings).toHaveLength(1);
    expect(() => look(project)).toThrow(/b.subagent-doctrine\.json: not valid JSON/);
  });
});

describe('files that cannot be read', () => {
  test.each([
    ['a warning', '', 'warnings'],
    ['an error where it is imported', "import './huge.js';", 'errors'],
    [
      'an error where a subagent runs it',
      `/** @subagent */\nimport { fork } from 'child_process';\nfork('huge.js');`,
      'errors',
    ],
  ])('a huge one is %s, and hides nothing else', (_what, user, list) => {
    const project = tempProject({ 'a.js': BARE_SPAWN, 'user.js': user, 'huge.js': '' });
    fs.truncateSync(project.at('huge.js'), MAX_FILE_BYTES + 1);
    const { findings, errors, warnings } = inspect({ cwd: project.root });
    expect(findings.map(({ file }) => file)).toEqual([project.at('a.js')]);
    expect({ errors, warnings }).toEqual({
      errors: [],
      warnings: [],
      [list]: [{ file: project.at('huge.js'), line: 1, message: expect.stringMatching(/over the limit of \d+ MB/) }],
    });
  });

  // File modes do not stop root, which CI may run as.
  test.each([
    ['readFileSync', 'locked/a.js'],
    ['readdirSync', 'locked'],
  ])('a refused %s is an error', (method, name) => {
    const project = tempProject(empty('a.js', 'locked/a.js'));
    const real = fs[method];
    vi.spyOn(fs, method).mockImplementation((file, options) => {
      if (file === project.at(name)) throw Object.assign(new Error('denied'), { code: 'EACCES' });
      return real(file, options);
    });
    expect(look(project).errors).toEqual([expect.stringMatching(new RegExp(`^${name}: .*EACCES`))]);
  });
});

describe('refresh', () => {
  /** With the clock moved on, the files count as old and only their stamps can tell of a change. */
  function openSettled(files) {
    const project = tempProject(files);
    for (const name of ['.', ...Object.keys(files)]) fs.utimesSync(project.at(name), 0, 0);
    vi.setSystemTime(Date.now() + 60_000);
    const workspace = new Workspace({ root: project.root, config: {} });
    workspace.load();
    const refreshed = () => {
      workspace.refresh();
      return workspace.project.analyze();
    };
    return { project, refreshed };
  }

  test('keeps the analysis while nothing changes', () => {
    const { refreshed } = openSettled({ 'entry.js': ENTRY, 'helper.js': SPAWNING_HELPER, 'package.json': {} });
    expect(refreshed()).toBe(refreshed());
  });

  test.each([
    ['an edit', ({ write }) => write({ 'helper.js': QUIET_HELPER })],
    ['a deletion', ({ at }) => fs.rmSync(at('helper.js'))],
    ['a change to .gitignore', ({ write }) => write({ '.gitignore': 'entry.js' })],
  ])('sees %s', (_, change) => {
    const { project, refreshed } = openSettled({ 'entry.js': ENTRY, 'helper.js': SPAWNING_HELPER, '.gitignore': '' });
    expect(refreshed().findings).toHaveLength(1);
    change(project);
    expect(refreshed().findings).toEqual([]);
  });
});
