import { describe, expect, test } from 'vitest';
import { makeProject, MEMORY, play } from './project.js';

const count = (answers, wanted) => answers.filter((answer) => answer === wanted).length;

describe('the level', () => {
  test('follows async work, processes and workers', async () => {
    const levels = await play(async ({ asSubagent, currentDepth, exec, node, once, sleep, threads }) => {
      const child = node((kit) => kit.currentDepth());
      const inWorker = async (options) => {
        const worker = new threads.Worker(child.args[0], { ...options, stdout: true });
        return Number((await once(worker.stdout, 'data'))[0]);
      };
      const inside = await asSubagent(async () => {
        await sleep(1);
        const lowered = { env: { SUBAGENT_DEPTH: '1' } };
        const workers = [{}, lowered, { execArgv: [] }, { env: threads.SHARE_ENV }].map(inWorker);
        return [currentDepth(), await exec(child), await exec(child, lowered), ...(await Promise.all(workers))];
      });
      return { inside, outside: [currentDepth(), await exec(child), await inWorker()] };
    });
    expect(levels).toEqual({ inside: [2, 2, 2, 2, 2, 2, 2], outside: [1, 1, 1] });
  });

  test('cannot be lowered by a shell on the way', async () => {
    const level = await play(({ dispatch, node, shell }) => {
      const { command, args } = node((kit) => kit.currentDepth());
      return dispatch(shell('SUBAGENT_DEPTH=1 "$@"', command, ...args));
    });
    expect(level).toBe(2);
  });

  test.each(['', 'two', '0', '1.5', '-2', ' 2', '0x2'])('fails closed when it is "%s"', async (SUBAGENT_DEPTH) => {
    const project = makeProject();
    const main = async ({ canSpawn, commitMemory, fs, nextDepth, outcome }) => {
      fs.writeFileSync('MEMORY.md', 'Mine.');
      return [canSpawn(), await outcome(nextDepth), await outcome(() => commitMemory(() => 0))];
    };
    const answers = await project.play(main, { env: { SUBAGENT_DEPTH }, register: true });
    expect(answers).toEqual([false, 'BAD_DEPTH', 'MEMORY_WRITE']);
    expect(project.read('MEMORY.md')).toBe(MEMORY);
    expect(project.stderr).toMatch(/ignored writeFile on .*MEMORY\.md/);
  });

  test('reaches a child with the config, whatever its working directory', async () => {
    const config = { depth: { env: 'LEVEL', orchestrator: 0, maxLeaves: 2 } };
    const main = ({ dispatch, node }) => {
      const child = node(async ({ announceFanOut, currentDepth, outcome }) => [
        process.env.LEVEL,
        currentDepth(),
        await outcome(() => announceFanOut({ intent: 'three', leaves: 3 })),
      ]);
      return dispatch({ ...child, cwd: '..' });
    };
    expect(await play(main, { config })).toEqual(['1', 1, 'FAN_OUT_LIMIT']);
  });
});

describe('a spawn from level 2', () => {
  test('is refused by every route before the child starts', async () => {
    const answers = await play(({ asSubagent, outcome, shell, fs, ...kit }) =>
      asSubagent(async () => [
        ...(await Promise.all([kit.assertCanSpawn, kit.nextDepth, kit.subagentEnv].map(outcome))),
        await outcome(() => kit.runSubagent({ task: 'Go' }, () => fs.writeFileSync('started', ''))),
        await outcome(() => kit.dispatchSubagent({ task: 'Go' }, shell(': > started'))),
        fs.existsSync('started'),
      ]),
    );
    expect(answers).toEqual([...Array(5).fill('DEPTH_LIMIT'), false]);
  });

  test('has exactly five leaves, however many processes race', async () => {
    const answers = await play(({ announceFanOut, asSubagent, exec, nextDepth, node, outcome, times }) =>
      asSubagent(async () => {
        announceFanOut({ intent: 'a pool' });
        const racer = node(async ({ fs, until, ...kit }) => {
          fs.writeFileSync(`ready-${process.pid}`, '');
          await until(() => fs.readdirSync('.').filter((name) => name.startsWith('ready')).length === 4);
          return kit.times(3, () => kit.outcome(kit.nextDepth));
        });
        return [await outcome(nextDepth), ...(await times(4, () => exec(racer))).flat(), await outcome(nextDepth)];
      }),
    );
    expect([count(answers, 'allowed'), count(answers, 'FAN_OUT_LIMIT')]).toEqual([5, 9]);
  });

  test('keeps its first total; a failed leaf counts and a refused context does not', async () => {
    const answers = await play(({ announceFanOut, asSubagent, outcome, runSubagent }) =>
      asSubagent(async () => {
        const leaf = (context) => outcome(() => runSubagent({ task: 'Fail', context }, () => Promise.reject(1)));
        announceFanOut({ intent: 'one', leaves: 1 });
        announceFanOut({ intent: 'five after all' });
        return [await leaf([{ role: 'assistant', content: 'Hello.' }]), await leaf(), await leaf()];
      }),
    );
    expect(answers).toEqual(['CONTEXT_LEAK', 'allowed', 'FAN_OUT_LIMIT']);
  });

  test('needs a sound announcement, which a leaf cannot make', async () => {
    const answers = await play(({ announceFanOut, asSubagent, canSpawn, outcome }) =>
      asSubagent(async () => {
        const plans = [null, { intent: ' ' }, ...[6, 0, 1.5, '2'].map((leaves) => ({ intent: 'why', leaves }))];
        const bad = await Promise.all(plans.map((plan) => outcome(() => announceFanOut(plan))));
        const before = canSpawn();
        announceFanOut({ intent: 'why' });
        return [...bad, before, await asSubagent(() => outcome(() => announceFanOut({ intent: 'more' })))];
      }),
    );
    expect(answers).toEqual([...Array(6).fill('FAN_OUT_LIMIT'), false, 'DEPTH_LIMIT']);
  });
});

test('a limit at the orchestrator forbids every spawn', async () => {
  const main = ({ announceFanOut, nextDepth, outcome }) =>
    Promise.all([() => announceFanOut({ intent: 'why' }), nextDepth].map(outcome));
  expect(await play(main, { config: { depth: { limit: 1 } } })).toEqual(['DEPTH_LIMIT', 'DEPTH_LIMIT']);
});
