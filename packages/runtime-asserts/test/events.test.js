import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeProject, MEMORY, play } from './project.js';

test("a child's events, and its leaves', reach Wednesday in order before its result", async () => {
  const project = makeProject();
  const events = await project.play(async ({ currentDepth, dispatch, node, onEvent }) => {
    const events = [];
    onEvent((event) => events.push({ ...event, heardAt: currentDepth() }));
    const child = node(async (kit) => {
      await kit.outcome(kit.nextDepth);
      kit.announceFanOut({ intent: 'one leaf', leaves: 1 });
      await kit.dispatch(kit.node(({ fs }) => fs.writeFileSync('MEMORY.md', 'A private thought.')));
    });
    await dispatch(child);
    return events;
  });
  const [{ id }, , , { id: leaf }] = events;
  expect(events).toMatchObject([
    { type: 'subagent.spawned', id, parentId: null, subagent_depth: 2 },
    { type: 'spawn.refused', id, code: 'DEPTH_LIMIT' },
    { type: 'fanout.announced', id, intent: 'one leaf', leaves: 1 },
    { type: 'subagent.spawned', id: leaf, parentId: id, subagent_depth: 3 },
    { type: 'memory.write_ignored', id: leaf, path: `${project.root}/MEMORY.md` },
    { type: 'subagent.finished', id: leaf, status: 'ok' },
    { type: 'subagent.finished', id, status: 'ok' },
  ]);
  expect(events.filter((event) => event.heardAt !== 1 || event.version !== 1 || !Date.parse(event.time))).toEqual([]);
  expect(JSON.stringify(events)).not.toContain('private thought');
  expect(fs.readdirSync(project.tmp).filter((name) => name.startsWith('subagent-doctrine'))).toEqual([]);
});

test('an intent that holds a credential is withheld', async () => {
  const main = async ({ announceFanOut, asSubagent, record }) => {
    const events = record();
    await asSubagent(() => announceFanOut({ intent: `try ${process.env.API_KEY}` }));
    return events[1].intent;
  };
  expect(await play(main, { env: { API_KEY: 'not-a-real-key-1' } })).toBe('(withheld: it holds a credential)');
});

test('a listener that throws or rejects breaks nothing, and is reported once', async () => {
  const project = makeProject();
  const seen = await project.play(async ({ asSubagent, onEvent, record }) => {
    onEvent(() => JSON.parse('{'));
    onEvent(() => Promise.reject(new Error('offline')));
    onEvent(() => process.exit(1))();
    const events = record();
    return [await asSubagent(() => 'done'), events.length];
  });
  expect([seen, project.stderr.match(/listener failed/g).length]).toEqual([['done', 2], 2]);
});

test("Wednesday's listener may commit each event to memory, and a subagent's may not write it", async () => {
  const project = makeProject();
  await project.play(async ({ asSubagent, commitMemory, fs, onEvent }) => {
    const stop = await asSubagent(() => onEvent(() => fs.appendFileSync('MEMORY.md', 'subagent')));
    await asSubagent(() => 0);
    stop();
    onEvent(({ type }) => commitMemory(() => fs.appendFileSync('MEMORY.md', `${type} `)));
    await asSubagent(() => 0);
  });
  expect(project.read('MEMORY.md')).toBe(
    `${MEMORY}subagent.spawned memory.committed subagent.finished memory.committed `,
  );
});
