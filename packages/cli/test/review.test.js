import fs from 'node:fs';
import { expect, test } from 'vitest';
import { openProject } from './operator.js';

/** A subagent calls `fs[call]` on a file, and then Wednesday writes `today` to it. */
async function tried({ file = 'MEMORY.md', before, call = 'writeFileSync', text, today, config }) {
  const project = openProject({ files: before === undefined ? {} : { [file]: before }, config });
  const main = ({ fs, runSubagent }, call, ...args) =>
    runSubagent({ task: 'Work', name: 'scout' }, () => fs[call](...args));
  const { ignoredWrites } = await project.play(main, { args: [call, file, text] });
  if (today !== undefined) fs.writeFileSync(`${project.root}/${file}`, today);
  const [write] = (await project.json('review')).writes;
  return {
    ...project,
    write,
    keptAt: ignoredWrites[0].keptAt,
    decide: (how, env) => project.cli(['review', how, write.id], env),
  };
}

const APPEND = { before: 'a\n', call: 'appendFileSync', text: 'x\n' };
const ALSO = { memory: { also: [{ root: '../other', canonical: ['/notes.md'] }] } };

test.each([
  ['two appends', { ...APPEND, today: 'a\nb' }, 'a\nb\nx\n'],
  ['an append and a rewrite', { ...APPEND, today: 'new\n' }, 'new\nx\n'],
  ['an edit and an append', { before: 'a\n', text: 'A\n', today: 'a\nb\n' }, 'A\nb\n'],
  ['two edits', { before: 'a\r\nb\r\nc\r\n', text: 'A\r\nb\r\nc\r\n', today: 'a\r\nb\r\nC\r\n' }, 'A\r\nb\r\nC\r\n'],
  ['a new file', { file: 'lessons/new.md', text: 'x\n' }, 'x\n'],
  ['a file with a BOM', { ...APPEND, before: '\uFEFFa\n', today: '\uFEFFb\n' }, '\uFEFFb\nx\n'],
  ['a file under another root', { ...APPEND, file: '../other/notes.md', config: ALSO }, 'a\nx\n'],
])('--accept merges %s', async (_, given, merged) => {
  const { decide, json, read } = await tried(given);
  expect((await decide('--accept')).status).toBe(0);
  expect([read(given.file ?? 'MEMORY.md'), (await json('review')).writes]).toEqual([merged, []]);
});

test.each([
  ['two edits of one line', { before: 'a\n', text: 'b\n', today: 'c\n' }],
  ['two versions of a new file', { file: 'runtime_state.json', text: '[1]', today: '[2]' }],
])('%s are a conflict, and nothing changes', async (_, given) => {
  const { decide, json, read, write } = await tried(given);
  expect(await decide('--accept')).toMatchObject({ status: 1, stderr: expect.stringContaining('conflicts') });
  expect([read(given.file ?? 'MEMORY.md'), (await json('review')).writes]).toEqual([given.today, [write]]);
});

test('two accepts at once append once', async () => {
  const { decide, read } = await tried(APPEND);
  await Promise.all([decide('--accept'), decide('--accept')]);
  expect(read('MEMORY.md')).toBe('a\nx\n');
});

test('--reject drops a write, and what is written after it waits anew', async () => {
  const { decide, json, keptAt, read } = await tried(APPEND);
  await decide('--reject');
  expect([read('MEMORY.md'), (await json('review')).writes, (await decide('--accept')).status]).toEqual(['a\n', [], 2]);
  fs.appendFileSync(keptAt, 'y\n');
  await decide('--accept');
  expect(read('MEMORY.md')).toBe('a\ny\n');
});

test.each(['--accept', '--reject'])('a subagent may not %s, even where nothing is enforced', async (how) => {
  const { decide, json, root, write } = await tried(APPEND);
  fs.writeFileSync(`${root}/subagent-doctrine.json`, '{ "enforce": false }');
  expect((await decide(how, { SUBAGENT_DEPTH: '2' })).stderr).toContain('Only the orchestrator');
  expect((await json('review')).writes).toEqual([write]);
});

test('a copy with no base cannot erase what was committed since', async () => {
  const { decide, keptAt, read } = await tried({ ...APPEND, today: 'a\nb\n' });
  fs.rmSync(keptAt.replace('MEMORY.md', '.base'), { recursive: true });
  expect([(await decide('--accept')).status, read('MEMORY.md')]).toEqual([1, 'a\nb\n']);
});

test('a write to a virtual file can only be rejected', async () => {
  const project = openProject({ files: { [`_infra/temp/${crypto.randomUUID()}/.kept/.virtual/MEMORY.md`]: 'x\n' } });
  const [{ id, ...write }] = (await project.json('review')).writes;
  expect(write).toMatchObject({ path: '/MEMORY.md', virtual: true });
  expect((await project.cli(['review', '--accept', id])).stderr).toContain('not on disk');
  await project.cli(['review', '--reject', id]);
  expect((await project.json('review')).writes).toEqual([]);
});

test("shows a Python child's change alone, as text", async () => {
  const project = openProject();
  await project.play(async ({ dispatchSubagent, fs, python }) => {
    await dispatchSubagent(
      { task: 'Work', name: 'snake' },
      python(`open('MEMORY.md', 'a').write(chr(27) + 'x' + chr(10))`),
    );
    fs.writeFileSync('MEMORY.md', 'Rewritten.\n');
  });
  const { stdout } = await project.cli(['review']);
  expect(stdout).toMatch(
    /^\w{10} MEMORY\.md, by snake at .*Z\n@@ -1,1 \+1,2 @@\n # Memory\n\+\uFFFDx\n\n1 ignored write\./,
  );
});
