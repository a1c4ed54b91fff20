import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { makeProject, MEMORY } from './project.js';

const inRepository = (name) => fileURLToPath(new URL(`../../../${name}`, import.meta.url));
const TSC = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const node_modules = { symlink: inRepository('node_modules') };

async function runScript(source, prepare) {
  const project = makeProject({ files: { node_modules, 'main.cjs': source } });
  prepare?.(project);
  const { stdout, stderr } = await project.start(process.execPath, ['main.cjs']);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('importing it patches nothing, and gives only the public names', async () => {
  const seen = await runScript(`const { writeFileSync } = require('node:fs');
    import('@subagent-doctrine/runtime-asserts').then((runtime) => console.log(JSON.stringify([
      require('node:fs').writeFileSync === writeFileSync,
      Object.keys(runtime.default).filter((name) => name in runtime).sort().join(' '),
    ])));`);
  expect(seen).toEqual([
    true,
    'DoctrineViolation announceFanOut assertCanSpawn assertCanWrite canSpawn commitMemory contractPrompt currentDepth ' +
      'dispatchSubagent nextDepth onEvent runSubagent subagentEnv updateMemory withNextDepth',
  ]);
});

test('each part loads at its first use', async () => {
  const seen = await runScript(`const runtime = require('@subagent-doctrine/runtime-asserts');
    const parts = () => Object.keys(require.cache).flatMap((file) => /bundle.(\\w+)/.exec(file)?.[1] ?? []).join(' ');
    (async () => console.log(JSON.stringify([
      runtime.currentDepth() && parts(),
      await runtime.runSubagent({ task: 'Look' }, () => 1).then(parts),
      await runtime.dispatchSubagent({ task: 'Look' }, { command: 'true' }).then(parts),
    ])))();`);
  expect(seen).toEqual(['runtime', 'runtime memory', 'runtime memory process']);
});

test.each(['cjs', 'esm'])('in an app that is bundled as %s, a child is guarded or refused', async (format) => {
  const contents = `import { dispatchSubagent } from '@subagent-doctrine/runtime-asserts';
    dispatchSubagent({ task: 'Write' }, { command: 'python3', args: ['-c', "open('MEMORY.md', 'w')"] }).then(
      ({ ignoredWrites }) => console.log(ignoredWrites.length),
      (error) => console.log(error.code, error.message),
    );`;
  const project = makeProject();
  const outfile = `${project.root}/out/app.${format === 'cjs' ? 'cjs' : 'mjs'}`;
  await build({ stdin: { contents, resolveDir: inRepository('.') }, bundle: true, platform: 'node', format, outfile });
  const run = async () => Object.values(await project.start(process.execPath, [outfile])).join(' ');
  expect(await run()).toMatch(/^0 GUARD_UNAVAILABLE .* as external/);
  fs.symlinkSync(node_modules.symlink, `${project.root}/node_modules`);
  expect([await run(), project.read('MEMORY.md')]).toEqual(['0 1\n ', MEMORY]);
});

test('two copies, and the internal entry, share one instance', async () => {
  const source = `const [first, second] = [require('@subagent-doctrine/runtime-asserts'), require('./copy')];
    const types = [];
    second.onEvent(({ type }) => types.push(type));
    require('@subagent-doctrine/runtime-asserts/internal').emit({ id: 'a', parentId: null, depth: 2 }, { type: 'subagent.spawned' });
    first.runSubagent({ task: 'Look' }, second.currentDepth).then(({ value }) => console.log(JSON.stringify([value, types.length])));`;
  const copy = ({ root }) =>
    fs.cpSync(inRepository('packages/runtime-asserts/dist'), `${root}/copy`, { recursive: true });
  expect(await runScript(source, copy)).toEqual([2, 3]);
});

test('its types compile from a CommonJS file under node16, and a result narrows', async () => {
  const source = `import { DoctrineViolation, onEvent, runSubagent, type SubagentResult } from '@subagent-doctrine/runtime-asserts';
    onEvent((event) => event.type === 'memory.changed' && event.path.length);
    runSubagent({ task: 'Count' }, () => 1).then(({ value }) => value?.toFixed(), (error: unknown) => error instanceof DoctrineViolation && error.code);
    runSubagent({ task: 'Count' }, async () => 1).then((result) => {
      const loose: SubagentResult<number> = result;
      return result.status === 'ok' ? [result.value.toFixed(), result.error?.code] : [result.error.message, result.value, loose];
    });
    interface Timed extends SubagentResult<number> { ms: number }
    export const made: Timed = { id: '', subagent_depth: 2, status: 'ok', artifacts: [], ignoredWrites: [], ms: 1 };`;
  const project = makeProject({ files: { node_modules, 'main.cts': source } });
  const flags = ['--module', 'node16', '--strict', '--noEmit', '--skipLibCheck'];
  expect(await project.start(process.execPath, [TSC, ...flags, 'main.cts'])).toMatchObject({ status: 0, stdout: '' });
});

test('the compliant example runs and prints its tree and a review', async () => {
  const project = makeProject({ files: { node_modules } });
  fs.rmSync(path.join(project.root, 'MEMORY.md'));
  const filter = (file) => !['_infra', 'MEMORY.md'].includes(path.basename(file));
  fs.cpSync(inRepository('fixtures/compliant'), project.root, { recursive: true, filter });
  const PATH = [inRepository('node_modules/.bin'), process.env.PATH].join(path.delimiter);
  const { scripts } = JSON.parse(project.read('package.json'));
  const { status, stdout, stderr } = await project.start('sh', ['-c', scripts.start], { PATH });
  expect([status, stderr]).toEqual([0, '']);
  const steady = (text) => text.replace(/\b[\da-f-]{10,}(?:T[\d:.]+Z)?|[\d.]+ m?s$/gm, '…');
  expect(steady(fs.readFileSync(inRepository('docs/runtime.md'), 'utf8'))).toContain(`\n${steady(stdout)}`);
  expect(project.read('MEMORY.md').match(/^- /gm)).toHaveLength(5);
  expect(project.read('MEMORY.md')).not.toContain('Assistants');
});
