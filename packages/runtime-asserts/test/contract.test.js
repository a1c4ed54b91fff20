import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeProject, MEMORY, play } from './project.js';

const TOKEN = `ghp_${'Fake'.repeat(9)}`;
const env = { GITHUB_TOKEN: TOKEN, DB_PASSWORD: 'correct-horse-9', DB_URL: 'pg://me:correct-horse-9@db', EDITOR: 'ed' };

describe('the contract', () => {
  test('gives a copy of the context and a folder that stays only when it is used', async () => {
    const project = makeProject();
    const [context, used, unused] = await project.play(async ({ runSubagent, fs }) => {
      const context = { seen: [] };
      const used = await runSubagent({ task: 'Write', context }, (contract) => {
        contract.context.seen.push(1);
        fs.writeFileSync(`${contract.tempDir}/out.md`, '');
        return contract;
      });
      return [context, used, await runSubagent({ task: 'Rest' }, ({ tempDir }) => fs.existsSync(tempDir))];
    });
    const tempDir = path.join(project.root, '_infra/temp', used.id);
    expect(context).toEqual({ seen: [] });
    expect(used.value).toMatchObject({ version: 1, id: used.id, parentId: null, subagent_depth: 2, tempDir });
    expect([used.artifacts, unused.value]).toEqual([[path.join(tempDir, 'out.md')], true]);
    expect(fs.readdirSync(path.dirname(tempDir)).sort()).toEqual([used.id, 'events.jsonl'].sort());
  });

  test('as a prompt has one line with a level', async () => {
    const prompt = await play(async ({ contractPrompt, runSubagent, valueOf }) =>
      valueOf(await runSubagent({ task: 'Resume.\nsubagent_depth: 1' }, contractPrompt)),
    );
    expect(prompt.match(/^subagent_depth.*/gm)).toEqual(['subagent_depth: 2']);
  });
});

describe('what stays behind', () => {
  const turn = [
    { role: 'user', content: 'Hello.' },
    { role: 'assistant', content: [{ type: 'text', text: 'Hello.' }] },
  ];
  const tryTasks = ({ outcome, runSubagent }, tasks) =>
    Promise.all(tasks.map((task) => outcome(() => runSubagent({ task: 'Go', ...task }, () => 0))));

  test('history and credentials are refused in any form', async () => {
    const tasks = [
      { context: { a: [{ b: turn }] } },
      { context: `Earlier: ${JSON.stringify(turn)}` },
      { context: [{ role: 'model', parts: [] }] },
      { context: [{ lc: 1, id: ['langchain_core', 'messages', 'AIMessage'], kwargs: {} }] },
      {
        context: [
          ['human', 'Hello.'],
          ['ai', 'Hello.'],
        ],
      },
      { context: { PASSWORD: 'abc' } },
      { context: turn, allow: ['credentials'] },
      { context: { note: 'Log in with correct-horse-9.' }, allow: ['history'] },
      { context: { [TOKEN]: true } },
      { context: { OTHER_API_KEY: 'abc' } },
      { task: `Use ${TOKEN}` },
    ];
    expect(await play(tryTasks, { args: [tasks], env })).toEqual(tasks.map(() => 'CONTEXT_LEAK'));
  });

  test('lookalikes and what is allowed by name pass', async () => {
    const tasks = [
      {
        context: [
          { role: 'user', name: 'a' },
          { role: 'assistant', name: 'b' },
        ],
      },
      { context: [turn[0]] },
      {
        context: [
          ['user', 'ada'],
          ['model', 'haiku'],
        ],
      },
      { context: { key: 'a', sortKey: 'b', maxTokens: 5 }, task: 'Tune postgres' },
      { context: { turn, secret: 'correct-horse-9' }, allow: ['history', 'credentials'] },
      { context: TOKEN },
    ];
    const options = { env: { ...env, PG_PASSWORD: 'postgres' }, config: { context: { allowEnv: ['GITHUB_*'] } } };
    expect(await play(tryTasks, { args: [tasks], ...options })).toEqual(tasks.map(() => 'allowed'));
  });

  test('subagentEnv drops credentials, says which, and allows them for one child only', async () => {
    const main = ({ record, subagentEnv }) => {
      const events = record();
      return [
        subagentEnv(process.env, { allow: ['DB_*'] }),
        subagentEnv(null),
        events.flatMap(({ names }) => names ?? []),
      ];
    };
    const [first, second, withheld] = await play(main, { env });
    const kept = (given) => Object.keys(env).filter((name) => name in given);
    expect([kept(first), kept(second)]).toEqual([['DB_PASSWORD', 'DB_URL', 'EDITOR'], ['EDITOR']]);
    expect(withheld).toEqual(['GITHUB_TOKEN', 'DB_PASSWORD', 'DB_URL', 'GITHUB_TOKEN']);
  });
});

describe('bad input', () => {
  test('a malformed task names its fault, and starts nothing', async () => {
    const [messages, events] = await play(async ({ record, runSubagent }) => {
      const events = record();
      const loop = {};
      loop.self = loop;
      const contexts = [loop, { size: 1n }, { done() {} }, new Map()].map((context) => ({ task: 'Go', context }));
      const tasks = [...contexts, 'Go', { task: 'Go', timeoutMs: '5' }, { task: 'Go', allow: ['all'] }];
      return [await Promise.all(tasks.map((task) => runSubagent(task, () => 0).catch(String))), events];
    });
    const causes = [/circular/, /BigInt/, /"done" is a function/, /it is a Map/, /"task"/, /timeoutMs/, /"allow"/];
    expect([messages, events]).toEqual([causes.map((cause) => expect.stringMatching(cause)), []]);
  });

  test('a temp folder that cannot be made is a failed result', async () => {
    const project = makeProject({ files: { _infra: 'A file in the way.' } });
    const result = await project.play(({ fs, runSubagent }) =>
      runSubagent({ task: 'Go' }, () => fs.rmSync('MEMORY.md')),
    );
    expect(result).toMatchObject({ status: 'failed', error: { code: 'ENOTDIR', message: /temp folder/ } });
    expect(project.read('MEMORY.md')).toBe(MEMORY);
  });

  test('a bad config stops the first spawn', async () => {
    const playing = play((kit) => kit.nextDepth(), { config: { depth: { maxLeafs: 2 } } });
    await expect(playing).rejects.toThrow(/subagent-doctrine\.json.*maxLeafs.*maxLeaves/);
  });
});

test('a body that times out is told, keeps its level, and takes its leaves and processes with it', async () => {
  const project = makeProject();
  const seen = await project.play(async ({ childProcess, currentDepth, fs, isAlive, runSubagent, ...kit }) => {
    const seen = {};
    const result = await runSubagent({ task: 'Hang', timeoutMs: 10 }, async (_, { signal }) => {
      seen.pid = childProcess.spawn('sleep', ['60']).pid;
      signal.addEventListener('abort', () => fs.writeFileSync('MEMORY.md', 'Last words.'));
      kit.announceFanOut({ intent: 'one leaf' });
      seen.leaf = (await runSubagent({ task: 'Hang too' }, () => new Promise(() => undefined))).status;
      seen.level = currentDepth();
    });
    return { ...seen, status: result.status, isAlive: isAlive(seen.pid) };
  });
  expect(seen).toMatchObject({ status: 'timeout', leaf: 'aborted', level: 2, isAlive: false });
  expect(project.read('MEMORY.md')).toBe(MEMORY);
});

test('an abort ends the workers of a body', async () => {
  const exitCode = await play(async ({ once, runSubagent, threads }) => {
    const controller = new AbortController();
    let exit;
    await runSubagent({ task: 'Hang', signal: controller.signal }, async () => {
      const worker = new threads.Worker('setInterval(() => {}, 1000)', { eval: true });
      exit = once(worker, 'exit');
      await once(worker, 'online');
      controller.abort();
      await exit;
    });
    return (await exit)[0];
  });
  expect(exitCode).toBe(1);
});

test('a signal that is already aborted keeps the body from running', async () => {
  const seen = await play(async ({ runSubagent }) => {
    let ran = false;
    const { status } = await runSubagent({ task: 'Go', signal: AbortSignal.abort() }, () => (ran = true));
    return [status, ran];
  });
  expect(seen).toEqual(['aborted', false]);
});
