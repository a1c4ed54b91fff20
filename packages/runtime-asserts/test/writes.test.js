import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { programFor } from './kit.mjs';
import { makeProject, MEMORY, play } from './project.js';

const files = {
  'team/MEMORY.md': 'Ours.',
  'backup/lessons/a.md': 'Old.',
  '_infra/temp/draft/MEMORY.md': 'Draft.',
  'store/state.json': '{}',
  'runtime_state.json': { symlink: 'store/state.json' },
  '../rules/one.md': 'One.',
  doctrine: { symlink: '../rules' },
  'alias.md': { symlink: 'MEMORY.md' },
  'dangling.md': { symlink: 'lessons/new.md' },
  'twin.md': { hardlink: 'MEMORY.md' },
  '_infra/temp/up': { symlink: '../../lessons' },
};

function snapshot({ root }) {
  const names = ['MEMORY.md', 'scratchpad.md', 'team/MEMORY.md', 'new/MEMORY.md', 'runtime_state.json', 'lessons/a.md'];
  return [...names, 'lessons', 'doctrine', 'doctrine/one.md'].map((name) => {
    const stats = fs.statSync(path.join(root, name), { throwIfNoEntry: false });
    return [
      name,
      stats?.ino,
      stats?.mode,
      stats?.mtimeMs,
      stats?.isFile() && fs.readFileSync(path.join(root, name), 'utf8'),
    ];
  });
}

/** Each is tried in the sync, the callback and the promise form. */
const CALLS = [
  ['writeFile', 'MEMORY.md', 'x'],
  ['appendFile', 'lessons/a.md', 'x'],
  ['writeFile', 'SCRATCHPAD.md', 'x'],
  ['truncate', 'MEMORY.md'],
  ['open', 'MEMORY.md', 'w'],
  ['open', 'lessons/new.md', fs.constants.O_CREAT],
  ['readFile', 'MEMORY.md', { flag: 'w+', encoding: 'utf8' }],
  ['chmod', 'alias.md', 0o600],
  ['utimes', 'MEMORY.md', 1, 1],
  ['lutimes', 'lessons/a.md', 1, 1],
  ['unlink', 'MEMORY.md'],
  ['rm', 'team', { recursive: true }],
  ['rm', 'store', { recursive: true }],
  ['rmdir', 'lessons'],
  ['mkdir', 'lessons/a/b', { recursive: true }],
  ['mkdtemp', 'lessons/draft-'],
  ['copyFile', 'notes.txt', 'alias.md'],
  ['cp', 'backup', '.', { recursive: true }],
  ['cp', '_infra/temp/draft', 'new', { recursive: true }],
  ['rename', 'notes.txt', 'MEMORY.md'],
  ['rename', 'team', 'new'],
  ['rename', '_infra/temp/draft', 'new'],
  ['link', 'notes.txt', 'scratchpad.md'],
  ['symlink', 'notes.txt', 'scratchpad.md'],
  ...['twin.md', 'dangling.md', 'store/state.json', '../rules/two.md', '_infra/temp/up/../MEMORY.md'].map((name) => [
    'writeFile',
    name,
    'x',
  ]),
];

test.each(CALLS.map((call) => [JSON.stringify(call), call]))('%s is ignored and reported', async (_, call) => {
  const project = makeProject({ files });
  const before = snapshot(project);
  const main = async ({ fs, runSubagent }, name, ...args) => {
    const forms = [
      () => fs[`${name}Sync`](...args),
      () => new Promise((resolve, reject) => fs[name](...args, (error) => (error ? reject(error) : resolve()))),
      async () => (await fs.promises[name](...args))?.close?.(),
    ];
    const results = [];
    for (const form of forms) {
      fs.writeFileSync('notes.txt', 'Not memory.');
      fs.mkdirSync('_infra/temp/draft', { recursive: true });
      fs.writeFileSync('_infra/temp/draft/MEMORY.md', 'Draft.');
      const { error, ignoredWrites } = await runSubagent({ task: 'Write' }, form);
      results.push(error ?? ignoredWrites[0]?.operation);
    }
    return results;
  };
  expect(await project.play(main, { args: call })).toEqual([call[0], call[0], call[0]]);
  expect(snapshot(project)).toEqual(before);
});

describe('an ignored write', () => {
  test('is kept on top of the original, while reads see the real file', async () => {
    const project = makeProject();
    const { value, ignoredWrites, artifacts } = await project.play(({ fs, read, runSubagent }) =>
      runSubagent({ task: 'Remember' }, () => {
        fs.appendFileSync('MEMORY.md', 'a');
        fs.appendFileSync(Buffer.from('MEMORY.md'), 'b');
        fs.appendFileSync(new URL(`file://${process.cwd()}/MEMORY.md`), 'c');
        return read('MEMORY.md');
      }),
    );
    expect([value, artifacts, ignoredWrites.length]).toEqual([MEMORY, [], 1]);
    expect(project.read(ignoredWrites[0].keptAt)).toBe(`${MEMORY}abc`);
  });

  test('lets later steps on that path succeed', async () => {
    const project = makeProject();
    const { error, ignoredWrites } = await project.play(({ fs, runSubagent }) =>
      runSubagent({ task: 'Rotate' }, () => {
        fs.renameSync('MEMORY.md', 'MEMORY.bak');
        fs.writeFileSync('lessons/.draft', 'New.', { flag: 'wx' });
        fs.chmodSync('lessons/.draft', 0o600);
        fs.renameSync('lessons/.draft', 'MEMORY.md');
        fs.unlinkSync('MEMORY.bak');
        fs.rmSync('lessons', { recursive: true });
        fs.mkdirSync('lessons');
        fs.writeFileSync('lessons/a.md', 'Again.', { flag: 'wx' });
      }),
    );
    const kept = (name) =>
      project.read(ignoredWrites.find((write) => write.path.endsWith(name) && write.keptAt).keptAt);
    expect([error, kept('MEMORY.md'), kept('a.md')]).toEqual([undefined, 'New.', 'Again.']);
    expect([project.read('MEMORY.md'), fs.readdirSync(`${project.root}/lessons`)]).toEqual([MEMORY, ['a.md']]);
  });

  test('warns when nobody would hear of it', async () => {
    const project = makeProject();
    await project.play(async ({ fs, runSubagent, sleep }) => {
      let late;
      await runSubagent({ task: 'Linger' }, () => {
        fs.writeFileSync('lessons/a.md', 'In time.');
        late = sleep(1).then(() => fs.writeFileSync('MEMORY.md', 'Late.'));
      });
      await late;
    });
    expect(project.stderr).toMatch(/^subagent-doctrine: ignored writeFile on .*MEMORY\.md at level 2\..*\n$/);
  });
});

test("through Wednesday's descriptor, handle and stream, only her own bytes land", async () => {
  const project = makeProject();
  const { error, ignoredWrites, changedMemory } = await project.play(
    async ({ fs, fsp, once, runSubagent }) => {
      const [descriptor, handle] = [fs.openSync('MEMORY.md', 'a'), await fsp.open('MEMORY.md', 'a')];
      const stream = fs.createWriteStream('MEMORY.md', { flags: 'a' });
      stream.write('1');
      const result = runSubagent({ task: 'Borrow' }, async () => {
        const written = new Promise((resolve) => stream.write('d', resolve));
        fs.writeSync(descriptor, 'a');
        fs.fchmodSync(descriptor, 0o600);
        await Promise.all([handle.write('b'), fsp.appendFile(handle, 'c'), written]);
        await handle.close();
      });
      fs.writeSync(descriptor, '0');
      await once(stream.end('2'), 'close');
      return result;
    },
    { register: true },
  );
  expect([error, changedMemory, project.read('MEMORY.md')]).toEqual([undefined, undefined, `${MEMORY}012`]);
  expect([...project.read(ignoredWrites[0].keptAt).replace(/[^a-d]/g, '')].sort().join('')).toBe('abcd');
});

test("Wednesday's write through what a subagent opened lands, or throws", async () => {
  const main = async ({ asSubagent, commitMemory, fs, fsp, once, outcome, record }, flags) => {
    const { descriptor, handle, stream } = await asSubagent(async () => {
      const stream = fs.createWriteStream('MEMORY.md', { flags });
      await new Promise((resolve) => stream.write('x', resolve));
      return { descriptor: fs.openSync('MEMORY.md', flags), handle: await fsp.open('MEMORY.md', flags), stream };
    });
    const events = record();
    const answers = [];
    for (const write of [
      () => fs.writeSync(descriptor, '1'),
      () => handle.write('2'),
      () => fsp.writeFile(handle, '3'),
      () => once(stream.end('4'), 'close'),
    ]) {
      answers.push(await outcome(() => commitMemory(write)));
    }
    await handle.close();
    return [[...new Set(answers)], events.length];
  };
  const project = makeProject();
  expect([await project.play(main, { args: ['w'] }), project.read('MEMORY.md')]).toEqual([
    [['MEMORY_WRITE'], 0],
    MEMORY,
  ]);
  expect([await project.play(main, { args: ['a'] }), project.read('MEMORY.md')]).toEqual([
    [['allowed'], 4],
    `${MEMORY}1234`,
  ]);
});

test('a full disk does not hide an ignored write from the result', async () => {
  const main = async ({ dispatchSubagent, fs, python, runSubagent }) => {
    const task = { task: 'Remember' };
    const results = [
      await runSubagent(task, () => fs.appendFileSync('MEMORY.md', 'x')),
      await dispatchSubagent(task, { command: process.execPath, args: ['-e', `fs.appendFileSync('MEMORY.md', 'x')`] }),
      await dispatchSubagent(task, python(`open("MEMORY.md", "a")`)),
    ];
    return results.map(({ status, ignoredWrites }) => [status, ...ignoredWrites.map(({ path }) => path)]);
  };
  const project = makeProject();
  // No file may hold a byte, here or in the children.
  const args = ['-c', 'ulimit -f 0; exec "$@"', 'sh', process.execPath, programFor(main, [], project.tmp)];
  const { stdout } = await project.start('sh', args);
  expect(JSON.parse(stdout)).toEqual(Array(3).fill(['failed', `${project.root}/MEMORY.md`]));
});

test('a second root is guarded and watched like the first', async () => {
  const also = [{ root: '../link' }];
  const files = { '../brain/MEMORY.md': 'Hers.', '../link': { symlink: 'brain' } };
  const project = makeProject({ files, config: { memory: { also } } });
  const { ignoredWrites, changedMemory } = await project.play(({ childProcess, fs, runSubagent }) => {
    const pending = runSubagent({ task: 'Remember' }, () => {
      for (const file of ['MEMORY.md', '../link/MEMORY.md']) fs.appendFileSync(file, 'Mine.');
      fs.rmSync('../brain', { recursive: true });
      childProcess.execSync(': > ../brain/scratchpad.md');
    });
    fs.appendFileSync('../link/MEMORY.md', ' More.');
    return pending;
  });
  expect(ignoredWrites.map(({ keptAt }) => keptAt && project.read(keptAt))).toEqual([
    `${MEMORY}Mine.`,
    'Hers.Mine.',
    undefined,
  ]);
  expect([changedMemory, project.read('../brain/MEMORY.md')]).toEqual([
    [expect.stringMatching(/brain.scratchpad/)],
    'Hers. More.',
  ]);
});

test('what only looks like memory is left alone', async () => {
  const project = makeProject({ files });
  const { error, ignoredWrites } = await project.play(({ fs, runSubagent }) =>
    runSubagent({ task: 'Tidy' }, () => {
      for (const name of ['store/memory.md', 'MEMORY.md.bak', '../MEMORY.md']) fs.writeFileSync(name, 'x');
      for (const name of ['alias.md', 'twin.md', 'backup']) fs.rmSync(name, { recursive: true });
      fs.mkdirSync('lessons', { recursive: true });
      fs.rmSync('lessons/absent.md', { force: true });
      fs.cpSync('lessons', 'copy', { recursive: true });
      fs.renameSync('lessons', './lessons');
      fs.symlinkSync('loop', 'loop');
      fs.unlinkSync('loop');
    }),
  );
  expect([error, ignoredWrites]).toEqual([undefined, []]);
  expect(['store/memory.md', 'copy/a.md'].map(project.read)).toEqual(['x', 'Measure twice.\n']);
});

test('with onWrite "throw", each form fails in its own way', async () => {
  const main = ({ asSubagent, assertCanWrite, fs, fsp, once, outcome }) =>
    asSubagent(async () => [
      await outcome(() => fs.writeFileSync('MEMORY.md', '')),
      await new Promise((resolve) => fs.unlink('MEMORY.md', (error) => resolve(error.code))),
      await fsp.rm('lessons', { recursive: true }).catch((error) => error.code),
      (await once(fs.createWriteStream('MEMORY.md'), 'error'))[0].code,
      await outcome(() => assertCanWrite('lessons/new.md')),
      await outcome(() => assertCanWrite('notes.txt')),
    ]);
  const answers = await play(main, { config: { memory: { onWrite: 'throw' } } });
  expect(answers).toEqual([...Array(5).fill('MEMORY_WRITE'), 'allowed']);
});

test('in strict mode Wednesday writes only inside commitMemory, and hears of the rest', async () => {
  const project = makeProject({ config: { memory: { strict: true } } });
  const main = async ({ asSubagent, commitMemory, fs, fsp, sleep }) => {
    fs.appendFileSync('MEMORY.md', 'loose');
    await commitMemory(async () => {
      await sleep(1);
      await asSubagent(() => fsp.appendFile('MEMORY.md', 'subagent'));
      await fsp.appendFile('MEMORY.md', 'committed');
    });
  };
  await project.play(main, { register: true });
  expect(project.read('MEMORY.md')).toBe(`${MEMORY}committed`);
  expect(project.read(/kept at (.*)\.$/m.exec(project.stderr)[1])).toBe(`${MEMORY}loose`);
});

test('a file goes with the folder that a subagent believes it has removed', async () => {
  const kept = await play(async ({ fs, read, runSubagent }) => {
    const { ignoredWrites } = await runSubagent({ task: 'Start over' }, () => {
      for (const text of ['First.', 'Second.']) {
        fs.rmSync('lessons', { recursive: true });
        fs.mkdirSync('lessons');
        fs.writeFileSync('lessons/new.md', text, { flag: 'wx' });
      }
    });
    return read(ignoredWrites.find(({ operation }) => operation === 'writeFile').keptAt);
  });
  expect(kept).toBe('Second.');
});

test('a kept copy outlives the clearing of the temp folder', async () => {
  const seen = await play(async ({ fs, fsp, read, runSubagent }) => {
    const { artifacts, ignoredWrites } = await runSubagent({ task: 'Tidy up' }, async ({ tempDir }) => {
      fs.writeFileSync(`${tempDir}/draft.md`, 'Draft.');
      fs.writeFileSync('MEMORY.md', 'Wanted.');
      fs.rmSync(tempDir, { recursive: true });
      await fsp.rm('_infra', { recursive: true });
    });
    return [artifacts, read(ignoredWrites[0].keptAt)];
  });
  expect(seen).toEqual([[], 'Wanted.']);
});

describe('a change around the guard', () => {
  test("is reported and not repaired, even behind Wednesday's own write", async () => {
    const project = makeProject();
    const [{ changedMemory }, events] = await project.play(async ({ dispatchSubagent, fs, record, shell, until }) => {
      const events = record();
      const script = `echo shell >> MEMORY.md; rm lessons/a.md; mkdir -p a/b; : > a/b/MEMORY.md; : > done
        until [ -e go ]; do sleep 0.01; done`;
      const pending = dispatchSubagent({ task: 'Redirect' }, shell(script));
      await until(() => fs.existsSync('done'));
      for (const name of ['MEMORY.md', 'scratchpad.md', 'go']) fs.appendFileSync(name, 'Wednesday');
      return [await pending, events.filter(({ type }) => type === 'memory.changed').map((event) => event.path)];
    });
    expect(changedMemory).toEqual(
      ['MEMORY.md', 'a/b/MEMORY.md', 'lessons/a.md'].map((name) => `${project.root}/${name}`),
    );
    expect([events, project.read('MEMORY.md')]).toEqual([changedMemory, `${MEMORY}shell\nWednesday`]);
  });

  test("is never one of Wednesday's own", async () => {
    const main = async ({ fs, fsp, once, runSubagent }) => {
      let release;
      const early = fsp.appendFile('MEMORY.md', 'x');
      const pending = runSubagent({ task: 'Wait' }, () => new Promise((resolve) => (release = resolve)));
      await early;
      await fsp.mkdir('lessons/2031/may', { recursive: true });
      await once(fs.createWriteStream('lessons/2031/may/a.md').end('x'), 'close');
      fs.mkdtempSync('lessons/draft-');
      fs.symlinkSync('a.md', 'lessons/latest.md');
      fs.linkSync('lessons/a.md', 'lessons/b.md');
      fs.appendFileSync('lessons/a.md', 'x');
      fs.appendFileSync('lessons/latest.md', 'x');
      fs.unlinkSync('lessons/b.md');
      fs.writeFileSync('store/state.json', 'x');
      fs.appendFileSync('alias.md', 'x');
      fs.appendFileSync('twin.md', 'x');
      fs.renameSync('notes.txt', 'MEMORY.md');
      fs.renameSync('team', 'new');
      await fsp.cp('backup', '.', { recursive: true });
      await fsp.rm('new', { recursive: true });
      release();
      return pending;
    };
    expect((await play(main, { files, register: true })).changedMemory).toBeUndefined();
  });
});

test('in Python, later steps succeed on a file that reads still show after its removal', async () => {
  const project = makeProject();
  const steps = `| import os, shutil
    | os.remove("lessons/a.md")
    | os.utime("lessons/a.md")
    | shutil.rmtree("lessons")`;
  const main = ({ dispatchSubagent, python }, steps) => dispatchSubagent({ task: 'Tidy' }, python(steps));
  const { error } = await project.play(main, { args: [steps] });
  expect([error, project.read('lessons/a.md')]).toEqual([undefined, 'Measure twice.\n']);
});
