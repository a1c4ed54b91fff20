import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BIN, LOG, logLine, openProject } from './operator.js';

const withLog = (...lines) => openProject({ files: { [LOG]: lines.join('') } });
const spawned = (id, ms, fields) => logLine('subagent.spawned', id, ms, fields);
const finished = (id, ms, fields) => logLine('subagent.finished', id, ms, { status: 'ok', ...fields });
const statuses = ({ agents }) => agents.map(({ id, name, status }) => `${name ?? id} ${status}`);

test('draws a real run', async () => {
  const project = openProject();
  await project.play(async ({ announceFanOut, fs, nextDepth, outcome, runSubagent, updateMemory }) => {
    await runSubagent({ task: 'Work', name: 'survey' }, async () => {
      await outcome(nextDepth);
      announceFanOut({ intent: 'one leaf' });
      await runSubagent({ task: 'Work', name: 'leaf' }, () => {
        for (const text of 'ab') fs.appendFileSync('MEMORY.md', text);
        fs.readFileSync('absent');
      });
    });
    await updateMemory('MEMORY.md', () => '');
  });
  const { stdout } = await project.cli(['trace']);
  expect(stdout.replace(/ in [\d.]+ m?s$/gm, '').split('\n')).toEqual([
    expect.stringMatching(/^Run [\w-]{36}, started /),
    '├─ survey (level 2, function): ok',
    '│  ├─ refused a spawn: DEPTH_LIMIT',
    '│  ├─ announced: one leaf',
    '│  └─ leaf (level 3, function): failed (ENOENT)',
    '│     └─ ignored: appendFile on MEMORY.md (2 times)',
    '└─ committed MEMORY.md',
    '2 subagents: 1 ok, 1 failed',
    '',
  ]);
});

test('a subagent is lost when its orchestrator has died', async () => {
  const project = openProject();
  const die = ({ runSubagent }) => runSubagent({ task: 'Work', name: 'a' }, () => process.kill(process.pid, 'SIGKILL'));
  await expect(project.play(die)).rejects.toThrow('SIGKILL');
  expect(statuses(await project.json('trace'))).toEqual(['a lost']);
});

test('shows the last run that has subagents, or the one that is named', async () => {
  const commit = logLine('memory.committed', null, 2, { run: 'three' });
  const project = withLog(spawned('a', 0, { run: undefined }), spawned('b', 1, { run: 'two' }), commit);
  expect(statuses(await project.json('trace'))).toEqual(['b running']);
  expect(statuses(await project.json('trace', '--run', 'unn'))).toEqual(['a running']);
  expect((await project.cli(['trace', '--run', 't'])).stderr).toContain('2 runs start with "t"');
  expect((await project.cli(['trace', '--run', 'x'])).stderr).toContain('unnamed, two, three');
});

test('reads around what is torn or foreign, and says so', async () => {
  const junk = ['{"level":"info"}\n', `${'x'.repeat(3_000_000)}\n`, spawned('c', 0, { name: {} })];
  const project = withLog(spawned('a', 0), ...junk, spawned('b', 0).slice(0, 30), finished('a', 1500), '{"vers');
  const { status, stdout, stderr } = await project.cli(['trace']);
  expect([status, stdout.split('\n')[1]]).toEqual([0, '└─ a (level 2): ok in 1.5 s']);
  expect(stderr).toContain('Left out 5 lines');
});

test("names stay text, and subagents that are each other's parents are both shown", async () => {
  const project = withLog(spawned('a', 0, { parentId: 'b', name: '\x1b[2J\nx' }), spawned('b', 1, { parentId: 'a' }));
  expect((await project.cli(['trace'])).stdout).toMatch(/^└─ \uFFFD\[2J x .*\n {3}└─ b /m);
});

test('says where it looked for a log', async () => {
  const { root, cli } = openProject();
  expect(await cli(['trace'])).toEqual({
    status: 2,
    stdout: '',
    stderr: `error: There is no log at ${root}/${LOG}.\n`,
  });
});

test('--follow goes on across a rotation', async () => {
  const { root } = withLog(spawned('a', 0), logLine('spawn.refused', 'a', 1, { code: 'DEPTH_LIMIT' }));
  const child = spawn(process.execPath, [BIN, 'trace', '--follow'], { cwd: root, env: {} });
  onTestFinished(() => child.kill());
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  await vi.waitUntil(() => output.includes('1 running'), { timeout: 60_000 });
  fs.renameSync(`${root}/${LOG}`, `${root}/_infra/temp/events.1.jsonl`);
  fs.writeFileSync(`${root}/${LOG}`, finished('a', 5));
  await vi.waitUntil(() => output.includes('1 ok'), { timeout: 60_000 });
  expect(output).toMatch(/ok in 5 ms\n {3}└─ refused a spawn: DEPTH_LIMIT\n/);
});
