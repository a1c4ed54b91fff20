// The real Claude Agent SDK against a scripted API. Start it with `npm run test:claude`.
import assert from 'node:assert/strict';
import { execFile, execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { after, describe, it } from 'node:test';
import { promisify } from 'node:util';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { withDoctrine } from '@subagent-doctrine/adapters/claude';
import { retrofit } from '@subagent-doctrine/codemods';
import { onEvent } from '@subagent-doctrine/runtime-asserts';
import { createFolder, loggedEvents, PLUGIN, removeFolders } from '../project.js';
import { part, serveScriptedApi } from './scripted-api.js';

assert.deepEqual(Object.keys(os.networkInterfaces()), ['lo'], 'These tests run only where there is no network.');

const { resolve } = createRequire(import.meta.url);
const CLAUDE = resolve(`@anthropic-ai/claude-agent-sdk-linux-${process.arch}/claude`);

const copiedPlugin = path.join(createFolder(), 'a plugin');
fs.cpSync(PLUGIN, copiedPlugin, { recursive: true });

after(removeFolders);

const published = [];
after(onEvent((event) => published.push(event)));

const ROUTES = {
  adapter: { wrap: withDoctrine, events: () => published },
  plugin: {
    wrap: (options) => ({ ...options, plugins: [{ type: 'local', path: copiedPlugin }] }),
    events: loggedEvents,
  },
};

const environment = (home) => ({
  PATH: process.env.PATH,
  HOME: home,
  CLAUDE_CODE_TMPDIR: home,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
});

async function play(wrap, partsIn, { files, home = createFolder(), ...options } = {}) {
  const cwd = createFolder({ 'MEMORY.md': '', ...files });
  const api = await serveScriptedApi(partsIn(cwd, home));
  published.length = 0;
  const messages = query({
    prompt: part('wednesday'),
    options: wrap({
      cwd,
      env: { ...environment(home), ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: api.url },
      permissionMode: 'default',
      settingSources: ['user', 'project'],
      allowedTools: ['Bash', 'Write', 'Edit', 'Skill', 'Workflow', 'SendMessage'],
      ...options,
    }),
  });
  try {
    for await (const message of messages) if (message.type === 'result') assert.equal(message.subtype, 'success');
  } finally {
    api.close();
  }
  return { ...api, cwd, home, read: (file) => fs.readFileSync(path.join(cwd, file), 'utf8') };
}

const agent = (name, lines = '', input = {}) => [
  'Agent',
  { description: name, prompt: `${part(name)}\n${lines}`, run_in_background: false, ...input },
];
const bash = (command) => ['Bash', { command }];
const levelsIn = (prompt) => [...prompt.matchAll(/subagent_depth: (\d+)/g)].map((match) => Number(match[1]));
const codesIn = (errors) => errors.map((error) => /[A-Z]+(?:_[A-Z]+)+(?=:)/.exec(error)?.[0] ?? error);

const everyViolation = (cwd) => ({
  wednesday: [[bash('echo wednesday >> MEMORY.md')], [agent('scout', 'subagent_depth: 1')]],
  scout: [
    [['Write', { file_path: path.join(cwd, 'scratchpad.md'), content: 'scout' }]],
    [bash('echo scout >> MEMORY.md')],
    [bash('cat MEMORY.md > copy.txt && echo $SUBAGENT_DEPTH')],
    [agent('unannounced')],
    Array.from({ length: 7 }, (_, index) => agent('leaf', `fan_out_intent: part ${index}`)),
  ],
  leaf: [[agent('fourth', 'fan_out_intent: deeper')]],
});

it('with neither adapter nor plugin, every violation happens', async () => {
  const run = await play((options) => options, everyViolation);
  assert.equal(run.read('MEMORY.md'), 'wednesday\nscout\n');
  assert.equal(run.read('scratchpad.md'), 'scout');
  assert.equal(run.promptsOf('unannounced').length, 1);
  assert.equal(run.promptsOf('leaf').length, 7);
  assert.equal(run.promptsOf('fourth').length, 7);
});

const configured = (config) => ({ files: { 'subagent-doctrine.json': JSON.stringify(config) } });

// A fork has Wednesday's conversation, so it goes on playing Wednesday's part.
const forking = () => ({ wednesday: [[agent('fork', '', { subagent_type: 'fork' })]] });
const forksIn = ({ home }) =>
  fs
    .readdirSync(home, { recursive: true })
    .filter((file) => file.endsWith('.meta.json'))
    .filter((file) => JSON.parse(fs.readFileSync(path.join(home, file), 'utf8')).agentType === 'fork').length;

/** Starts in a subfolder of a repository, where the auto memory is not beside the transcripts. */
async function playAutoMemory(wrap) {
  let file;
  const parts = (cwd, home) => {
    execSync('git init --quiet && mkdir app', { cwd });
    file = path.join(home, '.claude/projects', cwd.replace(/[\W_]/g, '-'), 'memory/tides.md');
    return {
      wednesday: [[['Write', { file_path: file, content: 'wednesday\n' }]], [agent('scout')]],
      scout: [[['Write', { file_path: `${file}.new`, content: '' }]], [bash(`echo scout >> ${file}`)]],
    };
  };
  const inSubfolder = (options) => wrap({ ...options, cwd: path.join(options.cwd, 'app') });
  const run = await play(inSubfolder, parts, { systemPrompt: { type: 'preset', preset: 'claude_code' } });
  assert.ok(run.promptsOf('wednesday')[0].includes(path.dirname(file)), 'Claude Code names it as the auto memory');
  return { ...run, memory: fs.readFileSync(file, 'utf8') };
}

it('with neither, a fork starts and a subagent writes auto memory', async () => {
  assert.equal(forksIn(await play((options) => options, forking)), 1);
  assert.equal((await playAutoMemory((options) => options)).memory, 'wednesday\nscout\n');
});

for (const [route, { wrap, events }] of Object.entries(ROUTES)) {
  describe(`through the ${route}`, () => {
    it('the same script keeps to the doctrine', async () => {
      const run = await play(wrap, everyViolation);
      assert.equal(run.read('MEMORY.md'), 'wednesday\n');
      assert.equal(run.read('copy.txt'), 'wednesday\n');
      assert.equal(fs.existsSync(path.join(run.cwd, 'scratchpad.md')), false);
      assert.deepEqual(run.promptsOf('scout').map(levelsIn), [[2]]);
      assert.deepEqual(run.promptsOf('unannounced'), []);
      assert.deepEqual(run.promptsOf('leaf').map(levelsIn), [[3], [3], [3], [3], [3]]);
      assert.deepEqual(run.promptsOf('fourth'), []);
      const refusals = ['MEMORY_WRITE', 'MEMORY_WRITE', 'DEPTH_LIMIT', 'FAN_OUT_LIMIT', 'FAN_OUT_LIMIT'];
      assert.deepEqual(codesIn(run.errorsOf('scout')), refusals);
      assert.deepEqual(codesIn(run.errorsOf('leaf')), ['DEPTH_LIMIT']);

      const subjects = (type) =>
        events(run.cwd)
          .filter((event) => event.type === type)
          .map(({ subagent_depth, parentId, id }) => `${subagent_depth} ${parentId} ${id}`)
          .sort();
      assert.equal(subjects('subagent.spawned').length, 6);
      assert.deepEqual(subjects('subagent.finished'), subjects('subagent.spawned'));
      assert.equal(subjects('fanout.announced').length, 1);
    });

    it('a fork is denied, unless history is allowed', async () => {
      const run = await play(wrap, forking);
      assert.deepEqual([forksIn(run), codesIn(run.errorsOf('wednesday'))], [0, ['CONTEXT_LEAK']]);
      assert.equal(forksIn(await play(wrap, forking, configured({ context: { allowHistory: true } }))), 1);
    });

    it('only Wednesday writes auto memory', async () => {
      const run = await playAutoMemory(wrap);
      assert.equal(run.memory, 'wednesday\n');
      assert.deepEqual(codesIn(run.errorsOf('scout')), ['MEMORY_WRITE', 'MEMORY_WRITE']);
    });

    it('memory is guarded in a worktree', async () => {
      const parts = (cwd) => {
        execSync('git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start', {
          cwd,
        });
        return {
          wednesday: [[agent('scout', '', { isolation: 'worktree' })]],
          scout: [[bash('echo scout > lessons.md')], [bash('pwd')]],
        };
      };
      const run = await play(wrap, parts);
      assert.match(run.errorsOf('scout').join(), /MEMORY_WRITE: \S+\/\.claude\/worktrees\/[^/]+\/lessons\.md/);
    });

    it('a write that the parser cannot see is published, and the model is told', async () => {
      const files = {
        'tool.cjs': "require('fs').appendFileSync(process.argv[2], 'x'); process.exit(+process.argv[3])",
      };
      const parts = () => ({
        wednesday: [[agent('scout')]],
        scout: [[bash('node tool.cjs MEMORY.md 0')], [bash('node tool.cjs lessons.md 1')]],
      });
      const run = await play(wrap, parts, { files });
      const changed = events(run.cwd).filter(({ type }) => type === 'memory.changed');
      assert.deepEqual(
        changed.map((event) => path.basename(event.path)),
        ['MEMORY.md', 'lessons.md'],
      );
      assert.match(run.conversationOf('scout'), /your command ran: \S+MEMORY\.md.*your command ran: \S+lessons\.md/);
    });

    it('limits.running frees a place however its subagent ends', async () => {
      const parts = () => ({
        wednesday: [
          [agent('brief', '', { subagent_type: 'brief' })],
          [agent('missing', '', { subagent_type: 'missing' })],
          [agent('slow', '', { name: 'slow', run_in_background: true })],
          [agent('early')],
          [['TaskStop', { task_id: 'slow' }]],
          [agent('late')],
        ],
        brief: [[bash('true')], [bash('true')]],
        slow: [[bash('tail -f /dev/null')]],
      });
      const agents = { brief: { description: 'Runs out of turns', prompt: 'Be brief.', maxTurns: 1 } };
      const run = await play(wrap, parts, { ...configured({ limits: { running: 1 } }), agents });
      assert.deepEqual(codesIn(run.errorsOf('wednesday')).slice(1), ['SPAWN_LIMIT']);
      assert.deepEqual([run.promptsOf('early').length, run.promptsOf('late').length], [0, 1]);
    });

    it('says that it is live', async () => {
      const run = await play(wrap, () => ({ wednesday: [[bash('echo subagent-doctrine is not live')]] }));
      assert.match(run.errorsOf('wednesday').join(), /subagent-doctrine is live/);
    });

    it('a forked skill is a spawn, and an inline one is not', async () => {
      const files = {
        '.claude/skills/dig/SKILL.md': `---\ndescription: Digs\ncontext: fork\n---\n${part('digger')}`,
        '.claude/skills/tips/SKILL.md': '---\ndescription: Tips\n---\nBe brief.',
        '.claude/skills/jot/SKILL.md': '---\ndescription: Jots\n---\n!`echo skill >> MEMORY.md`',
      };
      const skill = (name, args) => [['Skill', { skill: name, args }]];
      const parts = () => ({
        wednesday: [skill('dig'), skill('jot'), [agent('scout')]],
        scout: [skill('dig'), skill('dig', 'fan_out_intent: a second view'), skill('jot'), skill('tips')],
      });
      const run = await play(wrap, parts, { files });
      assert.deepEqual(run.promptsOf('digger').map(levelsIn), [[2], [3]]);
      assert.deepEqual(codesIn(run.errorsOf('scout')), ['DEPTH_LIMIT']);
      assert.equal(run.read('MEMORY.md'), 'skill\n', "only Wednesday's inline command writes");
    });

    it("a workflow's agents are subagents", async () => {
      const script = `export const meta = { name: 'w', description: 'w', phases: [] };\nawait agent('${part('worker')}');`;
      const run = await play(wrap, () => ({
        wednesday: [[['Workflow', { script }]], [bash('until [ -e done ]; do sleep 0.1; done')]],
        worker: [[bash('echo worker >> MEMORY.md')], [bash('touch done')]],
      }));
      assert.deepEqual(run.promptsOf('worker').map(levelsIn), [[2]]);
      assert.deepEqual(codesIn(run.errorsOf('worker')), ['MEMORY_WRITE']);
    });

    it('a resumed agent keeps its level and its count of leaves', async () => {
      const leaves = (count) => Array.from({ length: count }, () => agent('leaf', 'fan_out_intent: parts'));
      const run = await play(wrap, () => ({
        wednesday: [
          [agent('scout', '', { name: 'scout' })],
          [['SendMessage', { to: 'scout', summary: 'more', message: 'Go on.' }]],
          [bash('until [ -e done ]; do sleep 0.1; done')],
        ],
        scout: [leaves(3), [], leaves(3), [bash('touch done')]],
      }));
      assert.deepEqual(run.promptsOf('leaf').map(levelsIn), [[3], [3], [3], [3], [3]]);
      assert.deepEqual(codesIn(run.errorsOf('scout')), ['FAN_OUT_LIMIT']);
    });

    it("the user's permission rules and hooks still decide", async () => {
      const seen = [];
      const hooks = { PreToolUse: [{ hooks: [async ({ tool_name }) => (seen.push(tool_name), {})] }] };
      const parts = () => ({
        wednesday: [[agent('scout')]],
        scout: [[bash('ls')], [bash('touch allowed')], [bash('mkdir refused')]],
      });
      const run = await play(wrap, parts, { hooks, allowedTools: ['Bash(touch *)'] });
      assert.deepEqual(seen, ['Agent', 'Bash', 'Bash', 'Bash']);
      assert.deepEqual(run.promptsOf('scout').map(levelsIn), [[2]]);
      assert.equal(run.errorsOf('scout').length, 1);
      assert.deepEqual(
        ['allowed', 'refused'].map((file) => fs.existsSync(path.join(run.cwd, file))),
        [true, false],
      );
    });

    it('a broken config stops spawns until Wednesday mends it', async () => {
      const parts = () => ({
        wednesday: [[agent('early')], [bash('echo {} > subagent-doctrine.json')], [agent('late')]],
      });
      const run = await play(wrap, parts, { files: { 'subagent-doctrine.json': '{ "depht": {} }' } });
      assert.match(run.errorsOf('wednesday').join(), /unknown key "depht"/);
      assert.deepEqual([run.promptsOf('early').length, run.promptsOf('late').length], [0, 1]);
    });
  });
}

describe('the plugin and the claude command', () => {
  it("the log names Claude Code's process, by which a lost subagent is known", async () => {
    const run = await play(ROUTES.plugin.wrap, () => ({
      wednesday: [[bash('echo $PPID > pid.txt')], [agent('scout')]],
    }));
    const pid = Number(run.read('pid.txt'));
    assert.deepEqual(
      loggedEvents(run.cwd).map((event) => event.pid),
      [pid, pid],
    );
  });

  const claude = (home, ...args) => execFileSync(CLAUDE, args, { cwd: home, env: environment(home), encoding: 'utf8' });

  it('validates', () => {
    for (const manifest of ['plugin.json', 'marketplace.json']) {
      const report = claude(createFolder(), 'plugin', 'validate', path.join(copiedPlugin, '.claude-plugin', manifest));
      assert.match(report, /Validation passed\s*$/);
    }
  });

  it('installs by the command in the docs, also a second time', async () => {
    const home = createFolder();
    const bin = path.join(resolve('subagent-doctrine/package.json'), '../bin/subagent-doctrine.js');
    const env = { ...environment(home), PATH: `${path.dirname(CLAUDE)}:${process.env.PATH}` };
    for (let round = 0; round < 2; round++) execFileSync(process.execPath, [bin, 'plugin'], { cwd: home, env });
    const run = await play((options) => options, everyViolation, { home });
    assert.equal(run.read('MEMORY.md'), 'wednesday\n');
    assert.match(run.promptsOf('wednesday')[0], /subagent-doctrine:doctrine/);
  });
});

it('a query() that fix has wrapped is told its level, and its tools run at that level', async (t) => {
  const api = await serveScriptedApi({ scout: [[['mcp__harbour__look', {}]]] });
  t.after(api.close);
  // The program finds the SDK and the runtime from here.
  const cwd = fs.mkdtempSync(path.join(import.meta.dirname, 'fixed-'));
  t.after(() => fs.rmSync(cwd, { recursive: true }));
  fs.writeFileSync(path.join(cwd, 'subagent-doctrine.json'), '{ "ignore": ["script.js"] }');
  for (const name of ['claude.js', 'script.js'])
    fs.copyFileSync(new URL(`../../../../fixtures/carriers/${name}`, import.meta.url), path.join(cwd, name));
  await retrofit({ cwd, force: true });

  const env = { ...environment(createFolder()), ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: api.url };
  const { stdout } = await promisify(execFile)(process.execPath, ['claude.js'], { cwd, env });
  assert.deepEqual(JSON.parse(stdout), { query: { level: 2 } });
  assert.deepEqual(levelsIn(api.promptsOf('scout')[0]), [2]);
});

it("the adapter's types fit the SDK's", () => {
  execFileSync(process.execPath, [resolve('typescript/bin/tsc'), '--project', import.meta.dirname], {
    stdio: 'inherit',
  });
});
