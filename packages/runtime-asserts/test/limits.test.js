import { expect, test } from 'vitest';
import { makeProject, play } from './project.js';

test('subagents wait in order, their time starts with them, and one that waits can be aborted', async () => {
  const main = async ({ announceFanOut, asSubagent, dispatchSubagent, record, runSubagent, shell, sleep }) => {
    const events = record();
    const controller = new AbortController();
    await Promise.all([
      runSubagent({ task: 'Hold', name: 'a', timeoutMs: Infinity }, async () => {
        announceFanOut({ intent: 'a leaf needs no place' });
        await asSubagent(() => controller.abort());
        await sleep(100);
      }),
      runSubagent({ task: 'Wait', name: 'b', signal: controller.signal }, () => process.exit(1)),
      runSubagent({ task: 'Wait', name: 'c' }, () => 0),
      dispatchSubagent({ task: 'Hang', name: 'd' }, shell('sleep 600')),
      runSubagent({ task: 'Wait', name: 'e' }, () => 0),
    ]);
    const told = events.filter(({ name, type }) => name && type.startsWith('subagent'));
    return told.map(({ name, status = 'starts' }) => `${name} ${status}`).join(', ');
  };
  expect(await play(main, { config: { limits: { running: 1, timeoutMs: 50 } } })).toBe(
    'a starts, b starts, b aborted, a ok, c starts, c ok, d starts, d timeout, e starts, e ok',
  );
});

test('the total holds for leaves that race in Node and in Python', async () => {
  const main = async ({ asSubagent, canSpawn, dispatch, nextDepth, node, outcome, python }) => {
    await asSubagent(() => 0);
    const inNode = node(({ announceFanOut, nextDepth, outcome, times }) => {
      announceFanOut({ intent: 'five' });
      return times(5, () => outcome(nextDepth));
    });
    const inPython = python(`| import json, subagent_doctrine as doctrine
      | def outcome():
      |     try:
      |         return doctrine.subagent_env() and "allowed"
      |     except doctrine.DoctrineViolation as violation:
      |         return violation.code
      | doctrine.announce_fan_out("five")
      | print(json.dumps([outcome() for _ in range(5)]))`);
    const pending = [inNode, inPython, inNode, inPython].map(dispatch);
    return [(await Promise.all(pending)).flat().sort(), canSpawn(), await outcome(nextDepth)];
  };
  const leaves = [...Array(8).fill('SPAWN_LIMIT'), ...Array(12).fill('allowed')];
  expect(await play(main, { config: { limits: { total: 17, running: 4 } } })).toEqual([leaves, false, 'SPAWN_LIMIT']);
});

test('with enforce off, each violation happens and is published once', async () => {
  const project = makeProject({ config: { enforce: false }, files: { 'backup/lessons/a.md': 'Copied.' } });
  const main = async (kit) => {
    const { announceFanOut, asSubagent, commitMemory, dispatch, fs, python, record, runSubagent, updateMemory } = kit;
    const events = record();
    await asSubagent(async () => {
      await fs.promises.writeFile('MEMORY.md', 'a');
      commitMemory(() => fs.appendFileSync('MEMORY.md', 'b'));
      await updateMemory('MEMORY.md', (text) => `${text}c`);
      announceFanOut({ intent: 'too many', leaves: 9 });
      await runSubagent({ task: process.env.API_KEY }, () => 0);
    });
    const key = await dispatch(
      python(`| import json, subagent_doctrine as doctrine
        | open("MEMORY.md", "a").write("d")
        | print(json.dumps(doctrine.subagent_env()["API_KEY"]))`),
    );
    const codes = events.flatMap(({ code, type }) =>
      code ? `${type} ${code}`.replace('violation.tolerated ', '') : [],
    );
    await asSubagent(() => fs.cpSync('backup', '.', { recursive: true }));
    return [key, codes.join(' ')];
  };
  const [key, codes] = await project.play(main, { env: { API_KEY: 'not-a-real-key-1' } });
  expect([key, project.read('MEMORY.md'), project.read('lessons/a.md')]).toEqual([
    'not-a-real-key-1',
    'abcd',
    'Copied.',
  ]);
  expect(codes).toBe(
    `${'MEMORY_WRITE '.repeat(3)}FAN_OUT_LIMIT CONTEXT_LEAK DEPTH_LIMIT CONTEXT_LEAK MEMORY_WRITE DEPTH_LIMIT CONTEXT_LEAK`,
  );
});

test('allowHistory lets a conversation pass, and no credential', async () => {
  const main = ({ outcome, runSubagent }, contexts) =>
    Promise.all(contexts.map((context) => outcome(() => runSubagent({ task: 'Go on', context }, () => 0))));
  const contexts = [[{ role: 'assistant', content: 'Hello.' }], { url: 'pg://app:made-up@db.invalid' }];
  expect(await play(main, { config: { context: { allowHistory: true } }, args: [contexts] })).toEqual([
    'allowed',
    'CONTEXT_LEAK',
  ]);
});
