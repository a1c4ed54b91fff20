import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { loggedEvents, removeFolders } from './project.js';
import { ANNOUNCED, config, openSession, ROUTES, WEDNESDAY } from './session.js';

afterAll(removeFolders);

describe.each(Object.keys(ROUTES))('through the %s', (route) => {
  function open(limits) {
    const { call, home } = openSession(route, config({ limits }));
    const admits = async (tool_use_id, agent = WEDNESDAY, tool = 'Agent', input = ANNOUNCED) => {
      const { denied } = await call(agent, tool, input, { tool_use_id });
      expect(denied ?? 'SPAWN_LIMIT').toMatch(/^SPAWN_LIMIT/);
      return denied === undefined;
    };
    const tell = (hook_event_name, { agent_id, tool_name, ...rest }) =>
      call(agent_id, tool_name, {}, { hook_event_name, ...rest });
    return { admits, tell, home };
  }
  const countOf = async (answers) => (await Promise.all(answers)).filter(Boolean).length;

  it('limits.running admits three of six subagents that race, and does not count leaves', async () => {
    const { admits } = open({ running: 3 });
    expect(await countOf([...'abcdef'].map((id) => admits(id)))).toBe(3);
    expect(await admits('g', 'scout')).toBe(true);
  });

  const RETURNED = { tool_name: 'Agent', tool_use_id: 'call-scout' };
  const LAUNCHED = { ...RETURNED, tool_response: { isAsync: true, agentId: 'scout' } };

  it.each([
    ['its call returns', 'PostToolUse', RETURNED],
    ['its call fails', 'PostToolUseFailure', RETURNED],
    ['it stops', 'SubagentStop', { agent_id: 'scout' }],
    ['the turn ends, though it never started', 'Stop', { background_tasks: [] }],
  ])('a place is free again when %s', async (_, event, input) => {
    const { admits, tell } = open({ running: 1 });
    expect([await admits('call-scout'), await admits('early')]).toEqual([true, false]);
    await tell(event, input);
    expect(await admits('late')).toBe(true);
  });

  it('only Wednesday decides on an ignored write, and cleans up', async () => {
    const { call } = openSession(route);
    const run = async (agent, args) => (await call(agent, 'Bash', { command: `npx subagent-doctrine ${args}` })).denied;
    for (const args of ['review --accept=1a', 'clean']) expect(await run('scout', args)).toMatch(/^MEMORY_WRITE/);
    expect([await run('scout', 'review'), await run(WEDNESDAY, 'review --accept 1a')]).toEqual([undefined, undefined]);
  });

  it('a killed agent is reported as aborted, and a killed command is not', async () => {
    const { call, root } = openSession(route);
    await call(WEDNESDAY, 'Agent', { prompt: 'Read.', subagent_type: 'reader' }, { tool_use_id: 'call-scout' });
    for (const task_id of ['scout', 'a-command']) {
      await call(WEDNESDAY, 'TaskStop', {}, { hook_event_name: 'PostToolUse', tool_response: { task_id } });
    }
    expect(loggedEvents(root)).toMatchObject([
      { type: 'subagent.spawned', id: 'call-scout', name: 'reader', route: 'Agent', run: expect.any(String) },
      { type: 'subagent.finished', id: 'call-scout', status: 'aborted' },
    ]);
  });

  it.each([
    ['it stops', ({ tell }) => tell('SubagentStop', { agent_id: 'scout' })],
    ['it is killed', ({ tell }) => tell('PostToolUse', { tool_name: 'TaskStop', tool_response: { task_id: 'scout' } })],
    [
      'its record says that it has finished',
      ({ home }) =>
        fs.writeFileSync(
          path.join(home, 'session/subagents/agent-scout.meta.json'),
          '{ "spawnDepth": 1, "finished": true }',
        ),
    ],
  ])('a subagent in the background keeps its place until %s', async (_, end) => {
    const session = open({ running: 1 });
    const { admits, tell } = session;
    await admits('call-scout');
    await tell('PostToolUse', LAUNCHED);
    await tell('Stop', { background_tasks: [{ id: 'scout' }] });
    expect(await admits('early')).toBe(false);
    await end(session);
    expect(await admits('late')).toBe(true);
  });

  it("a command's agents need a place each only where they run at once, and a refusal holds none", async () => {
    const { admits } = open({ running: 2 });
    const loop = (end) => [WEDNESDAY, 'Bash', { command: `for n in 1 2 3; do codex e $n ${end} done; wait` }];
    expect([await admits('a', ...loop('&')), await admits('b', ...loop(';')), await admits('c')]).toEqual([
      false,
      true,
      true,
    ]);
  });

  it('limits.total counts subagents, leaves and the agents of a workflow', async () => {
    const { admits, tell } = open({ total: 4 });
    await tell('SubagentStart', { agent_id: 'worker', agent_type: 'workflow-subagent' });
    expect(
      await countOf([admits('a'), admits('b'), admits('c', 'scout'), admits('d', 'scout'), admits('e', 'other')]),
    ).toBe(3);
    expect(await admits('f', WEDNESDAY, 'Workflow', { name: 'review' })).toBe(false);
  });
});
