import fs from 'node:fs';
import { expect, test } from 'vitest';
import { programFor } from './kit.mjs';
import { makeProject, MEMORY } from './project.js';

test('updates take turns, in one process and across orchestrators', async () => {
  const project = makeProject({ files: { 'alias.md': { symlink: 'MEMORY.md' } } });
  const main = async ({ sleep, times, updateMemory }, file) => {
    let calls = 0;
    await times(20, (index) => updateMemory(file, (text) => sleep(++calls % 2, `${text}${process.pid} ${index}\n`)));
    return calls;
  };
  const calls = await Promise.all(
    ['MEMORY.md', 'alias.md', './MEMORY.md'].map((file) => project.play(main, { args: [file] })),
  );
  expect([calls, new Set(project.read('MEMORY.md').match(/^\d+ \d+$/gm)).size]).toEqual([[20, 20, 20], 60]);
  expect(fs.readdirSync(project.root).sort()).toEqual(['MEMORY.md', '_infra', 'alias.md', 'lessons', 'notes.txt']);
});

test('a symlink, a mode and an encoding are kept, and a missing file reads as empty', async () => {
  const files = { 'scratchpad.md': { symlink: 'store/pad.md' }, 'doctrine.md': { symlink: 'later.md' } };
  const project = makeProject({
    files: { ...files, 'store/pad.md': '\uFEFFOld.' },
    config: { memory: { strict: true } },
  });
  fs.chmodSync(`${project.root}/store/pad.md`, 0o640);
  const { changedMemory } = await project.play(async ({ runSubagent, updateMemory }) => {
    let release;
    const running = runSubagent({ task: 'Wait' }, () => new Promise((resolve) => (release = resolve)));
    for (const file of ['scratchpad.md', 'doctrine.md', 'lessons/may/b.md'])
      await updateMemory(file, (text) => `<${text}>`);
    release();
    return running;
  });
  expect(['store/pad.md', 'later.md', 'lessons/may/b.md'].map(project.read)).toEqual(['\uFEFF<Old.>', '<>', '<>']);
  expect([fs.statSync(`${project.root}/scratchpad.md`).mode & 0o777, changedMemory, project.stderr]).toEqual([
    0o640,
    undefined,
    '',
  ]);
});

test('an update that cannot be made says why, and changes nothing', async () => {
  const project = makeProject({ files: { 'latin.md': Buffer.from('café', 'latin1') } });
  const messages = await project.play(async ({ asSubagent, updateMemory }) => {
    const why = (change, file = 'MEMORY.md') => updateMemory(file, change).catch(({ message }) => message);
    return [
      await why(() => undefined),
      await why(() => Promise.reject(new Error('No.'))),
      await why(() => updateMemory('MEMORY.md', () => 'Inner.')),
      await why((text) => text, 'latin.md'),
      await asSubagent(() => why(() => 'Mine.')),
    ];
  });
  const causes = ['not undefined', 'No.', 'another update', 'not valid UTF-8', 'Only the orchestrator'];
  expect([messages, project.read('MEMORY.md')]).toEqual([
    causes.map((cause) => expect.stringContaining(cause)),
    MEMORY,
  ]);
});

test('a plain write that comes between is not lost', async () => {
  const project = makeProject();
  await project.play(({ fs, updateMemory }) =>
    updateMemory('MEMORY.md', (text) => {
      if (!text.includes('Plain.')) fs.appendFileSync('MEMORY.md', 'Plain.');
      return `${text} Updated.`;
    }),
  );
  expect(project.read('MEMORY.md')).toBe(`${MEMORY}Plain. Updated.`);
});

test('a plain write that is still under way is not lost', async () => {
  const project = makeProject();
  const main = ({ fs, updateMemory }) => {
    let writing;
    return updateMemory('MEMORY.md', (text) => {
      writing ??= fs.promises.appendFile('MEMORY.md', 'Plain.');
      return `${text} Updated.`;
    });
  };
  await project.play(main, { register: true });
  expect(project.read('MEMORY.md')).toBe(`${MEMORY}Plain. Updated.`);
});

test('a full disk leaves the old text', async () => {
  const project = makeProject();
  const main = ({ updateMemory }) => updateMemory('MEMORY.md', () => 'x'.repeat(5000)).catch(({ code }) => code);
  const args = ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, programFor(main, [], project.tmp)];
  expect([(await project.start('sh', args)).stdout, project.read('MEMORY.md')]).toEqual(['"EFBIG"', MEMORY]);
});

test('after a crash, the next update takes over the lock and clears up', async () => {
  const project = makeProject();
  const crash = ({ fs, updateMemory }) => {
    fs.renameSync = () => process.kill(process.pid, 'SIGKILL');
    return updateMemory('lessons/a.md', () => 'Lost.');
  };
  await expect(project.play(crash)).rejects.toThrow('SIGKILL');
  expect(fs.readdirSync(`${project.root}/lessons`)).toHaveLength(4);
  await project.play(({ updateMemory }) => updateMemory('lessons/a.md', (text) => `${text}Cut once.\n`));
  expect([project.read('lessons/a.md'), fs.readdirSync(`${project.root}/lessons`)]).toEqual([
    'Measure twice.\nCut once.\n',
    ['a.md'],
  ]);
}, 30_000);
