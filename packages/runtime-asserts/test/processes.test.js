import { expect, test } from 'vitest';
import { makeProject, MEMORY, play } from './project.js';

const files = {
  'hermes_dispatch.py': `import json, os\nprint(json.dumps([os.environ.get(name) for name in ("SUBAGENT_DEPTH", "API_KEY")]))`,
};
const env = { API_KEY: 'not-a-real-key-1' };

const startEachWay = async ({ childProcess, exec, once }) => [
  await exec({ command: 'python3', args: ['hermes_dispatch.py'] }),
  JSON.parse(childProcess.execSync('cd . && A=1 python3 "hermes_dispatch.py" | cat')),
  JSON.parse(
    childProcess.execFileSync('python3', ['-m', 'hermes_dispatch'], { env: { ...process.env, SUBAGENT_DEPTH: '7' } }),
  ),
  JSON.parse(childProcess.spawnSync('python3 hermes_dispatch.py', { shell: true }).stdout),
  JSON.parse((await once(childProcess.exec('python3 hermes_dispatch.py').stdout, 'data'))[0]),
];

test('under register, unmodified code that starts the dispatcher spawns', async () => {
  expect(await play(startEachWay, { files, env, register: true })).toEqual(Array(5).fill(['2', null]));
});

test('and is refused at level 2', async () => {
  const playing = play(startEachWay, { files, env: { SUBAGENT_DEPTH: '2' }, register: true });
  await expect(playing).rejects.toThrow('DEPTH_LIMIT');
});

test("Wednesday's other processes are left alone", async () => {
  const main = ({ childProcess }) => childProcess.execSync('cat hermes_dispatch.py > /dev/null; env').toString();
  const seen = await play(main, { files, env, register: true });
  expect(seen).toContain('API_KEY=');
  expect(seen).not.toMatch(/SUBAGENT|NODE_OPTIONS/);
});

test('one spawn uses one leaf, and one environment serves one spawn', async () => {
  const main = ({ announceFanOut, asSubagent, exec, nextDepth, outcome, subagentEnv }) =>
    asSubagent(async () => {
      const hermes = (env) => exec({ command: 'python3', args: ['hermes_dispatch.py'] }, { env });
      announceFanOut({ intent: 'four ways', leaves: 4 });
      const reused = subagentEnv(process.env, { allow: ['API_KEY'] });
      const seen = [await hermes(reused), await hermes(reused)];
      nextDepth();
      return [...seen, await hermes(), await hermes(), await outcome(() => hermes(reused))];
    });
  const [allowed, clean] = [
    ['3', env.API_KEY],
    ['3', null],
  ];
  expect(await play(main, { files, env })).toEqual([allowed, allowed, clean, clean, 'FAN_OUT_LIMIT']);
});

test('a launcher that passes a configured command on does not spawn again', async () => {
  const launcher = {
    npx: `require('node:child_process').execFileSync(process.execPath, [process.argv[2]], { stdio: 'inherit' })`,
    'agent.cjs': 'console.log(process.env.SUBAGENT_DEPTH)',
  };
  const main = ({ exec }) => exec({ command: process.execPath, args: ['npx', 'agent.cjs'] });
  expect(await play(main, { files: launcher, config: { spawners: [{ command: 'agent.cjs' }] }, register: true })).toBe(
    2,
  );
});

test("a subagent's processes and workers share its guard and its result", async () => {
  const writer = `require('node:fs').writeFileSync('lessons/' + process.argv[2], '')`;
  const project = makeProject({ files: { 'writer.cjs': writer } });
  const { ignoredWrites } = await project.play(({ childProcess, once, runSubagent, threads }) =>
    runSubagent({ task: 'Delegate' }, async () => {
      childProcess.execFileSync(process.execPath, ['writer.cjs', 'sync'], { env: {} });
      await once(childProcess.fork('writer.cjs', ['fork'], { execArgv: [] }), 'exit');
      await once(new threads.Worker('./writer.cjs', { argv: ['worker'], env: {} }), 'exit');
      await once(new threads.Worker('./writer.cjs', { argv: ['shared'], env: threads.SHARE_ENV }), 'exit');
      await once(new threads.Worker(`require('./writer.cjs')`, { argv: ['eval'], eval: true }), 'exit');
    }),
  );
  expect(ignoredWrites.map(({ path }) => path.split('/').at(-1))).toEqual(['sync', 'fork', 'worker', 'shared', 'eval']);
  expect([project.stderr, project.read('MEMORY.md')]).toEqual(['', MEMORY]);
});
