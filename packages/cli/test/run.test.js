import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { makeProject, MEMORY } from '../../runtime-asserts/test/project.js';

const BIN = fileURLToPath(new URL('../bin/subagent-doctrine.js', import.meta.url));
const run = (args, env, project = makeProject()) => project.start(process.execPath, [BIN, 'run', ...args], env);

test('gives the program its contract and prints the result', async () => {
  const { status, stdout } = await run(['--task', 'Echo', '--context', '{"a":1}', '--', 'cat']);
  const value = { task: 'Echo', context: { a: 1 }, subagent_depth: 2 };
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { status: 'ok', value }]);
});

test('guards memory', async () => {
  const project = makeProject();
  const program = [process.execPath, '-e', `fs.writeFileSync('MEMORY.md', '')`];
  const { stdout } = await run(['--task', 'Write', '--', ...program], {}, project);
  expect([JSON.parse(stdout).ignoredWrites.length, project.read('MEMORY.md')]).toEqual([1, MEMORY]);
});

test('passes on only the credentials that are named, and leaves flags after -- to the program', async () => {
  const args = ['--task', 'Look', '--allow-env', 'A_KEY', '--', 'sh', '-c', 'echo $A_KEY,$B_KEY,$0 >&2', '--help'];
  expect(await run(args, { A_KEY: 'a', B_KEY: 'b' })).toMatchObject({ status: 0, stderr: 'a,,--help\n' });
});

test.each([
  [['--', 'false'], 'failed'],
  [['--', 'no-such-program'], 'failed'],
  [['--timeout', '0.05', '--', 'sleep', '600'], 'timeout'],
])('%j exits 1 with its result', async (args, expected) => {
  const { status, stdout } = await run(['--task', 'Fail', ...args]);
  expect([status, JSON.parse(stdout).status]).toEqual([1, expected]);
});

test('is refused at level 2', async () => {
  const { status, stdout, stderr } = await run(['--task', 'Nest', '--', 'true'], { SUBAGENT_DEPTH: '2' });
  expect([status, stdout, stderr]).toEqual([1, '', expect.stringContaining('DEPTH_LIMIT')]);
});

test.each([
  [['--', 'true'], '--task'],
  [['--task', 'Go'], 'needs a command'],
  [['--task', 'Go', 'now', '--', 'true'], '"now"'],
  [['--task', 'Go', '--timeout', 'soon', '--', 'true'], '"soon"'],
  [['--task', 'Go', '--context', '{', '--', 'true'], 'must be JSON'],
  [['--task', 'Go', '--confine', '--', 'true'], 'cannot be confined'],
])('%j exits 2 and names the cause', async (args, cause) => {
  const { status, stderr } = await run(args, { PATH: '/nowhere' });
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
});
