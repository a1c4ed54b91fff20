// The fixture's baseline.json was written by the release that had version 1. Never record it again.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { BARE_SPAWN } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';

const CHECK = ['check', '--baseline', 'baseline.json'];
const UPDATE = [...CHECK, '--update-baseline'];

function projectWithVersion1() {
  const project = tempProject();
  fs.cpSync(new URL('fixtures/baseline-v1', import.meta.url), project.root, { recursive: true });
  const spawn = "return runSubagent({ task: 'Deploy' }, () => 'done');";
  const addSite = () =>
    project.write({ 'loop/tools.js': project.read('loop/tools.js').replace('// more tools', spawn) });
  return { ...project, addSite };
}

test('version 1 covers what it covered, and check says that an update would tighten it', async () => {
  const { cli, read, addSite } = projectWithVersion1();
  const before = read('baseline.json');
  addSite();
  const { status, stdout, stderr } = await cli(CHECK);
  expect([status, stdout]).toEqual([0, expect.stringContaining('No new findings, 4 in the baseline')]);
  expect(stderr).toMatch(
    /^note: The baseline has 4 findings from version 1.*\n.*--update-baseline would tighten it\.\n$/,
  );
  expect(read('baseline.json')).toBe(before);
});

test('version 1 covers no new finding', async () => {
  const { cli, write } = projectWithVersion1();
  write({ 'new.js': BARE_SPAWN });
  expect(await cli(CHECK)).toMatchObject({ status: 1, stdout: expect.stringContaining('1 error, 4 in the baseline') });
});

test('an update writes version 2, under which an added site is new', async () => {
  const { cli, read, addSite } = projectWithVersion1();
  await cli(UPDATE);
  expect(JSON.parse(read('baseline.json')).version).toBe(2);
  expect(await cli(CHECK)).toMatchObject({ status: 0, stderr: '' });
  addSite();
  expect(await cli(CHECK)).toMatchObject({ status: 1, stdout: expect.stringContaining('(loop/tools.js:6)') });
});

test('an update of one folder leaves the other entries covering what they covered', async () => {
  const { cli, addSite } = projectWithVersion1();
  await cli([...UPDATE, 'jobs']);
  addSite();
  expect(await cli(CHECK)).toMatchObject({ status: 0, stderr: expect.stringContaining('3 findings from version 1') });
});

test('a stored version 2 file still matches, and an update leaves it as it is', async () => {
  const { cli, read, write } = projectWithVersion1();
  write({ 'baseline.json': read('baseline-v2.json') });
  expect(await cli(CHECK)).toMatchObject({ status: 0, stderr: '' });
  await cli(UPDATE);
  expect(read('baseline.json')).toBe(read('baseline-v2.json'));
});
