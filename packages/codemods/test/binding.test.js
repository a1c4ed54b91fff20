// What `fix` writes is run under the preload.
import fs from 'node:fs';
import { retrofit } from '@subagent-doctrine/codemods';
import { describe, expect, test } from 'vitest';
import { findings, installedProject, node } from './helpers.js';

const RUNTIME = '@subagent-doctrine/runtime-asserts';
const COUNTER = `let spawns = 0;
require('${RUNTIME}').onEvent(({ type }) => (spawns += type === 'subagent.spawned'));
process.on('exit', () => console.log(spawns + ' spawned'));`;

/** A package that runs the first tool that it is given, and keeps nothing else. */
const HOST = 'export const start = async ({ tools: [tool] }) => (await null, tool?.execute());';
const HEAD = `import fs from 'node:fs';
import { start } from './host.js';
const note = { name: 'note', execute: () => fs.appendFileSync('MEMORY.md', 'child') };
`;

async function fixAndRun(main, spawners = ['start'], more = {}) {
  const project = installedProject({
    'subagent-doctrine.json': { spawners: spawners.map((call) => ({ call })), ignore: ['host.js', 'counter.cjs'] },
    'MEMORY.md': '',
    'counter.cjs': COUNTER,
    'host.js': HOST,
    'wednesday.js': HEAD + main,
    ...more,
  });
  const result = await retrofit({ cwd: project.root });
  expect((await retrofit({ cwd: project.root })).changes).toEqual([]);
  const preloads = ['--require', `${RUNTIME}/register`, '--require', './counter.cjs'];
  const { stdout, stderr } = await node(project, [...preloads, 'wednesday.js']);
  expect(stderr).toBe('');
  const printed = stdout.trim().split('\n');
  return { ...project, result, printed, code: project.read('wednesday.js'), memory: project.read('MEMORY.md') };
}

describe('a child of this process', () => {
  test('cannot spawn, and check still says where it tries', async () => {
    const run =
      await fixAndRun(`const delegate = { name: 'delegate', execute: async () => start({ tools: [delegate] }) };
await delegate.execute().catch(({ code }) => console.log(code));`);
    expect(run.code).toContain('withNextDepth((subagent_depth) => start({ tools: [delegate], subagent_depth }))');
    expect(run.printed).toEqual(['DEPTH_LIMIT', '1 spawned']);
    expect(findings(run)).toEqual(['wednesday.js no-nested-spawn']);
    expect(run.result).toMatchObject({ bound: [{}], unbound: [] });
  });

  const nextDepth = `import { currentDepth, nextDepth } from '${RUNTIME}';\n`;
  const wrapper = 'const launch = (options) => start({ model: 1, ...options });\n';

  test.each([
    ['no depth', 'await start({ tools: [note] });'],
    ['a wrong depth', 'await start({ tools: [note], subagent_depth: 1 });'],
    ['a depth of its own', 'const subagent_depth = 2;\nawait start({ tools: [note], subagent_depth });'],
    ['a claim', `${nextDepth}await start({ tools: [note], subagent_depth: nextDepth() });`],
    [
      'a claim in a variable',
      `${nextDepth}const depth = nextDepth();\nawait start({ tools: [note], subagent_depth: depth });`,
    ],
    ['a computed depth', `${nextDepth}await start({ tools: [note], subagent_depth: currentDepth() + 1 });`],
    ['options out of view', "await start({ ...JSON.parse('{}'), tools: [note] });"],
    ['an await in its arguments', "await start({ task: await 'Look', tools: [note] });"],
    ['an optional call', 'await start?.({ tools: [note] });'],
    ['a wrapper', `${wrapper}await launch({ tools: [note] });`],
    ['a wrapper with a claim', `${nextDepth}${wrapper}await launch({ tools: [note], subagent_depth: nextDepth() });`],
    ['a wrapper with a wrong depth', `${wrapper}await launch({ tools: [note], subagent_depth: 0 });`],
  ])('cannot write memory, given %s', async (_, main) => {
    const { printed, memory, result } = await fixAndRun(main);
    expect({ printed, memory }).toEqual({ printed: ['1 spawned'], memory: '' });
    expect(result).toMatchObject({ left: [], bound: [{}], unbound: [] });
  });

  test("leaves results, errors, `this` and the parent's writes as they were", async () => {
    const { printed, memory } = await fixAndRun(
      `class Crew {
  name = 'crew';
  run({ tools: [tool] }) { return tool.execute(this.name); }
  ask(execute) { return this.run({ tools: [{ name: 'ask', execute }], task: arguments.length }); }
}
console.log(new Crew().ask((name) => name));
try { new Crew().ask(() => JSON.parse('{')); } catch ({ name }) { console.log(name); }
fs.appendFileSync('MEMORY.md', 'parent');`,
      ['Crew.run'],
    );
    expect({ printed, memory }).toEqual({ printed: ['crew', 'SyntaxError', '2 spawned'], memory: 'parent' });
  });

  test('is held where its spawner drops the key', async () => {
    const main = 'const run = ({ tools }) => tools[0].execute();\nrun({ tools: [note], subagent_depth: 2 });';
    expect(await fixAndRun(main, ['run'])).toMatchObject({ memory: '', result: { left: [] } });
  });

  test.each(['tools', '...rest'])('is held at its run where it is made first, from { %s }', async (taken) => {
    const main = `const createHelper = ({ ${taken} }) => (fs.existsSync('.'), { run: () => start({ ${taken} }) });
const helper = createHelper({ tools: [note] });
await helper.run();`;
    const { code, printed, memory, result } = await fixAndRun(main, ['createHelper']);
    expect(code).toContain('await withNextDepth(() => helper.run());');
    expect({ printed, memory, result }).toMatchObject({
      printed: ['1 spawned'],
      memory: '',
      result: { left: [], unbound: [] },
    });
  });

  test('is held where the spawner runs the same loop again', async () => {
    const main = `const loop = async (task) => { await null; return again({ task }); };
const again = ({ task }) => loop(task);
await loop('Go').catch(({ code }) => console.log(code));`;
    expect((await fixAndRun(main, ['again'])).printed).toEqual(['DEPTH_LIMIT', '1 spawned']);
  });

  const record = "fs.appendFileSync('MEMORY.md', 'parent')";

  test.each([
    ['the spawner', `const run = (options) => (${record}, start(options));\nawait run({ tools: [note] });`, 'run'],
    ['an argument', `const next = () => ${record};\nawait start({ task: next(), tools: [note] });`, 'start'],
  ])("is left, with the reason, where %s does the parent's bookkeeping", async (_, main, spawner) => {
    const { result, memory } = await fixAndRun(main, [spawner]);
    const reason = { message: expect.stringContaining("the parent's own fs.appendFileSync()") };
    expect(result).toMatchObject({ changes: [], left: [reason], bound: [], unbound: [reason] });
    expect(memory).toBe('parentchild');
  });

  test.each([
    ['an await whose call is not awaited', "start({ task: await 'Look', tools: [note] }).then(String);"],
    [
      'an await whose call is returned from a try',
      "async function ask() { try { return start({ task: await 'Look', tools: [note] }); } finally { ask.done = true; } }",
    ],
    ['a longer optional chain', 'start?.({ tools: [note] }).then(String);'],
  ])('is left for %s', async (_, main) => {
    expect((await fixAndRun(main)).result).toMatchObject({ changes: [], left: [{}] });
  });

  test.each([
    ['queued', 'const enqueue = (job) => jobs.push(job);', 'for (const job of jobs) job.tools[0].execute();'],
    [
      'kept',
      'class Mate { constructor(job) { this.job = job; } }\nfunction enqueue(job) { const mate = new Mate(job); jobs.push(mate); }',
      'for (const { job } of jobs) start(job);',
    ],
  ])('is not said to be bound where it is only %s', async (_, spawner, later) => {
    const { result } = await fixAndRun(`const jobs = [];\n${spawner}\nenqueue({ tools: [note] });\n${later}`, [
      'enqueue',
    ]);
    expect(result).toMatchObject({ bound: [], unbound: [{ message: expect.stringContaining('runs later') }] });
  });

  test('is not touched under a disable comment', async () => {
    const comment = '// eslint-disable-next-line subagent-doctrine/require-subagent-depth\n';
    const { result } = await fixAndRun(`${comment}await start({ tools: [note], subagent_depth: 2 });`);
    expect(result.changes).toEqual([]);
  });
});

describe('one spawn makes one claim', () => {
  const send = 'const send = (options) => process.send?.(options);\n';

  test.each([
    [
      'a spawner that leads to another',
      `${send}const pass = ({ task }) => send({ task });\nconst run = (options) => (process.send?.(options), pass(options));\nrun({ task: 'Look' });`,
      ['run', 'send'],
    ],
    [
      'a spawner that leads to a child of this process',
      "const pass = () => start({ tools: [note] });\nconst run = (options) => (process.send?.(options), pass());\nawait run({ task: 'Look' });",
      ['run', 'start'],
    ],
    [
      'a spawner that leads to a process',
      `import { spawnSync } from 'node:child_process';
const pass = (options) => spawnSync('./hermes_dispatch.py', [], { input: String(options.task) });
const run = (options) => (process.send?.(options), pass(options));\nrun({ task: 'Look' });`,
      ['run'],
    ],
    [
      'a wrapper for text and for options',
      `${send}const pass = (task) => send(task);\npass('Look');\nif (!fs) pass({ task: 'Look' });`,
      ['send'],
    ],
  ])('through %s', async (_, main, spawners) => {
    const { printed, result } = await fixAndRun(main, spawners);
    expect({ printed, left: result.left }).toEqual({ printed: ['1 spawned'], left: [] });
  });
});

test('an agent CLI is told its level in its prompt and in its environment', async () => {
  const calls = {
    "execFileSync('claude', ['-p', task, '--verbose'], options)": '-p|subagent_depth: 2\nLook|--verbose',
    "execFileSync('claude', ['-p', '--model', 'small', task], options)": '-p|--model|small|subagent_depth: 2\nLook',
    "execFileSync('claude', ['-p', '/review'], options)": '--append-system-prompt|subagent_depth: 2|-p|/review',
    "execFileSync('claude', ['-p', '--model', task], options)":
      '--append-system-prompt|subagent_depth: 2|-p|--model|Look',
    "execFileSync('codex', ['exec', 'Look around'], options)": 'exec|subagent_depth: 2\nLook around',
    "execFileSync('codex', ['exec', '--model', task, '-'], options)": 'exec|--model|Look|-',
    'execSync(`claude -p "${task}"`, options)': '-p|subagent_depth: 2 Look',
    'execSync("claude -p \'Look `around`\'", options)': '-p|subagent_depth: 2 Look `around`',
  };
  const project = installedProject({
    'bin/claude': '#!/bin/sh\nIFS="|"; printf %s "$SUBAGENT_DEPTH|$*"',
    'main.js': `import { execFileSync, execSync } from 'node:child_process';
const task = 'Look', options = { encoding: 'utf8' };
console.log(JSON.stringify([${Object.keys(calls).join(',\n')}]));`,
  });
  fs.chmodSync(project.at('bin/claude'), 0o755);
  fs.symlinkSync('claude', project.at('bin/codex'));
  expect((await retrofit({ cwd: project.root })).left).toEqual([]);
  const { stdout } = await node(project, ['main.js'], { PATH: project.at('bin') });
  expect(JSON.parse(stdout)).toEqual(Object.values(calls).map((words) => `2|${words}`));
});
