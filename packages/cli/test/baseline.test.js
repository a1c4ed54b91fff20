import fs from 'node:fs';
import { expect, test } from 'vitest';
import { BARE_SPAWN, SOUND_SPAWN } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';

const CHECK = ['check', '--format', 'json', '--baseline', 'baseline.json'];
const UPDATE = [...CHECK, '--update-baseline'];
const inFunction = (name) => `export function ${name}() {\n  return spawnSubagent({ task: 'Review' });\n}\n`;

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
  ['{ "version": 2, "accepted": [] }', /has version 2/],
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
