import fs from 'node:fs';
import { format } from 'prettier';
import { describe, expect, test } from 'vitest';
import { BARE_SPAWN, ENTRY, SOUND_SPAWN, SPAWNING_HELPER, twoSiteHelper } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';

const CHECK = ['check', '--format', 'json', '--baseline', 'baseline.json'];
const UPDATE = [...CHECK, '--update-baseline'];
const inFunction = (name) => `export function ${name}() {\n  return spawnSubagent({ task: 'Review' });\n}\n`;
const withSites = (sites) =>
  JSON.stringify({ version: 2, accepted: [{ file: '', rule: '', within: '', code: '', sites }] });

async function recorded(files) {
  const project = tempProject({ '.git/HEAD': '', ...files });
  expect((await project.cli(UPDATE)).status).toBe(0);
  const fresh = async () =>
    JSON.parse((await project.cli(CHECK)).stdout).findings.map(({ file, line }) => `${file}:${line}`);
  const entries = () => JSON.parse(project.read('baseline.json')).accepted.map(({ file }) => file);
  return { ...project, fresh, entries };
}

test('recorded findings pass, and new ones fail', async () => {
  const { cli, write, fresh } = await recorded({ 'a.js': BARE_SPAWN });
  expect(await cli(['check', '--baseline', 'baseline.json'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('No new findings, 1 in the baseline'),
  });
  write({ 'b.js': BARE_SPAWN });
  expect((await cli(CHECK)).status).toBe(1);
  expect(await fresh()).toEqual(['b.js:2']);
});

test('a finding stays accepted when it moves, is reformatted, or its function is renamed', async () => {
  const { write, fresh } = await recorded({ 'a.js': inFunction('review') });
  write({
    'a.js': '\r\n\r\nexport function audit() {\r\n\treturn spawnSubagent({\r\n\t\ttask: "Review",\r\n\t})\r\n}',
  });
  expect(await fresh()).toEqual([]);
});

test('a copy of an accepted finding is new, and it is the copy that is reported', async () => {
  const { write, fresh } = await recorded({ 'a.js': inFunction('old') });
  write({ 'a.js': inFunction('copy') + inFunction('old') });
  expect(await fresh()).toEqual(['a.js:2']);
});

test('a fixed finding makes no room for another', async () => {
  const { write, cli, fresh } = await recorded({ 'a.js': BARE_SPAWN });
  write({ 'a.js': `${SOUND_SPAWN}spawnSubagent({ task: 'Deploy' });` });
  expect(await fresh()).toEqual(['a.js:3']);
  expect((await cli(CHECK)).stderr).toContain('1 finding that the code no longer has');
});

test('it works from any folder, and holds none of the code', async () => {
  const { cli, read } = await recorded({ 'src/a.js': BARE_SPAWN });
  expect((await cli(['check', '--baseline', '../baseline.json'], { cwd: 'src' })).status).toBe(0);
  expect(read('baseline.json')).not.toContain('Review');
});

test('an update prunes under the given paths, and keeps the rest', async () => {
  const { cli, at, entries } = await recorded({ 'a/x.js': BARE_SPAWN, 'a/y.js': BARE_SPAWN, 'b/x.js': BARE_SPAWN });
  fs.rmSync(at('a/x.js'));
  await cli([...UPDATE, 'a']);
  expect(entries()).toEqual(['a/y.js', 'b/x.js']);
});

test('an update is refused while a file does not parse', async () => {
  const { cli, write, entries } = await recorded({ 'a.js': BARE_SPAWN });
  write({ 'a.js': 'const = ;' });
  expect((await cli(UPDATE)).status).toBe(2);
  expect(entries()).toEqual(['a.js']);
});

test.each([
  ['{ "name": "my-package", "version": "1.0.0" }', /needs "version": 1/],
  ['{ "version": 3, "accepted": [] }', /has version 3/],
  [withSites(null), /"accepted\[0\]\.sites" must be a list/],
  [withSites([{ file: 'a.js' }]), /"accepted\[0\]\.sites\[0\]\.within" must be a string/],
  ['{ "version": 1, "accepted": [null] }', /"accepted\[0\]\.file" must be a string/],
  ['{\n<<<<<<< HEAD\n', /merge conflict/],
  ['version: 1', /not JSON/],
])('%j is refused, and not overwritten', async (text, message) => {
  const { cli, read } = tempProject({ 'a.js': BARE_SPAWN, 'baseline.json': text });
  expect(await cli(UPDATE)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(read('baseline.json')).toBe(text);
});

test('a missing baseline is an error that says how to make one', async () => {
  const result = await tempProject({ 'a.js': BARE_SPAWN }).cli(CHECK);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('--update-baseline') });
});

describe('sites', () => {
  const newSites = async ({ cli }) =>
    JSON.parse((await cli(CHECK)).stdout).findings.map(({ sites }) => sites.map(({ file, line }) => `${file}:${line}`));

  test('one that is added behind an accepted finding is new, and the chain leads to it', async () => {
    const project = await recorded({ 'entry.js': ENTRY, 'helper.js': SPAWNING_HELPER });
    project.write({ 'helper.js': twoSiteHelper() });
    const { status, stdout } = await project.cli(CHECK);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).findings).toMatchObject([
      {
        sites: [{ file: 'helper.js', line: 7 }],
        message: expect.stringContaining('runSubagent (helper.js:7)\nReturn'),
      },
    ]);
  });

  test('a copy of an accepted one is new, and it is the copy that is reported', async () => {
    const helper = twoSiteHelper().replace('Search', 'Read one section');
    const project = await recorded({ 'entry.js': ENTRY, 'helper.js': helper.replace(/return runSubagent.*/, '') });
    project.write({ 'helper.js': helper });
    expect(await newSites(project)).toEqual([['helper.js:4']]);
  });

  test('one that is accepted behind one finding is new behind another', async () => {
    const project = await recorded({ 'entry.js': ENTRY, 'helper.js': SPAWNING_HELPER });
    project.write({ 'second.js': ENTRY });
    expect(await project.fresh()).toEqual(['second.js:4']);
  });

  test('they stay accepted when they move and the functions at both ends are renamed', async () => {
    const project = await recorded({ 'entry.js': ENTRY, 'helper.js': twoSiteHelper() });
    project.write({
      'entry.js': ENTRY.replace('summarize', 'digest'),
      'helper.js': `\n\n${twoSiteHelper().replaceAll('search', 'find')}`,
    });
    expect(await project.cli(CHECK)).toMatchObject({ status: 0, stderr: '' });
  });

  test('one that is gone makes no room for another, and a note counts it', async () => {
    const project = await recorded({ 'entry.js': ENTRY, 'helper.js': twoSiteHelper() });
    project.write({ 'helper.js': twoSiteHelper().replace('Search', 'Deploy') });
    expect(await newSites(project)).toEqual([['helper.js:7']]);
    expect((await project.cli(CHECK)).stderr).toContain('has 1 site that the code no longer has');
  });

  test('a disabled one is not recorded', async () => {
    const project = await recorded({ 'entry.js': ENTRY, 'helper.js': twoSiteHelper('// eslint-disable-line') });
    project.write({ 'helper.js': twoSiteHelper() });
    expect(await newSites(project)).toEqual([['helper.js:4']]);
  });
});

describe('Prettier', () => {
  const UNTIDY = {
    'entry.js': ENTRY.replace('help()', 'help(.50)'),
    'helper.js': SPAWNING_HELPER.replace("'done'", '1.0'),
    '.claude/agents/a.md': '---\nname:   "a"\n---\nLook around.\n',
    'a.tsx': String.raw`
      spawnSubagent({ task: 'Count', numbers: [.5, 5., 1.50, 1.0, 1E+5, 1.0e10, 0XAB, 0xabn, 1_000.0, 1..toFixed()] })
      spawnSubagent({ 'task': 'it\'s', "more": "a \"b\"", pattern: /a/ig, when: new Date, pick: x => (x), })
      spawnSubagent({ task: 'Sort', order: first ? // by date
        dates : names } /* more to come */)
      spawnSubagent({ task: 'Type', as: (kind: 'a rather long name' | 'another rather long name' | 'one that is longer still' | 'and the last of them') => 1, or: (kind: | A | (& B & C)) => 2 })
      spawnSubagent({ task: 'Show', view: <p title='a &quot;b&quot;'>It's at https://example.com, a line that is long enough to wrap <b>just here</b> <i>and here</i> too</p> })`,
  };

  test.each([{}, { singleQuote: true, semi: false, printWidth: 40, useTabs: true, endOfLine: 'crlf' }])(
    'with %j changes no verdict, even when it formats the baseline',
    async (options) => {
      const { cli, read, write, entries } = await recorded(UNTIDY);
      expect(entries()).toHaveLength(8);
      for (const file of [...Object.keys(UNTIDY), 'baseline.json']) {
        write({ [file]: await format(read(file), { ...options, filepath: file }) });
      }
      const { stdout, stderr } = await cli(CHECK);
      expect([JSON.parse(stdout).findings, stderr]).toEqual([[], '']);
    },
  );

  test('another value is no respelling', async () => {
    const { write, fresh } = await recorded({ 'a.js': "spawnSubagent({ task: 'Count', to: 1.50 });" });
    write({ 'a.js': "spawnSubagent({ task: 'Count', to: 1.05 });" });
    expect(await fresh()).toEqual(['a.js:1']);
  });
});
