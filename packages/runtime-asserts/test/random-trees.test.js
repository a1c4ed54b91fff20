import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeProject, MEMORY } from './project.js';

const pause = fc.nat(3);
const write = fc.record({ pause, write: fc.constantFrom('sync', 'callback', 'promise', 'handle', 'stream') });
const announce = fc.record({ pause: fc.constant(0), announce: fc.integer({ min: 1, max: 6 }) });

/** What one agent does, all at once. It tries to go two levels deeper than it may. */
function steps(level) {
  if (level > 4) return fc.array(write, { maxLength: 2 });
  const route = fc.oneof(
    { arbitrary: fc.constant('function'), weight: 15 },
    { arbitrary: fc.constant('process'), weight: 1 },
  );
  const spawn = { arbitrary: fc.record({ pause, route, spawn: steps(level + 1) }), weight: level === 2 ? 5 : 2 };
  return fc.array(fc.oneof(write, announce, spawn), { maxLength: [5, 16, 3, 2][level - 1], size: 'max' });
}

/** Returns what this agent and each one under it saw. */
async function act(kit, plan, name = 'w') {
  const { fs, fsp, once } = kit;
  const writers = {
    sync: (line) => fs.appendFileSync('MEMORY.md', line),
    callback: (line) => new Promise((resolve) => fs.appendFile('MEMORY.md', line, resolve)),
    promise: (line) => fsp.appendFile('MEMORY.md', line),
    handle: (line) => fsp.open('MEMORY.md', 'a').then((handle) => handle.write(line).then(() => handle.close())),
    stream: (line) => once(fs.createWriteStream('MEMORY.md', { flags: 'a' }).end(line), 'close'),
  };
  const seen = { level: kit.currentDepth(), lines: [], total: 0, children: [], overCap: 0 };

  async function take(step, id) {
    await kit.sleep(step.pause);
    if (step.write) {
      seen.lines.push(id);
      await writers[step.write](`${id}\n`);
    } else if (step.announce) {
      kit.announceFanOut({ intent: id, leaves: step.announce });
      seen.total ||= step.announce;
    } else {
      const result = await (step.route === 'process'
        ? kit.dispatchSubagent({ task: id }, kit.node(act, step.spawn, id))
        : kit.runSubagent({ task: id }, () => act(kit, step.spawn, id)));
      const kept = result.ignoredWrites[0] ? kit.read(result.ignoredWrites[0].keptAt) : '';
      seen.children.push({ ...kit.valueOf(result), kept, changed: result.changedMemory });
    }
  }

  const answers = await Promise.all(plan.map((step, index) => kit.outcome(() => take(step, `${name}.${index}`))));
  seen.overCap = answers.filter((answer, index) => plan[index].spawn && answer === 'FAN_OUT_LIMIT').length;
  return seen;
}

test('random spawn trees and writes keep the doctrine', { timeout: 300_000 }, async () => {
  let refusedLeaves = 0;

  function check({ level, total, children, overCap }, expectedLevel) {
    expect(level).toBe(expectedLevel);
    expect(children.length).toBeLessThanOrEqual([Infinity, Math.min(total, 5), 0][level - 1]);
    if (overCap > 0) expect(children.length).toBe(total);
    refusedLeaves += overCap;
    for (const child of children) {
      expect(child.kept.split('\n')).toEqual(expect.arrayContaining(child.lines));
      expect(child.changed).toBeUndefined();
      check(child, level + 1);
    }
  }

  const holds = fc.asyncProperty(steps(1), async (plan) => {
    const project = makeProject();
    const wednesday = await project.play(act, { args: [plan], register: true });
    check(wednesday, 1);
    const landed = project.read('MEMORY.md').slice(MEMORY.length).split('\n').filter(Boolean);
    expect(landed.sort()).toEqual(wednesday.lines.sort());
  });
  await fc.assert(holds, { seed: 2031, numRuns: 50 });
  expect(refusedLeaves).toBeGreaterThan(0);
});
