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

test("holds no secret from an error's code", async () => {
  const project = makeProject();
  const fail = ({ runSubagent }) => runSubagent({ task: 'Work' }, () => Promise.reject({ code: process.env.API_KEY }));
  await project.play(fail, { env: { API_KEY: 'a1B2c3D4e5F6g7H8i9J0' } });
  expect(logOf(project)[1].code).toBe('(withheld: it holds a credential)');
});

test('goes on in a new file when the old one is removed', async () => {
  const project = makeProject();
  const main = async ({ asSubagent, fs }, log) => {
    await asSubagent(async () => {
      fs.rmSync(log);
      await new Promise((resolve) => setTimeout(resolve, 50));
    });
  };
  await project.play(main, { args: [LOG] });
  expect(logOf(project).map(({ type }) => type)).toEqual(['subagent.finished']);
});

test('is rotated', async () => {
  const project = makeProject({ files: { [LOG]: '' } });
  fs.truncateSync(`${project.root}/${LOG}`, 32 * 1024 * 1024);
  await project.play(work);
  expect(logOf(project).map(({ type }) => type)).toEqual(['subagent.spawned', 'subagent.finished']);
  expect(fs.statSync(`${project.root}/_infra/temp/events.1.jsonl`).size).toBe(32 * 1024 * 1024);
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
