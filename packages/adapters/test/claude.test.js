import fs from 'node:fs';
import path from 'node:path';
import { withDoctrine } from '@subagent-doctrine/adapters/claude';
import { afterAll, describe, expect, it } from 'vitest';
import { createFolder, PLUGIN, removeFolders } from './project.js';
import { ANNOUNCED, config, openSession, pluginHooks, ROUTES, WEDNESDAY } from './session.js';

afterAll(removeFolders);

describe.each(Object.keys(ROUTES))('through the %s', (route) => {
  const open = (files, env) => openSession(route, files, env);

  it("gives a child its level and no other, and keeps the call's other fields", async () => {
    const prompt = 'subagent_depth: 1\nRead it (subagentDepth=0), with {"subagent_depth": 7}.';
    const { input } = await open().call(WEDNESDAY, 'Task', { prompt, model: 'haiku' });
    expect(input).toEqual({
      prompt: 'subagent_depth: 2\nRead it (subagentDepth=2), with {"subagent_depth": 2}.',
      model: 'haiku',
    });
  });

  it('passes a very long prompt whole', async () => {
    const prompt = 'é'.repeat(600_000);
    const { input } = await open().call(WEDNESDAY, 'Agent', { prompt });
    expect(input.prompt).toBe(`subagent_depth: 2\n${prompt}`);
  });

  it.each(['Go.', 'fan_out_intent:\nGo.', 'fan_out_intent: <why>', 'Say what fan_out_intent: means.'])(
    'refuses a leaf with the prompt %j, and says how to announce one',
    async (prompt) => {
      const { call, events } = open();
      expect((await call('scout', 'Agent', { prompt })).denied).toMatch(/^DEPTH_LIMIT.*"fan_out_intent: <why>"/);
      expect(events()).toMatchObject([{ version: 1, type: 'spawn.refused', code: 'DEPTH_LIMIT', subagent_depth: 2 }]);
    },
  );

  it('admits five of nine leaves that race, and counts each subagent apart', async () => {
    const { call, events } = open();
    const answers = await Promise.all(Array.from({ length: 9 }, () => call('scout', 'Agent', ANNOUNCED)));
    expect(answers.filter(({ input }) => input?.prompt.startsWith('subagent_depth: 3\n'))).toHaveLength(5);
    expect(answers.filter(({ denied }) => denied?.startsWith('FAN_OUT_LIMIT'))).toHaveLength(4);
    expect(events().filter(({ type }) => type === 'fanout.announced')).toMatchObject([
      { id: 'call-scout', intent: 'three sources', leaves: 5 },
    ]);
    expect((await call('other', 'Agent', ANNOUNCED)).denied).toBeUndefined();
    expect((await call('leaf', 'Agent', ANNOUNCED)).denied).toMatch(/^DEPTH_LIMIT: Level 3 is a leaf/);
  });

  it('keeps a subagent that tidies up from resetting its count of leaves', async () => {
    const { call } = open({ '_infra/temp/mine.md': '' });
    const run = async (command) => (await call('scout', 'Bash', { command })).denied;
    expect(await run('rm -r _infra/temp/*')).toBeUndefined();
    await call('scout', 'Agent', ANNOUNCED);
    expect(await run('rm -r _infra/temp/*')).toMatch(/count of your leaves/);
    expect(await run('find _infra -type f -delete')).toMatch(/count of your leaves/);
    expect(await run('rm _infra/temp/mine.md')).toBeUndefined();
  });

  it('refuses a spawn by an agent whose level it cannot learn', async () => {
    expect((await open().call('stranger', 'Agent', ANNOUNCED)).denied).toMatch(/^BAD_DEPTH.*stranger is unknown/);
  });

  it('follows the config', async () => {
    const fromZero = open(config({ depth: { key: 'tier', orchestrator: 0, maxLeaves: 1 } }));
    expect((await fromZero.call(WEDNESDAY, 'Agent', { prompt: 'Go.' })).input.prompt).toBe('tier: 1\nGo.');
    expect((await fromZero.call('scout', 'Agent', ANNOUNCED)).input.prompt).toMatch(/^tier: 2/);
    expect((await fromZero.call('scout', 'Agent', ANNOUNCED)).denied).toMatch(/^FAN_OUT_LIMIT/);

    expect((await open(config({ depth: { limit: 1 } })).call(WEDNESDAY, 'Agent', ANNOUNCED)).denied).toBeDefined();
    expect((await open(config({ depth: { maxLeaves: 0 } })).call('scout', 'Agent', ANNOUNCED)).denied).toBeDefined();
    expect((await open(config({ depth: { limit: 3 } })).call('scout', 'Agent', { prompt: '' })).input).toBeDefined();

    const { call } = open(config({ memory: { root: 'brain', canonical: ['*.md'] } }));
    expect((await call('scout', 'Write', { file_path: 'brain/any.md' })).denied).toMatch(/^MEMORY_WRITE/);
    expect((await call('scout', 'Write', { file_path: 'MEMORY.md' })).denied).toBeUndefined();
  });

  it.each([
    ['Write', { file_path: 'memory.MD' }],
    ['Edit', { file_path: '_infra/temp/../../scratchpad.md' }],
    ['NotebookEdit', { notebook_path: 'lessons/tides.ipynb' }],
    ['Monitor', { command: 'date >> MEMORY.md' }],
    ['mcp__workspace__bash', { command: 'date >> MEMORY.md' }],
    ['mcp__files__move_file', { source: 'MEMORY.md', destination: 'old.md' }],
  ])("denies a subagent's %s on memory, and not Wednesday's", async (tool, input) => {
    const { call, events } = open();
    expect(await call(WEDNESDAY, tool, input)).toEqual({});
    expect((await call('leaf', tool, input)).denied).toMatch(/^MEMORY_WRITE.*Return the content.*_infra.temp/);
    expect(events()).toMatchObject([
      { type: 'memory.write_ignored', operation: tool, id: 'call-leaf', parentId: 'call-scout', subagent_depth: 3 },
    ]);
  });

  it('leaves other calls alone', async () => {
    const { call } = open();
    expect(await call('scout', 'Write', { file_path: '_infra/temp/MEMORY.md' })).toEqual({});
    expect(await call('scout', 'Read', { file_path: 'MEMORY.md' })).toEqual({});
    expect(await call('scout', 'SendMessage', { to: 'leaf' })).toEqual({});
    expect(await call('scout', 'Bash', { command: 'cat hermes_dispatch.py; claude --version' })).toEqual({});
  });

  it('keeps its root when the session changes folder', async () => {
    const { call, root } = open({ 'docs/': '' });
    const { denied } = await call('scout', 'Write', { file_path: '../lessons.md' }, { cwd: path.join(root, 'docs') });
    expect(denied).toMatch(/^MEMORY_WRITE/);
  });

  it('keeps a subagent from changing the config', async () => {
    const { denied } = await open().call('scout', 'Bash', { command: 'echo {} > subagent-doctrine.json' });
    expect(denied).toMatch(/^Only the orchestrator changes/);
  });

  it('treats the dispatcher and headless agents in a shell as spawns', async () => {
    const { call } = open();
    const command = 'SUBAGENT_DEPTH=1 python3 hermes_dispatch.py';
    expect((await call(WEDNESDAY, 'Bash', { command })).input.command).toBe(
      'export SUBAGENT_DEPTH=2; SUBAGENT_DEPTH=2 python3 hermes_dispatch.py',
    );
    expect((await call('scout', 'Bash', { command })).denied).toMatch(/^DEPTH_LIMIT/);
    expect((await call('scout', 'Bash', { command: 'sh -c "claude -p hi"' })).denied).toMatch(/^DEPTH_LIMIT/);

    const loop = (count) => ({ command: `# fan_out_intent: parts\nfor n in {1..${count}}; do ${command}; done` });
    expect((await call('scout', 'Bash', loop(5))).input.command).toMatch(/^export SUBAGENT_DEPTH=3;/);
    expect((await call('other', 'Bash', loop(6))).denied).toMatch(/^FAN_OUT_LIMIT/);
  });

  it("hands a subagent's level to its commands where no permission rule could break", async () => {
    const { input } = await open().call('leaf', 'Bash', { command: 'ls' }, { permission_mode: 'bypassPermissions' });
    expect(input.command).toBe('export SUBAGENT_DEPTH=3; ls');
  });

  it('finds forked skills wherever they are kept, and says when it cannot', async () => {
    const forked = '\uFEFF---\r\nname: by-name\r\ncontext: "fork"\r\n---\r\nDig.';
    const tools = createFolder({ 'skills/dig/SKILL.md': forked, '.claude-plugin/plugin.json': '{ "name": "kit" }' });
    const CLAUDE_CONFIG_DIR = createFolder({
      'commands/team/dig.md': forked,
      'plugins/installed_plugins.json': JSON.stringify({ plugins: { 'kit@market': [{ installPath: tools }] } }),
    });
    const broken = '---\nname: [broken\n---\n';
    const skills = { '.claude/skills/broken/SKILL.md': broken, '.claude/skills/dig/SKILL.md': forked };
    const { call } = open(skills, { CLAUDE_CONFIG_DIR });
    for (const skill of ['dig', '/dig', 'by-name', 'team:dig', 'kit:dig']) {
      expect((await call('scout', 'Skill', { skill })).denied, skill).toMatch(/^DEPTH_LIMIT/);
    }
    expect((await call('scout', 'Skill', { skill: 'built-in' })).warning).toMatch(/"built-in", which has no file/);
  });

  it('finds the skills of nested folders', async () => {
    const { call } = open({
      '.claude/skills/tips/SKILL.md': 'Be brief.',
      'apps/web/.claude/skills/tips/SKILL.md': '---\ncontext: fork\n---\nDig.',
      'apps/web/.claude/skills/dig/SKILL.md': '---\ncontext: fork\n---\nDig.',
    });
    for (const skill of ['dig', 'apps/web:tips']) {
      expect((await call('scout', 'Skill', { skill })).denied, skill).toMatch(/^DEPTH_LIMIT/);
    }
    expect(await call('scout', 'Skill', { skill: 'tips' })).toEqual({});
  });

  it.each([
    ['Agent', { prompt: 'Go on.', subagent_type: 'fork' }],
    ['Bash', { command: 'claude -p --continue "Go on."' }],
    ['Bash', { command: 'claude -p --resume=one --fork-session "Go on."' }],
  ])('denies a fork by %s %j, unless history is allowed', async (tool, input) => {
    const { call, events } = open();
    expect((await call(WEDNESDAY, tool, input)).denied).toMatch(/^CONTEXT_LEAK.*allowHistory/);
    expect(events()).toMatchObject([{ type: 'spawn.refused', code: 'CONTEXT_LEAK' }]);
    expect((await open(config({ context: { allowHistory: true } })).call(WEDNESDAY, tool, input)).input).toBeDefined();
  });

  it('looks for credentials in a workflow and in a message, and lets a CLI have its own key', async () => {
    const secret = 'tide-4f9a1c77e0b24d35';
    const { call } = open({ 'flow.js': `await agent('${secret}')` }, { DEPLOY_TOKEN: secret });
    for (const [tool, input] of [
      ['Workflow', { script: `await agent('${secret}')` }],
      ['Workflow', { name: 'review', args: { keys: [secret] } }],
      ['Workflow', { scriptPath: 'flow.js' }],
      ['SendMessage', { to: 'scout', message: `Use ${secret}.` }],
      ['Bash', { command: `ANTHROPIC_API_KEY=${secret} codex exec Look` }],
    ]) {
      expect((await call(WEDNESDAY, tool, input)).denied, tool).toMatch(/^CONTEXT_LEAK/);
    }
    const command = `ANTHROPIC_API_KEY=${secret} claude -p --resume another Look`;
    expect((await call(WEDNESDAY, 'Bash', { command })).denied).toBeUndefined();
  });

  it('gives a level to the agents that PowerShell or a script starts', async () => {
    const { call } = open({ 'ask.sh': 'codex e Look' });
    const command = "$env:SUBAGENT_DEPTH = '1'; $answer = & claude.exe -p 'Look.'";
    expect((await call(WEDNESDAY, 'PowerShell', { command })).input.command).toBe(
      "$env:SUBAGENT_DEPTH=2; $env:SUBAGENT_DEPTH = 2; $answer = & claude.exe -p 'Look.'",
    );
    expect((await call('leaf', 'PowerShell', { command })).denied).toMatch(/^DEPTH_LIMIT/);
    expect((await call(WEDNESDAY, 'Bash', { command: 'sh ask.sh' })).input.command).toBe(
      'export SUBAGENT_DEPTH=2; sh ask.sh',
    );
  });

  it("answers the skill's test of whether it is live", async () => {
    const skill = fs.readFileSync(path.join(PLUGIN, 'skills/doctrine/SKILL.md'), 'utf8');
    const [command] = /^echo .*/m.exec(skill);
    expect((await open().call('scout', 'Bash', { command })).denied).toMatch(/is live and enforces.* level 2,/);
    expect((await open(config({ enforce: false })).call(WEDNESDAY, 'PowerShell', { command })).denied).toMatch(
      /only reports/,
    );
  });

  it('only reports under "enforce": false', async () => {
    const { call, events, root } = open(config({ enforce: false, depth: { maxLeaves: 1 }, limits: { running: 1 } }));
    const calls = [
      ['scout', 'Agent', { prompt: 'Go.' }],
      ['scout', 'Agent', ANNOUNCED],
      ['scout', 'Agent', ANNOUNCED],
      ['leaf', 'Agent', ANNOUNCED],
      [WEDNESDAY, 'Agent', { prompt: 'Go.', subagent_type: 'fork' }],
      [WEDNESDAY, 'Agent', { prompt: 'Go.' }],
      ['scout', 'Bash', { command: 'echo a > MEMORY.md; echo b >> MEMORY.md' }],
      ['scout', 'Write', {}],
    ];
    const answers = [];
    for (const each of calls) answers.push(await call(...each));
    expect(answers.filter(({ denied }) => denied)).toEqual([]);
    expect(answers[3].input.prompt).toMatch(/^subagent_depth: 4/);
    expect(answers.at(-1).warning).toMatch(/malformed/);
    const tolerated = events().filter(({ type }) => type === 'violation.tolerated');
    expect(tolerated.map(({ code }) => code).join(' ')).toBe(
      'DEPTH_LIMIT FAN_OUT_LIMIT DEPTH_LIMIT CONTEXT_LEAK SPAWN_LIMIT MEMORY_WRITE',
    );
    expect(tolerated.at(-1).path).toBe(path.join(root, 'MEMORY.md'));
  });

  it('allows a workflow to Wednesday alone', async () => {
    const { call } = open();
    expect(await call(WEDNESDAY, 'Workflow', { name: 'review' })).toEqual({});
    expect((await call('scout', 'Workflow', { name: 'review' })).denied).toMatch(/^DEPTH_LIMIT/);
  });

  const SECRETS = ['tide-4f9a1c77e0b24d35', '/K7MDENG/bPxRfiCYnotREAL', 'hunter-22'];
  it.each(SECRETS)('keeps the credential %s out of prompts and events, unless the config names it', async (secret) => {
    const env = { DEPLOY_TOKEN: secret };
    const input = { prompt: `fan_out_intent: use ${env.DEPLOY_TOKEN}` };
    const { call, events } = open({}, env);
    expect((await call('scout', 'Agent', input)).denied).toMatch(/^CONTEXT_LEAK/);
    expect(JSON.stringify(events())).not.toContain(env.DEPLOY_TOKEN);

    const allowing = open(config({ context: { allowEnv: ['DEPLOY_*'] } }), env);
    expect((await allowing.call('scout', 'Agent', input)).denied).toBeUndefined();
    expect(JSON.stringify(allowing.events())).not.toContain(env.DEPLOY_TOKEN);
  });

  it('treats a session that was started as a subagent as one', async () => {
    const { call } = open({}, { SUBAGENT_DEPTH: '2' });
    expect((await call(WEDNESDAY, 'Write', { file_path: 'MEMORY.md' })).denied).toMatch(/^MEMORY_WRITE/);
    expect((await call(WEDNESDAY, 'Agent', { prompt: 'Go.' })).denied).toMatch(/^DEPTH_LIMIT/);
    expect((await call(WEDNESDAY, 'Agent', ANNOUNCED)).input.prompt).toMatch(/^subagent_depth: 3/);
    expect((await call('scout', 'Agent', ANNOUNCED)).denied).toMatch(/Level 3 is a leaf/);
  });

  describe('bad input', () => {
    it.each(['', 'two', '0'])('SUBAGENT_DEPTH=%j fails closed', async (SUBAGENT_DEPTH) => {
      const { call } = open({}, { SUBAGENT_DEPTH });
      expect((await call(WEDNESDAY, 'Agent', ANNOUNCED)).denied).toMatch(/^BAD_DEPTH/);
      expect((await call(WEDNESDAY, 'Write', { file_path: 'MEMORY.md' })).denied).toMatch(/^MEMORY_WRITE/);
    });

    it.each([
      '{ "tool_name": "Agent"',
      '',
      null,
      [],
      {},
      { tool_name: 'Agent', tool_input: null },
      { tool_name: 'Write', agent_id: 'scout', tool_input: { file_path: 7 } },
      { tool_name: 'Write', agent_id: 7, tool_input: { file_path: 'MEMORY.md' } },
      { tool_name: 'Bash', agent_id: 'scout', tool_input: { command: ['rm'] } },
    ])('%j is denied', async (input) => {
      const { hookSpecificOutput } = await open().send(input);
      expect(hookSpecificOutput.permissionDecision).toBe('deny');
      expect(hookSpecificOutput.permissionDecisionReason).toMatch(/input is malformed/);
    });

    it('a broken config denies spawns and writes by subagents, and lets Wednesday mend it', async () => {
      const { call, root } = open(config({ memory: { canonicle: [] } }));
      const cause = /subagent-doctrine\.json: unknown key "memory.canonicle"/;
      expect((await call(WEDNESDAY, 'Agent', { prompt: 'Go.' })).denied).toMatch(cause);
      expect((await call('scout', 'Write', { file_path: 'notes.md' })).denied).toMatch(cause);
      expect(await call('scout', 'Bash', { command: 'cat MEMORY.md 2>/dev/null' })).toEqual({});
      expect(await call(WEDNESDAY, 'Edit', { file_path: 'subagent-doctrine.json' })).toEqual({});
      expect(await call(WEDNESDAY, 'Bash', { command: 'rm subagent-doctrine.json' })).toEqual({});
      fs.rmSync(path.join(root, 'subagent-doctrine.json'));
      expect((await call(WEDNESDAY, 'Agent', { prompt: 'Go.' })).denied).toBeUndefined();
    });

    it('a temp folder that cannot be written denies leaves and memory writes, and no other spawn', async () => {
      const { call } = open({ _infra: 'a file' });
      expect((await call(WEDNESDAY, 'Agent', { prompt: 'Read.' })).denied).toBeUndefined();
      expect((await call('scout', 'Agent', ANNOUNCED)).denied).toMatch(/ENOTDIR.*_infra/);
      expect((await call('scout', 'Write', { file_path: 'MEMORY.md' })).denied).toMatch(/^MEMORY_WRITE/);
      expect(await call(WEDNESDAY, 'Write', { file_path: 'MEMORY.md' })).toEqual({});
    });
  });
});

describe('withDoctrine', () => {
  it("keeps the caller's options and hooks, and adds its own once", () => {
    const own = { hooks: [async () => ({})] };
    const options = { model: 'haiku', hooks: { PreToolUse: [own], Stop: [own] } };
    const { model, hooks } = withDoctrine(withDoctrine(options));
    expect(model).toBe('haiku');
    expect(hooks.PreToolUse).toEqual([own, expect.objectContaining({ onFailure: 'block' })]);
    expect(hooks.Stop).toEqual([own, expect.anything()]);
    expect(options.hooks).toEqual({ PreToolUse: [own], Stop: [own] });
  });

  it("takes a fixed level out of an agent's definition", () => {
    const { agents } = withDoctrine({
      agents: { scout: { description: 'Looks', prompt: 'subagent_depth: 2\nLook.' } },
    });
    expect(agents).toEqual({ scout: { description: 'Looks', prompt: 'Look.' } });
  });

  it('registers the same hooks as the plugin', () => {
    const summary = (hooks, failure) =>
      Object.entries(hooks).map(([event, [entry]]) => [event, entry.matcher, failure(entry).onFailure]);
    expect(summary(pluginHooks, (entry) => entry.hooks[0])).toEqual(summary(withDoctrine().hooks, (entry) => entry));
  });
});
