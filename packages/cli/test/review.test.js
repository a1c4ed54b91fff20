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
  const { cli, decide, json, keptAt, read } = await tried(APPEND);
  await decide('--reject');
  expect([read('MEMORY.md'), (await json('review')).writes, (await decide('--accept')).status]).toEqual(['a\n', [], 2]);
  fs.appendFileSync(keptAt, 'y\n');
  expect((await decide('--accept')).stderr).toContain('No write');
  await cli(['review', '--accept', (await json('review')).writes[0].id]);
  expect(read('MEMORY.md')).toBe('a\ny\n');
});

/** Accepts each waiting write in turn, and returns the exit statuses. */
async function acceptAll({ cli, json }) {
  const statuses = [];
  for (const { id } of (await json('review')).writes) statuses.push((await cli(['review', '--accept', id])).status);
  return statuses;
}

test.each([true, false])('a text that was read before a commit cannot erase it, with "log": %s', async (log) => {
  const project = openProject({ config: { log } });
  await project.play(async ({ fs, runSubagent, updateMemory }) => {
    let committed;
    const result = runSubagent({ task: 'Work' }, async () => {
      const text = fs.readFileSync('MEMORY.md', 'utf8');
      await new Promise((resolve) => (committed = resolve));
      fs.writeFileSync('MEMORY.md', `${text}mine\n`);
    });
    await new Promise((resolve) => setTimeout(resolve, 50));
    await updateMemory('MEMORY.md', (text) => `${text}hers\n`);
    committed();
    await result;
  });
  expect([await acceptAll(project), project.read('MEMORY.md')]).toEqual([[1], '# Memory\nhers\n']);
});

test.each([
  ['a', [0, 0, 0, 0], '1\n2\n3\n4\n'],
  ['w', [0, 1, 1, 1], '1\n'],
])('versions of a new file are joined only if they were appended: flag %s', async (flag, statuses, text) => {
  const project = openProject();
  const main = async ({ asSubagent, dispatch, fs, python }, flag) => {
    await asSubagent(() => fs.writeFileSync('scratchpad.md', '1\n', { flag }));
    await dispatch(python(`print(2, file=open('scratchpad.md', '${flag}'))`));
    await asSubagent(() => fs.writeSync(fs.openSync('scratchpad.md', flag), '3\n'));
    await dispatch(python(`print(4, file=open('scratchpad.md', '${flag}'))`));
  };
  await project.play(main, { args: [flag] });
  expect([await acceptAll(project), project.read('scratchpad.md')]).toEqual([statuses, text]);
});

test("the orchestrator's own write waits too, under memory.strict", async () => {
  const project = openProject({ config: { memory: { strict: true } } });
  await project.play(({ fs }) => fs.appendFileSync('MEMORY.md', 'x\n'), { register: true });
  expect([await acceptAll(project), project.read('MEMORY.md')]).toEqual([[0], '# Memory\nx\n']);
});

test('a write to what is no longer memory still waits, and can only be rejected', async () => {
  const project = await tried(APPEND);
  fs.writeFileSync(`${project.root}/subagent-doctrine.json`, '{ "memory": { "canonical": ["other.md"] } }');
  expect([await acceptAll(project), (await project.decide('--reject')).status]).toEqual([[2], 0]);
});

test('the base of a private file is private', async () => {
  const project = openProject();
  fs.chmodSync(`${project.root}/MEMORY.md`, 0o600);
  await project.play(async ({ asSubagent, dispatch, fs, python }) => {
    await asSubagent(() => fs.appendFileSync('MEMORY.md', 'x'));
    await dispatch(python(`open('MEMORY.md', 'a').write('x')`));
  });
  const bases = (await project.json('review')).writes.map(({ keptAt }) => keptAt.replace('MEMORY.md', '.base'));
  const modes = bases.map((folder) => fs.statSync(`${folder}/${fs.readdirSync(folder)[0]}`).mode & 0o777);
  expect(modes).toEqual([0o600, 0o600]);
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
