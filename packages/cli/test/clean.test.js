import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { LOG, logLine, openProject } from './operator.js';

test('removes only the folders of subagents that ended long enough ago', async () => {
  const [old, fresh, running, waiting, unknown, link] = Array.from({ length: 6 }, () => crypto.randomUUID());
  const ended = (id, ms = 0) => logLine('subagent.finished', id, ms, { status: 'ok' });
  const log = [old, waiting, link, 'mine', '../../lessons'].map((id) => ended(id));
  log.push(ended(fresh, Date.now()), logLine('subagent.spawned', running, 0, { pid: process.pid }));
  const { cli, read, root } = openProject({
    files: {
      ...Object.fromEntries([old, fresh, running, unknown, 'mine'].map((id) => [`_infra/temp/${id}/notes.md`, ''])),
      [`_infra/temp/${old}/lessons`]: { symlink: '../../../lessons' },
      [`_infra/temp/${link}`]: { symlink: '../../lessons' },
      [`_infra/temp/${waiting}/.kept/MEMORY.md`]: 'x',
      [LOG]: log.join(''),
    },
  });
  const list = () => fs.readdirSync(`${root}/_infra/temp`);
  const before = list();
  const kept = 'Kept 1 newer than 7d, 1 not in the log, 1 running, 1 with a write to review.';
  expect((await cli(['clean', '--dry-run'])).stdout).toBe(`_infra/temp/${old}\nWould remove 1 folder. ${kept}\n`);
  expect(list()).toEqual(before);
  expect((await cli(['clean'], { SUBAGENT_DEPTH: '2' })).status).toBe(2);
  await cli(['clean', '--older-than', '0s']);
  expect(list()).toEqual(before.filter((name) => name !== old && name !== fresh));
  expect(read('lessons/a.md')).toBe('Measure twice.\n');
});

test.runIf(process.platform === 'linux')('keeps the folder of a process that outlives its orchestrator', async () => {
  const project = openProject();
  const pid = await project.play(({ subagentEnv }) => {
    const options = { env: subagentEnv(), detached: true, stdio: 'ignore' };
    const child = process.getBuiltinModule('child_process').spawn('sleep', ['60'], options);
    child.unref();
    return child.pid;
  });
  onTestFinished(() => process.kill(pid));
  expect((await project.cli(['clean', '--older-than', '0s'])).stdout).toBe('Removed 0 folders. Kept 1 running.\n');
});

test.each(['7', '1w', '-1d'])('--older-than=%s is refused', async (age) => {
  const { status, stderr } = await openProject().cli(['clean', `--older-than=${age}`]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`not "${age}"`)]);
});
