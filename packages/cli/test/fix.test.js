import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { BARE_SPAWN, ENTRY, SPAWNING_HELPER } from '../../../test/support/samples.js';
import { REPOSITORY, tempProject } from '../../../test/support/temp-project.js';

const HERMES = "import { spawn } from 'node:child_process';\nspawn('python3', ['hermes_dispatch.py']);\n";
const UNFIXABLE = "const args = [{ task: 'Review' }];\nspawnSubagent({ task: 'Sort' });\nspawnSubagent(...args);\n";

function git({ root }, args, input) {
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false', 'core.autocrlf=false'];
  return execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], {
    cwd: root,
    input,
    stdio: 'pipe',
  });
}

function committed(files) {
  const project = tempProject(files);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) git(project, args);
  return project;
}

test('the summary says what changed, what was left and what comes next', async () => {
  const project = tempProject({
    'a.js': UNFIXABLE,
    'entry.js': ENTRY,
    'helper.js': SPAWNING_HELPER,
    'hermes.js': HERMES,
    'parsed.js': 'spawnSubagent(JSON.parse(process.argv[2]));',
  });
  const { status, stdout, stderr } = await project.cli(['fix']);
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
  expect(stdout).toMatch(/^Changed 2 sites in 2 files:\n {2}a\.js {2}1 site\n {2}hermes\.js {2}1 site\n/);
  expect(stdout).toContain('Could not fix 1 site:\n  a.js:5  Its arguments are spread');
  expect(stdout).toContain('Left 1 site that cannot be seen into:\n  parsed.js:1');
  expect(stdout).toMatch(
    /for you to decide:\n {2}entry\.js:4 {2}no-nested-spawn .*\n {2}hermes\.js:3 {2}no-context-leak/,
  );
  expect(stdout).toMatch(
    /imports: @subagent-doctrine\/runtime-asserts\n.*docs\/install\.md.*\n.*--require .*\/register\n[^]*--strip-credentials/,
  );
  expect(stdout).toMatch(
    /Bound now:\n {2}2 sites: .* at its level\.\n {2}1 site: .* runs elsewhere.*\n\nNot bound, 2 sites:\n {2}Its arguments.*\n {4}a\.js:5\n[^]*"enforce": false/,
  );
  expect(stdout).not.toContain('npm install');
});

test('a spawn that gets a depth and loses its credentials counts as one site', async () => {
  const project = tempProject({ 'a.js': `${HERMES}spawn('./hermes_dispatch.py', [], { env: process.env });\n` });
  expect((await project.cli(['fix', '--strip-credentials'])).stdout).toMatch(/^Changed 2 sites in 1 file:/);
});

test('warns that the preload takes credentials from a dispatcher that only had its depth corrected', async () => {
  const project = tempProject({ 'a.js': HERMES.replace("']", "', '--subagent-depth', '1']") });
  expect((await project.cli(['fix'])).stdout).toMatch(
    /With the preload, .* only the credentials in "context.allowEnv"/,
  );
});

test('a second run changes nothing', async () => {
  const project = tempProject({ 'a.js': BARE_SPAWN });
  expect((await project.cli(['fix'])).status).toBe(0);
  expect(await project.cli(['fix'])).toEqual({ status: 0, stdout: 'Nothing was changed.\n', stderr: '' });
});

test('a dry run writes nothing, and prints a patch that gives the same files', async () => {
  const files = { 'src/a.js': UNFIXABLE, 'b c.js': `\uFEFF${HERMES.replaceAll('\n', '\r\n').trimEnd()}` };
  const [dry, real] = [committed(files), tempProject(files)];
  dry.write({ 'notes.txt': 'uncommitted' });
  const { status, stdout, stderr } = await dry.cli(['fix', '--dry-run']);
  expect(status).toBe(1);
  expect(stderr).toContain('src/a.js:3  Its arguments are spread');
  for (const [file, text] of Object.entries(files)) expect(dry.read(file)).toBe(text);

  git(dry, ['apply'], stdout);
  await real.cli(['fix']);
  for (const file of Object.keys(files)) expect(dry.read(file)).toBe(real.read(file));
});

describe('a patch', () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const long = BARE_SPAWN + Array.from({ length: 99 }, (_, index) => `// 港 ${index ** 5}\n`).join('');
  const files = {
    'app/a.js': BARE_SPAWN,
    'app/big endian.js': utf16(long).swap16(),
    'app/carriage.js': BARE_SPAWN.replaceAll('\n', '\r'),
    'app/converted.js': utf16(BARE_SPAWN),
    'app/little "é".js': utf16(BARE_SPAWN.replaceAll('\n', '\r\n')),
    'app/mixed.js': BARE_SPAWN.replace('\n', '\r\n'),
    'app/nul.js': `${BARE_SPAWN}// \0\n`,
    'app/tab\t\\\n港.js': BARE_SPAWN,
  };

  test.each(['.', 'app'])('from %s gives the same bytes, whatever the encodings and the names', async (cwd) => {
    const dry = committed({ ...files, '.gitattributes': 'converted.js working-tree-encoding=UTF-16\n' });
    const real = tempProject(files);
    git({ root: dry.at(cwd) }, ['apply'], (await dry.cli(['fix', '--dry-run'], { cwd })).stdout);
    expect((await real.cli(['fix'])).stdout).toContain('Changed 8 sites');
    for (const file of Object.keys(files))
      expect(fs.readFileSync(dry.at(file)), file).toEqual(fs.readFileSync(real.at(file)));
  });
});

describe('git', () => {
  test('a clean tree is fixed', async () => {
    expect((await committed({ 'a.js': BARE_SPAWN }).cli(['fix'])).stdout).toContain('Changed 1 site');
  });

  test.each(['README.md', 'untracked.txt'])('a change to %s is refused without --force', async (file) => {
    const project = committed({ 'src/a.js': BARE_SPAWN, 'README.md': '' });
    git(project, ['config', 'status.showUntrackedFiles', 'no']);
    project.write({ [file]: 'new' });
    const refused = await project.cli(['fix'], { cwd: 'src' });
    expect(refused).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(`${file}.*--force`) });
    expect(project.read('src/a.js')).toBe(BARE_SPAWN);

    expect((await project.cli(['fix', '--force'])).status).toBe(0);
    expect(project.read('src/a.js')).toContain('nextDepth()');
  });
});

describe('bad input', () => {
  test('a file that does not parse or cannot be written is named and untouched, and the rest is fixed', async () => {
    const broken = `${BARE_SPAWN}function (`;
    const project = tempProject({ 'a.js': BARE_SPAWN, 'broken.js': broken, 'locked.js': BARE_SPAWN });
    fs.chmodSync(project.at('locked.js'), 0o444);
    const { status, stderr } = await project.cli(['fix']);
    expect(status).toBe(2);
    expect(stderr).toMatch(/broken\.js:3: .*does not parse.*\n.*locked\.js:1: The file cannot be written/);
    expect([project.read('broken.js'), project.read('locked.js')]).toEqual([broken, BARE_SPAWN]);
    expect(project.read('a.js')).toContain('nextDepth()');
  });

  test.each([
    [{}, [], 'No files to fix'],
    [{}, ['absent'], 'absent does not exist'],
    [{ 'a.js': BARE_SPAWN }, ['--dry'], "'--dry'"],
    [{ 'a.js': BARE_SPAWN, 'subagent-doctrine.json': { dept: {} } }, [], 'dept'],
  ])('%j with %j is status 2', async (files, args, cause) => {
    const result = await tempProject(files).cli(['fix', ...args]);
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  });

  test('a run that is interrupted while it writes leaves whole files and no others', async () => {
    const names = Array.from({ length: 300 }, (_, index) => `${index}.js`);
    const project = tempProject(Object.fromEntries(names.map((name) => [name, BARE_SPAWN])));
    const bin = path.join(REPOSITORY, 'packages/cli/bin/subagent-doctrine.js');
    const child = spawn(process.execPath, [bin, 'fix'], { cwd: project.root, stdio: 'ignore' });
    const watcher = fs.watch(project.root, () => child.kill('SIGINT'));
    await once(child, 'exit');
    watcher.close();

    expect(fs.readdirSync(project.root).sort()).toEqual(names.sort());
    const texts = [...new Set(names.map(project.read))];
    expect(texts).toEqual([expect.stringContaining('nextDepth() });\n')]);
  });
});
