import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { makeProject } from './project.js';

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
      'dispatchSubagent nextDepth onEvent runSubagent subagentEnv',
  ]);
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

test('its types compile from a CommonJS file under node16', async () => {
  const source = `import { DoctrineViolation, onEvent, runSubagent } from '@subagent-doctrine/runtime-asserts';
    onEvent((event) => event.type === 'memory.changed' && event.path.length);
    runSubagent({ task: 'Count' }, () => 1).then(({ value }) => value?.toFixed(), (error: unknown) => error instanceof DoctrineViolation && error.code);`;
  const project = makeProject({ files: { node_modules, 'main.cts': source } });
  const flags = ['--module', 'node16', '--strict', '--noEmit', '--skipLibCheck'];
  expect(await project.start(process.execPath, [TSC, ...flags, 'main.cts'])).toMatchObject({ status: 0, stdout: '' });
});

test('the compliant example runs and prints its tree', async () => {
  const project = makeProject({ files: { node_modules } });
  const filter = (file) => path.basename(file) !== '_infra';
  fs.cpSync(inRepository('fixtures/compliant'), project.root, { recursive: true, filter });
  const PATH = [inRepository('node_modules/.bin'), process.env.PATH].join(path.delimiter);
  const { scripts } = JSON.parse(project.read('package.json'));
  const { status, stdout, stderr } = await project.start('sh', ['-c', scripts.start], { PATH });
  expect([status, stderr]).toEqual([0, '']);
  expect(fs.readFileSync(inRepository('docs/runtime.md'), 'utf8')).toContain(`\n${stdout}`);
  expect(project.read('MEMORY.md').match(/^- /gm)).toHaveLength(5);
  expect(project.read('MEMORY.md')).not.toContain('Assistants');
});
