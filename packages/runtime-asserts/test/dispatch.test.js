import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { programFor, tools } from './kit.mjs';
import { makeProject, MEMORY, play } from './project.js';

const { isAlive, until } = tools({});
const runScript = ({ dispatchSubagent, shell }, script, options) =>
  dispatchSubagent({ task: 'x'.repeat(300_000) }, { ...shell(script), ...options });

test.each([
  ['prints JSON and ignores stdin', `echo '{"a":1}'`, { status: 'ok', value: { a: 1 } }],
  ['prints text', 'echo hello', { status: 'ok', value: 'hello\n' }],
  ['reads a long contract', 'tr -cd x | head -c 300000 | wc -c', { status: 'ok', value: 300_000 }],
  ['fails', 'echo broken >&2; exit 3', { status: 'failed', error: { message: 'sh exited with status 3: broken' } }],
  ['crashes', 'kill -KILL $$', { status: 'failed', error: { message: 'sh was killed by SIGKILL.' } }],
  ['floods stdout', 'yes', { status: 'failed', error: { code: 'OUTPUT_LIMIT', message: /16 MiB/ } }],
  ['floods stderr', 'yes | head -c 20000000 >&2; echo 1', { status: 'ok', value: 1 }],
])('a child that %s', async (_, script, expected) => {
  expect(await play(runScript, { args: [script] })).toMatchObject(expected);
});

test.each([
  [{ command: 'no-such-program' }, 'ENOENT', 'no such command'],
  [{ cwd: 'nowhere' }, 'ENOENT', 'working directory nowhere'],
  [{ command: './notes.txt' }, 'EACCES', 'notes.txt'],
])('%o cannot start', async (options, code, cause) => {
  const { status, error } = await play(runScript, { args: ['true', options] });
  expect([status, error]).toEqual(['failed', { code, message: expect.stringContaining(cause) }]);
});

test("an uncaught violation in a Node child is the result's code", async () => {
  const result = await play(({ dispatchSubagent, node }) =>
    dispatchSubagent(
      { task: 'Go' },
      node((kit) => kit.nextDepth()),
    ),
  );
  expect(result).toMatchObject({ status: 'failed', error: { code: 'DEPTH_LIMIT' } });
});

describe('no process is left behind', () => {
  test('by an abort, even one that ignores SIGTERM in a session of its own', async () => {
    const seen = await play(async ({ dispatchSubagent, fs, isAlive, node, read, until }) => {
      const controller = new AbortController();
      const child = node(({ childProcess, sleep }) => {
        childProcess.spawn('sh', ['-c', 'trap "" TERM; sleep 60 & echo $$ $! > pids; wait'], { detached: true });
        return sleep(60_000);
      });
      const pending = dispatchSubagent({ task: 'Hang', signal: controller.signal }, child);
      await until(() => fs.existsSync('pids') && read('pids'));
      controller.abort();
      return [(await pending).status, ...read('pids').split(' ').map(Number).map(isAlive)];
    });
    expect(seen).toEqual(['aborted', false, false]);
  });

  test.runIf(process.platform === 'linux').each(['abort', 'crash', 'body'])(
    'by a daemon that has left its parent and its group: %s',
    async (ending) => {
      const main = async ({ childProcess, dispatchSubagent, fs, isAlive, read, runSubagent, shell, until }, ending) => {
        const controller = new AbortController();
        const task = { task: 'Hang', signal: controller.signal };
        const daemon = `(setsid sh -c 'echo $$ > pid; while :; do sleep 1; done' >/dev/null 2>&1 &)
          until [ -s pid ]; do sleep 0.01; done; : > ready`;
        const pending =
          ending === 'body'
            ? runSubagent(task, () => new Promise(() => childProcess.execSync(daemon)))
            : dispatchSubagent(task, shell(`${daemon}; ${ending === 'crash' ? 'exit 1' : 'sleep 600'}`));
        await until(() => fs.existsSync('ready'));
        if (ending !== 'crash') controller.abort();
        return [(await pending).status, isAlive(Number(read('pid')))];
      };
      expect(await play(main, { args: [ending] })).toEqual([ending === 'crash' ? 'failed' : 'aborted', false]);
    },
  );

  test('by a time-out', async () => {
    const main = ({ dispatchSubagent, shell }) => dispatchSubagent({ task: 'Hang', timeoutMs: 50 }, shell('sleep 600'));
    expect(await play(main)).toMatchObject({ status: 'timeout', error: { code: 'ETIMEDOUT' } });
  });

  test('by a child that exits while its background job holds stdout', async () => {
    const { value: pid } = await play(runScript, { args: ['sleep 600 & echo $!'] });
    expect([typeof pid, isAlive(pid)]).toEqual(['number', false]);
  });

  test('when Wednesday is terminated', async () => {
    const project = makeProject();
    const main = ({ dispatch, shell }) => dispatch(shell('echo $$ > pid; kill -TERM $PPID; exec sleep 600'));
    const { status } = await project.start(process.execPath, [programFor(main, [], project.tmp)]);
    expect(status).toBe('SIGTERM');
    await until(() => !isAlive(Number(project.read('pid'))));
    await until(() => !fs.readdirSync(project.tmp).some((name) => name.startsWith('subagent-doctrine')));
  });

  test.runIf(process.platform === 'linux')('when Wednesday is killed in her very first, blocking start', async () => {
    const project = makeProject();
    const main = ({ childProcess, subagentEnv }) =>
      childProcess.execSync(`echo $$ > pid; kill -KILL ${process.pid}; exec sleep 60`, { env: subagentEnv() });
    await expect(project.play(main)).rejects.toThrow('SIGKILL');
    await expect.poll(() => isAlive(Number(project.read('pid'))), { timeout: 4000 }).toBe(false);
  });

  test.runIf(process.platform === 'linux').each(['SIGKILL', 'exit'])(
    'when Wednesday ends by %s, except what was meant to stay',
    async (ending) => {
      const main = async (kit, ending) => {
        const { asSubagent, childProcess, dispatch, fs, node, once, shell, subagentEnv, until } = kit;
        const waiter = (name) => `sh -c 'echo $$ > ${name}.pid; exec sleep 60' >/dev/null 2>&1`;
        const start = (line, options) => childProcess.spawn('sh', ['-c', line], { stdio: 'ignore', ...options });
        const detach = ({ childProcess, sleep }, line) => {
          childProcess.spawn('sh', ['-c', line], { detached: true, stdio: 'ignore' });
          return sleep(60_000);
        };
        await dispatch(shell(`setsid ${waiter('daemon')} & until [ -s daemon.pid ]; do sleep 0.01; done`));
        void dispatch(shell(`trap '' TERM; env -i ${waiter('dispatched')}; true`));
        void dispatch(node(detach, waiter('detached-below')));
        start(waiter('spawned'), { env: subagentEnv() });
        start(waiter('detached'), { env: subagentEnv(), detached: true });
        start(waiter('hers'));
        await asSubagent(() => once(start(`${waiter('left-by-failure')} & exit 1`), 'exit'));
        await asSubagent(() => void start(waiter('member')));
        await until(
          () => fs.readdirSync('.').filter((name) => name.endsWith('.pid') && fs.statSync(name).size).length === 8,
        );
        if (ending === 'exit') process.exit();
        const line = `echo $$ > blocking.pid; kill -KILL ${process.pid}; exec sleep 60`;
        await asSubagent(() => childProcess.execSync(line, { stdio: 'ignore' }));
      };
      const project = makeProject();
      await project.start(process.execPath, [programFor(main, [ending], project.tmp)]);
      const pidOf = (name) => Number(project.read(name));
      const living = () => fs.readdirSync(project.root).filter((name) => name.endsWith('.pid') && isAlive(pidOf(name)));
      try {
        await expect
          .poll(living, { timeout: 15_000 })
          .toEqual(['daemon.pid', 'detached-below.pid', 'detached.pid', 'hers.pid']);
      } finally {
        for (const name of living()) process.kill(pidOf(name), 'SIGKILL');
      }
    },
  );
});

test('finished subagents leave no files, and their leaves stay counted', async () => {
  const seen = await play(
    async ({ announceFanOut, asSubagent, dispatch, dispatchSubagent, exec, fs, node, outcome, shell }) => {
      const parent = await asSubagent(async (contract) => {
        announceFanOut({ intent: 'two parts', leaves: 2 });
        await exec(node(({ nextDepth }) => nextDepth()));
        return contract;
      });
      const killed = node((kit) => {
        kit.announceFanOut({ intent: 'one part' });
        return kit.dispatch(kit.shell('kill -KILL $PPID; exec sleep 60'));
      });
      await dispatchSubagent({ task: 'Crash' }, killed);
      const answers = [];
      for (let count = 0; count < 2; count++) {
        answers.push(await outcome(() => dispatchSubagent({ task: 'Late', parent }, shell('true'))));
      }
      const { exchange } = await dispatch(shell('printenv SUBAGENT_DOCTRINE_HANDOFF'));
      return [answers, fs.readdirSync(exchange)];
    },
  );
  expect(seen).toEqual([['allowed', 'FAN_OUT_LIMIT'], []]);
});

test('a leaf that outlives its parent is still heard', async () => {
  const { ignoredWrites } = await play(async ({ announceFanOut, asSubagent, childProcess, dispatchSubagent, node }) => {
    const { leaf } = await asSubagent(() => {
      childProcess.execSync('true');
      announceFanOut({ intent: 'one leaf' });
      const writer = node(({ fs }) => fs.writeFileSync('MEMORY.md', ''));
      return { leaf: dispatchSubagent({ task: 'Linger' }, writer) };
    });
    return leaf;
  });
  expect(ignoredWrites).toHaveLength(1);
});

describe('confine', () => {
  const works = spawnSync('bwrap', ['--dev-bind', '/', '/', 'true']).status === 0;
  if (!works) console.warn('The confine tests are skipped: bubblewrap is missing, or does not work here.');

  test.runIf(works)('makes memory read-only for a shell, and leaves it its temp folder', async () => {
    const project = makeProject({ files: { '../store.md': 'Kept.', 'scratchpad.md': { symlink: '../store.md' } } });
    const script = `echo x >> MEMORY.md; mv notes.txt MEMORY.md; rm -r lessons; echo x > doctrine.md; echo x > ../store.md
      mv "$(dirname "$PWD")" "$(dirname "$PWD")-moved"
      cat MEMORY.md > "$(echo _infra/temp/*/)copy.md"`;
    const result = await project.play(runScript, { args: [script, { confine: true }] });
    expect(result).toMatchObject({ status: 'ok' });
    expect(result.changedMemory).toBeUndefined();
    expect([...result.artifacts, 'MEMORY.md', 'scratchpad.md'].map(project.read)).toEqual([MEMORY, MEMORY, 'Kept.']);
  });

  test.runIf(works)("still reports a Node child's write, and a missing command", async () => {
    const [written, missing] = await play(({ dispatchSubagent, node }) => {
      const children = [node(({ fs }) => fs.writeFileSync('MEMORY.md', '')), { command: 'no-such-program' }];
      return Promise.all(children.map((child) => dispatchSubagent({ task: 'Go' }, { ...child, confine: true })));
    });
    expect([written.status, written.ignoredWrites.length, missing.error.code]).toEqual(['ok', 1, 'ENOENT']);
  });

  test('is an error without bubblewrap', async () => {
    const playing = play(runScript, { args: ['true', { confine: true }], env: { PATH: '/nowhere' } });
    await expect(playing).rejects.toThrow('The child cannot be confined');
  });
});
