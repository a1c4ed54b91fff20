import fs from 'node:fs';
import { MAX_FILE_BYTES } from '@subagent-doctrine/analyzer';
import { readPolicy } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';
import { BARE_SPAWN } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';

const CONFIG = 'subagent-doctrine.json';

/** A project that uses none of the doctrine's names. */
const FOREIGN = {
  'src/[pool]/agents.ts': `import { queue } from '@acme/queue';
    export function launchChildAgent(options) { return queue.add(options); }
    export function runReviewAgent(options) { return launchChildAgent({ ...options, role: 'review' }); }
    export function startIdleAgent() {}
    export function assertAgentDepth() {}`,
  'src/orchestrator.ts': `import { execFile } from 'node:child_process';
    import { appendFileSync } from 'node:fs';
    import { runReviewAgent } from './[pool]/agents.js';
    const level = Number(process.env.FLEET_AGENT_DEPTH ?? 0);
    runReviewAgent({ task: 'Review', agentDepth: level + 1 });
    runReviewAgent({ task: 'Audit' });
    execFile('python3', ['tools/run_agent.py'], { env: { FLEET_AGENT_DEPTH: '1' } });
    appendFileSync('state/team-memory.json', '{}');`,
  'src/notes.ts': `import { readFileSync, writeFileSync } from 'node:fs';
    writeFileSync('state/MEMORY.md', readFileSync('AGENTS.md'));`,
  'state/MEMORY.md': '',
  'dist/main.js': BARE_SPAWN,
};

test('proposes a config under which check finds what matters', async () => {
  const { cli, at, read } = tempProject(FOREIGN);
  const { status, stdout } = await cli(['init']);
  expect([status, stdout]).toEqual([0, read(CONFIG)]);

  const { config } = readPolicy(at(CONFIG));
  expect(config).toMatchObject({
    orchestrator: ['src/orchestrator.ts'],
    depth: { key: 'agentDepth', env: 'FLEET_AGENT_DEPTH', orchestrator: 0 },
    memory: { root: 'state' },
    spawners: [{ call: String.raw`src/\[pool\]/agents.ts#launchChildAgent` }, { command: 'run_agent.py' }],
    guards: [],
    ignore: ['dist'],
  });
  expect(config.memory.canonical).toEqual(expect.arrayContaining(['MEMORY.md', 'team-memory.json']));
  expect(config.memory.canonical).not.toContain('AGENTS.md');
  expect(stdout).toMatch(/\/\/ "src\/notes\.ts", \/\/ writes memory/);
  expect(stdout).toMatch(/\/\/ ".*#assertAgentDepth"/);

  const { findings } = JSON.parse((await cli(['check', '--format', 'json'])).stdout);
  expect(findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`)).toEqual([
    'src/notes.ts:2 no-canonical-memory-write',
    'src/orchestrator.ts:6 require-subagent-depth',
  ]);
});

/** Runs init and then check, as a new user would. */
async function adopt(files) {
  const { cli, at } = tempProject(files);
  const { stdout } = await cli(['init']);
  const { findings } = JSON.parse((await cli(['check', '--format', 'json'])).stdout);
  const found = findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`);
  return { stdout, config: readPolicy(at(CONFIG)).config, found };
}

const LOOP = `import { ask } from '@acme/model';
import { tools } from './tools.ts';
export async function runAgent(prompt) {
  while (true) {
    const { toolCalls } = await ask(prompt);
    for (const call of toolCalls) await tools.find(({ name }) => name === call.name).execute(call.input);
  }
}`;

test('proposes the spawner and the loop, and not the runner that the program calls too', async () => {
  const { config, found } = await adopt({
    'main.ts': "import { runAgent } from './loop.ts';\nawait runAgent(process.argv[2]);",
    'loop.ts': LOOP,
    'tools.ts': `import { runAgent } from './loop.ts';
      function askHelper(task) { return runAgent(task); }
      export const tools = [{ name: 'delegate', parameters: {}, execute: ({ task }) => askHelper(task) }];`,
  });
  expect(config).toMatchObject({ spawners: [{ call: 'tools.ts#askHelper' }], subagents: ['loop.ts#runAgent'] });
  expect(found).toEqual(['loop.ts:6 no-nested-spawn', 'tools.ts:3 require-subagent-depth']);
});

test('switches on no spawner where there is only a top-level agent', async () => {
  const { stdout, config, found } = await adopt({
    'main.ts': "import { runAgent } from './loop.ts';\nawait runAgent(process.argv[2]);",
    'loop.ts': LOOP,
    'tools.ts': 'export const tools = [];',
  });
  expect([config.spawners, config.subagents, found]).toEqual([[], [], []]);
  expect(stdout).toMatch(/\/\/ .*#runAgent.*may run the top-level agent/);
});

test('proposes the agent classes and a memory store, so that a child which writes is found', async () => {
  const { config, found } = await adopt({
    'store.ts': `export class MemoryStore {
      constructor(private db) {}
      save(text) { this.insertRow(text); }
      search(text) { return this.db.query(text); }
      private insertRow(text) { this.db.run(text); }
    }
    export const memory = new MemoryStore(open());`,
    'team.ts': `import { BaseAgent } from '@acme/agents';
      import { memory } from './store.ts';
      export class ResearchAgent extends BaseAgent { run(task) { memory.save(task); } }
      export class ReviewAgent extends BaseAgent { run(task) { return memory.search(task); } }
      export class LeadAgent extends BaseAgent { run() {} }`,
    'app.ts': `import { memory } from './store.ts';
      memory.save(await spawnSubagent({ task: 'Research', subagent_depth: 2 }));`,
  });
  expect(config).toMatchObject({
    orchestrator: ['app.ts'],
    subagents: ['team.ts#ResearchAgent.run', 'team.ts#ReviewAgent.run'],
    memory: { writers: ['store.ts#MemoryStore.save'] },
  });
  expect(found).toEqual(['team.ts:3 no-canonical-memory-write']);
});

const withChildren = (options) => `import { generateText, tool } from 'ai';
  const grep = tool({ inputSchema, execute: () => [] });
  function runChildAgent(task) { return generateText({ model, tools: { grep }, ${options} }); }
  export const delegate = tool({ inputSchema, execute: ({ task }) => runChildAgent(task) });`;

test('turns the depth rules off where a tool list bounds the children, and names no spawner that is found', async () => {
  const { config, found } = await adopt({ 'agent.ts': withChildren('prompt: task') });
  expect(config.rules).toMatchObject({ 'require-subagent-depth': 'off', 'valid-subagent-depth': 'off' });
  expect([config.spawners, found]).toEqual([[], []]);
});

test('where tools spawn, only suggests a function that no tool leads to', async () => {
  const { stdout, config } = await adopt({
    'agent.ts': withChildren('prompt: task'),
    'slash.ts': "function runSlashSubagent(task) { bus.send(task); }\nrunSlashSubagent('Review');",
  });
  expect([config.spawners, stdout]).toEqual([
    [],
    expect.stringContaining('// { "call": "slash.ts#runSlashSubagent" }'),
  ]);
});

test.each([
  ['a spawn carries a level', { 'agent.ts': withChildren("prompt: task, system: 'subagent_depth: 2'") }],
  ['the project follows the doctrine', { 'wednesday.ts': withChildren('prompt: task') }],
])('keeps the depth rules where %s', async (_, files) => {
  expect((await adopt(files)).stdout).not.toContain('require-subagent-depth');
});

test.each([
  ['.agent/memory/today.md', 'src/memory/index.ts', ['/.agent/memory']],
  ['memory/today.md', 'src/memory/index.ts', ['/memory']],
  ['memory/today.md', 'memory/index.ts', ['/memory/**/*.md']],
  ['src/memory/schema.ts', 'src/memory/index.ts', []],
])('for a write to %s, makes no pattern cover %s', async (target, source, patterns) => {
  const { config } = await adopt({ [source]: `import fs from 'node:fs';\nfs.writeFileSync('${target}', '');` });
  expect(config.memory.canonical.filter((pattern) => pattern.includes('memory'))).toEqual(patterns);
});

test('leaves out a file that is minified or too large to analyse', async () => {
  const { config } = await adopt({
    'long.js': 'work();\n'.repeat(10_000),
    'min.js': 'work();'.repeat(10_000),
    'vendor.js': '\n'.repeat(MAX_FILE_BYTES + 1),
  });
  expect(config.ignore).toEqual(['min.js', 'vendor.js']);
});

test("keeps the defaults for a project in the doctrine's own terms", async () => {
  const write = "import fs from 'node:fs';\nfs.writeFileSync('MEMORY.md', '');";
  const { cli, at, write: add } = tempProject({ 'wednesday.js': BARE_SPAWN, 'rogue.js': write });
  await cli(['init']);
  add({ 'empty.json': {} });
  expect(readPolicy(at(CONFIG)).config).toEqual(readPolicy(at('empty.json')).config);
});

test('proposes no spawner that is known without a config', async () => {
  const { cli } = tempProject({
    'a.js': `import { runSubagent } from '@subagent-doctrine/runtime-asserts';
      import { runSubagent as run } from 'eslint-plugin-subagent-doctrine/runtime-asserts';
      import { launchAgent, spawnAgent } from '@acme/agents';
      function spawnSubagent(options) {}
      for (const task of ['a']) runSubagent({ task }), run({ task }), spawnAgent({ task }), spawnSubagent({ task });
      launchAgent({ task: 'b' });`,
  });
  const { stdout } = await cli(['init', '--dry-run']);
  expect(stdout.match(/"call": "[^"]*"/g)).toEqual(['"call": "@acme/agents#launchAgent"']);
});

test.each([
  'node_modules/@subagent-doctrine/policy/schema.json',
  'node_modules/eslint-plugin-subagent-doctrine/packages/policy/schema.json',
])('names the schema at %s, also from a workspace', async (schema) => {
  const { cli } = tempProject({ 'packages/app/a.js': BARE_SPAWN, [schema]: {} });
  const proposal = async (cwd) => (await cli(['init', '--dry-run'], { cwd })).stdout;
  expect(await proposal('.')).toContain(`"$schema": "./${schema}"`);
  expect(await proposal('packages/app')).toContain(`"$schema": "../../${schema}"`);
});

test('overwrites nothing, not even a broken config', async () => {
  const { cli, read } = tempProject({ ...FOREIGN, [CONFIG]: '{ mine' });
  const { stdout, stderr } = await cli(['init']);
  expect(stdout).toContain('launchChildAgent');
  expect(stderr).toContain('Nothing was saved');
  expect(read(CONFIG)).toBe('{ mine');
});

test.each([
  [FOREIGN, ['init', '--dry-run'], 0],
  [{ 'README.md': '' }, ['init'], 2],
])('saves nothing on a dry run, or where there is no code (%#)', async (files, args, status) => {
  const { cli, at } = tempProject(files);
  expect((await cli(args)).status).toBe(status);
  expect(fs.existsSync(at(CONFIG))).toBe(false);
});
