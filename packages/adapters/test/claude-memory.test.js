import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { createFolder, removeFolders } from './project.js';
import { config, openSession, ROUTES, WEDNESDAY } from './session.js';

afterAll(removeFolders);

describe.each(Object.keys(ROUTES))('through the %s', (route) => {
  function open(files, env) {
    const session = openSession(route, files, env);
    const { call, root, events } = session;
    return {
      ...session,
      denies: async (file_path) => (await call('scout', 'Write', { file_path })).denied !== undefined,
      changes: () =>
        events().flatMap((event) => (event.type === 'memory.changed' ? path.relative(root, event.path) : [])),
      /** Runs a subagent's command between its two hooks, and `meanwhile` too. */
      async run(command, { meanwhile, ...after } = {}) {
        expect((await call('scout', 'Bash', { command })).denied).toBeUndefined();
        execSync(command, { cwd: root });
        await meanwhile?.();
        return call('scout', 'Bash', { command }, { hook_event_name: 'PostToolUse', ...after });
      },
    };
  }

  it("guards the session's auto memory, wherever it is", async () => {
    const [moved, elsewhere] = [createFolder(), createFolder()];
    const { call, denies, home, root } = open({
      '.claude/settings.local.json': JSON.stringify({ autoMemoryDirectory: moved }),
    });
    const project = path.join(home, '.claude/projects', root.replace(/[\W_]/g, '-'));
    fs.mkdirSync(`${project}/memory`, { recursive: true });
    fs.writeFileSync(`${project}/memory/tides.md`, '');
    const files = [`${project}/memory/new.md`, `${moved}/new.md`, `${project}/plan.md`, `${elsewhere}/MEMORY.md`];
    expect(await Promise.all(files.map(denies))).toEqual([true, true, false, false]);
    expect((await call('scout', 'Bash', { command: 'rm -r ~/.claude' })).denied).toMatch(/^MEMORY_WRITE.*tides\.md/);
    expect(await call(WEDNESDAY, 'Write', { file_path: files[0] })).toEqual({});
  });

  it.each([
    ['.claude/worktrees/one/lessons/new.md', true],
    ['.claude/worktrees/one/MEMORY.md', true],
    ['.claude/worktrees/one/_infra/temp/MEMORY.md', false],
    ['.claude/worktrees/one/src/lessons/index.js', false],
    ['.claude/worktrees/one/.claude/agent-memory/scout/MEMORY.md', false],
    ['.claude/agent-memory-local/scout/MEMORY.md', false],
  ])('%s is denied: %s', async (file, isDenied) => {
    expect(await open().denies(file)).toBe(isDenied);
  });

  it('guards the roots in memory.also', async () => {
    const other = createFolder({ 'notes/old.md': '' });
    const { call, denies } = open(config({ memory: { also: [{ root: other, canonical: ['/notes'] }] } }));
    expect(await Promise.all([`${other}/notes/new.md`, `${other}/MEMORY.md`].map(denies))).toEqual([true, false]);
    expect((await call('scout', 'Bash', { command: `rm -r ${other}` })).denied).toMatch(/^MEMORY_WRITE/);
  });

  describe("after a subagent's command that the parser cannot see into", () => {
    const FILES = {
      'lessons/old.md': '',
      'team/scratchpad.md': '',
      'tool.js': `const fs = require('fs');
        for (const word of process.argv.slice(2)) word[0] === '!' ? fs.rmSync(word.slice(1)) : fs.appendFileSync(word, 'x');`,
    };

    it.each(['PostToolUse', 'PostToolUseFailure'])(
      '%s publishes each change and tells the model',
      async (hook_event_name) => {
        const { run, changes, events } = open(FILES);
        const command = 'node tool.js MEMORY.md team/scratchpad.md lessons/new.md !lessons/old.md notes.md';
        expect((await run(command, { hook_event_name })).told).toMatch(/^MEMORY_WRITE.*changed while.*MEMORY\.md/);
        expect(changes().sort()).toEqual(['MEMORY.md', 'lessons/new.md', 'lessons/old.md', 'team/scratchpad.md']);
        expect(events()[0]).toMatchObject({ id: 'call-scout', subagent_depth: 2 });
        expect(await run('node tool.js notes.md')).toEqual({});
      },
    );

    it("Wednesday's writes and other agents' worktrees are not laid to it", async () => {
      const { call, run, changes, root } = open(FILES);
      async function meanwhile() {
        const command = 'echo x > lessons/$(date +%s).md';
        await call(WEDNESDAY, 'Bash', { command });
        execSync(`${command}; echo x > MEMORY.md; mkdir -p .claude/worktrees/a; cp MEMORY.md .claude/worktrees/a`, {
          cwd: root,
        });
        await call(WEDNESDAY, 'Write', { file_path: 'MEMORY.md' }, { hook_event_name: 'PostToolUse' });
      }
      await run('node tool.js team/scratchpad.md', { meanwhile });
      expect(changes()).toEqual(['team/scratchpad.md']);
    });

    it("its own worktree's memory is compared too", async () => {
      const { call, changes, root } = open({
        '.claude/worktrees/a/lessons/old.md': '',
        '.claude/worktrees/a/_infra/temp/': '',
      });
      const cwd = path.join(root, '.claude/worktrees/a');
      await call('scout', 'Bash', { command: 'make' }, { cwd });
      execSync('echo x | tee lessons/old.md _infra/temp/MEMORY.md', { cwd });
      await call('scout', 'Bash', { command: 'make' }, { cwd, hook_event_name: 'PostToolUse' });
      expect(changes()).toEqual(['.claude/worktrees/a/lessons/old.md']);
    });

    it('one in the background is watched until its agent stops', async () => {
      const { call, run, changes, root } = open(FILES);
      expect(await run('true', { tool_response: { backgroundTaskId: 'task' } })).toEqual({});
      fs.appendFileSync(path.join(root, 'MEMORY.md'), 'x');
      const { warning } = await call('scout', undefined, undefined, { hook_event_name: 'SubagentStop' });
      expect([warning, changes()]).toEqual([expect.stringMatching(/MEMORY\.md changed/), ['MEMORY.md']]);
    });
  });
});
