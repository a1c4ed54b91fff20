import fs from 'node:fs';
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
