import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeProject, MEMORY } from './project.js';

const LOG = '_infra/temp/events.jsonl';
const logOf = (project) => project.read(LOG).trim().split('\n').map(JSON.parse);
const work = ({ asSubagent }) => asSubagent(() => 'done');

test('holds what listeners hear, once, under one run for all processes', async () => {
  const project = makeProject();
  const heard = await project.play(async ({ dispatch, node, python, record }) => {
    const events = record();
    await dispatch(node(({ fs }) => fs.writeFileSync('MEMORY.md', 'x')));
    await dispatch(python(`open('MEMORY.md', 'a').write('x')`));
    return events;
  });
  expect(logOf(project)).toEqual(heard);
  expect(['run', 'pid'].map((key) => new Set(heard.map((event) => event[key])).size)).toEqual([1, 3]);
  expect(heard[0]).toMatchObject({ route: 'process', run: expect.any(String) });
});

test('a commit names its files', async () => {
  const project = makeProject();
  await project.play(
    async ({ commitMemory, fs, updateMemory }) => {
      commitMemory(() => ['MEMORY.md', 'notes.txt'].forEach((file) => fs.appendFileSync(file, 'x')));
      await updateMemory('lessons/a.md', () => 'x');
    },
    { register: true },
  );
  expect(logOf(project).map(({ paths }) => paths)).toEqual([
    [`${project.root}/MEMORY.md`],
    [`${project.root}/lessons/a.md`],
  ]);
});

test('is rotated', async () => {
  const project = makeProject({ files: { [LOG]: '' } });
  fs.truncateSync(`${project.root}/${LOG}`, 32 * 1024 * 1024);
  await project.play(work);
  expect(logOf(project).map(({ type }) => type)).toEqual(['subagent.finished']);
  expect(project.read('_infra/temp/events.1.jsonl').slice(-400)).toContain('subagent.spawned');
});

test('is not written when "log" is false', async () => {
  const project = makeProject({ config: { log: false } });
  await project.play(work);
  expect(fs.existsSync(`${project.root}/${LOG}`)).toBe(false);
});

test.each([{ [`${LOG}/file`]: '' }, { [LOG]: { symlink: '../../MEMORY.md' } }])('%j breaks nothing', async (files) => {
  const project = makeProject({ files });
  expect([await project.play(work), project.stderr, project.read('MEMORY.md')]).toEqual(['done', '', MEMORY]);
});
