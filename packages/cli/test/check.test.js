import { describe, expect, test } from 'vitest';
import { BARE_SPAWN, ENTRY, SOUND_SPAWN, SPAWNING_HELPER } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';

const check = (files, ...args) => tempProject(files).cli(['check', ...args]);

describe('text', () => {
  test('a clean project passes, and says how much was seen', async () => {
    expect(await check({ 'a.js': SOUND_SPAWN })).toEqual({
      status: 0,
      stdout: 'No findings (1 file, 1 spawn, 0 memory writes, 0 unresolved).\n',
      stderr: '',
    });
  });

  test('a finding shows its place, its chain and its code', async () => {
    const { status, stdout } = await check({ 'src/entry.js': ENTRY, 'src/helper.js': SPAWNING_HELPER });
    expect(status).toBe(1);
    expect(stdout).toMatch(/^src\/entry\.js:4:10 {2}no-nested-spawn\n/);
    expect(stdout).toMatch(/summarize → help .*→ runSubagent \(src\/helper\.js:3\)/);
    expect(stdout).toContain(['    4 |   return help();', '      |          ^^^^^^', '    5 | }'].join('\n'));
  });

  test('the carets stay under the code past tabs and wide letters', async () => {
    const { stdout } = await check({ 'a.js': "\t'日本';spawnSubagent({});" });
    expect(stdout).toContain(`    1 |   '日本';spawnSubagent({});\n      | ${' '.repeat(9)}${'^'.repeat(17)}\n`);
  });

  test('a minified line is cut around the finding', async () => {
    const { stdout } = await check({ 'a.js': `${'a();'.repeat(500)}spawnSubagent({});${'b();'.repeat(500)}` });
    expect(stdout).toMatch(/ 1 \| ….{40}spawnSubagent\(\{\}\);.{102}…\n {6}\| {42}\^{17}\n/);
  });

  test('source and file names cannot drive the terminal, and tokens are masked', async () => {
    const token = `ghp_${'a1'.repeat(18)}`;
    const { stdout } = await check({
      '\u001B[2J\n.js': `spawnSubagent({ task: '\u001B[31m\u202E', token: '${token}' });`,
    });
    for (const unsafe of ['\u001B', '\u202E', '\n.js', token]) expect(stdout).not.toContain(unsafe);
    expect(stdout).toContain("'ghp_****");
  });
});

test('JSON has paths relative to the working directory, and a summary', async () => {
  const project = tempProject({ '.git/HEAD': '', 'src/entry.js': ENTRY, 'src/helper.js': SPAWNING_HELPER });
  const { stdout } = await project.cli(['check', '--format', 'json'], { cwd: 'src' });
  const { findings, ...rest } = JSON.parse(stdout);
  expect(findings).toMatchObject([
    { rule: 'no-nested-spawn', severity: 'error', file: 'entry.js', line: 4, column: 10 },
  ]);
  expect(findings[0].chain.at(-1)).toEqual({ file: 'helper.js', line: 3, name: 'runSubagent' });
  expect(rest).toEqual({ version: 1, errors: [], summary: { files: 2, spawns: 1, memoryWrites: 0, unresolved: 0 } });
});

describe('severities', () => {
  test.each([
    ['error', 1, '1 error'],
    ['warn', 0, '1 warning'],
    ['off', 0, 'No findings'],
  ])('%s gives status %i', async (severity, status, verdict) => {
    const config = { rules: { 'require-subagent-depth': severity } };
    const result = await check({ 'a.js': BARE_SPAWN, 'subagent-doctrine.json': config });
    expect(result).toMatchObject({ status, stdout: expect.stringContaining(verdict) });
  });

  test('a comment in the front matter silences an agent file', async () => {
    const agent = (comment) => ({ '.claude/agents/a.md': `---\nname: a\n${comment}\n---\nsubagent_depth: 2\n` });
    expect((await check(agent('# inherits every tool'))).status).toBe(1);
    expect((await check(agent('# eslint-disable subagent-doctrine/no-nested-spawn -- leads a team'))).status).toBe(0);
  });

  test('the environment can name the config', async () => {
    const project = tempProject({ 'a.js': BARE_SPAWN, 'ci/lax.json': { rules: { 'require-subagent-depth': 'off' } } });
    expect((await project.cli(['check'], { env: { SUBAGENT_DOCTRINE_CONFIG: 'ci/lax.json' } })).status).toBe(0);
  });
});

describe('a gate that has gone blind', () => {
  test('says when it recognised no spawn, and what to configure', async () => {
    const { status, stderr } = await check({ 'a.js': 'export {};' });
    expect(status).toBe(0);
    expect(stderr).toMatch(/No spawn was recognised.*"spawners"/s);
  });

  test.each(['text', 'github'])('says in %s where the unresolved sites are listed', async (format) => {
    const { stdout } = await check({ 'a.js': 'spawnSubagent(JSON.parse(process.argv[2]));' }, '--format', format);
    expect(stdout).toContain('1 unresolved). "subagent-doctrine map" lists what is unresolved.\n');
  });

  test.each([
    ['--min-spawns=1', 0],
    ['--min-spawns=2', 1],
    ['--max-unresolved=1', 0],
    ['--max-unresolved=0', 1],
  ])('%s gives status %i', async (flag, status) => {
    const result = await check({ 'a.js': 'spawnSubagent(JSON.parse(process.argv[2]));' }, flag);
    expect(result.status).toBe(status);
    expect(result.stderr.includes(flag.split('=')[0])).toBe(status === 1);
  });
});

describe('bad input', () => {
  test.each([
    [['check', '--fromat', 'json'], /Unknown option '--fromat'.*check --help/],
    [['check', '--format', 'xml'], /--format takes one of text, json, sarif, github, not "xml"/],
    [['check', '--min-spawns', 'few'], /--min-spawns takes a whole number/],
    [['check', '--update-baseline'], /needs --baseline/],
    [['check', 'absent'], /absent does not exist/],
    [['check', 'src/**'], /not globs/],
    [['check', '--config', 'absent.json'], /absent\.json: cannot be read/],
    [['check', '--config', 'typo.json'], /typo\.json: unknown key "depht"\. The nearest valid key is "depth"/],
    [['check', 'docs'], /No files to check: docs holds no JavaScript/],
    [['map', 'a.test.js'], /No files to check: a\.test\.js counts as test code/],
    [['chekc'], /Unknown command "chekc"/],
    [[], /^Usage/],
  ])('%j is status 2', async (args, message) => {
    const project = tempProject({ 'a.js': '', 'a.test.js': '', 'docs/a.md': '', 'typo.json': { depht: {} } });
    expect(await project.cli(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
  });

  test('--allow-no-files lets a hook pass on test files alone', async () => {
    expect((await check({ 'a.test.js': '' }, '--allow-no-files', 'a.test.js')).status).toBe(0);
  });

  test('a file that does not parse is status 2, and hides no finding', async () => {
    const files = { 'a.js': BARE_SPAWN, 'b.ts': '\n\nconst = ;' };
    const { status, stdout, stderr } = await check(files, '--format', 'json');
    expect(status).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({ findings: [{ file: 'a.js' }], errors: [{ file: 'b.ts', line: 3 }] });
    expect(stderr).toMatch(/^error: b\.ts:3: /);
    expect((await check({ 'b.ts': files['b.ts'] })).stdout).toMatch(/^Incomplete: 1 file could not be analysed/);
  });

  test('outside the given paths it is only a warning', async () => {
    const result = await check({ 'a.js': SOUND_SPAWN, 'b.ts': 'const = ;' }, 'a.js');
    expect(result).toMatchObject({ status: 0, stderr: expect.stringMatching(/^warning: 1 file outside.*b\.ts:1/s) });
  });

  test('UTF-16 source is read', async () => {
    expect((await check({ 'a.js': Buffer.from(`\uFEFF${BARE_SPAWN}`, 'utf16le') })).stdout).toMatch(/^a\.js:2:1 /);
  });
});

test.each([['--help'], ['help', 'check'], ['map', '-h'], ['init', '--help']])(
  '%s prints the usage',
  async (...args) => {
    expect(await tempProject().cli(args)).toEqual({ status: 0, stdout: expect.stringMatching(/^Usage: /), stderr: '' });
  },
);
