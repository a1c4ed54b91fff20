// Generated programs lose the kit, get it back from `fix`, and are run. For a long run:
//   AGREEMENT_COUNT=1000 AGREEMENT_SEED=7 npx vitest run test/agreement-fix.test.js
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { retrofit } from '@subagent-doctrine/codemods';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { IN_PROCESS } from './agreement/entries.js';
import { HOST, withoutKit } from './agreement/legacy.js';
import { programOf } from './agreement/program.js';
import { recipes, shapesOf } from './agreement/recipes.js';
import { TASK_ROUTES } from './agreement/spawns.js';
import { TARGETS } from './agreement/writes.js';
import { REPOSITORY } from './support/temp-project.js';
import { writeFiles } from './support/write-files.js';

const count = Number(process.env.AGREEMENT_COUNT ?? 80);
const sampling = { seed: Number(process.env.AGREEMENT_SEED ?? 1), numRuns: count, unbiased: true };
const legacyRecipes = recipes.filter(
  ({ deed, entry, route }) => deed !== 'leak' && entry in IN_PROCESS && !(route in TASK_ROUTES),
);

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agreement-fix-')));
const at = (name) => path.join(root, name);
const trials = [];
let runner;

/** How often the deed started a child, and what became of the files that it may write. */
async function effectsOf(folder, main) {
  const watched = ['starts', ...Object.keys(TARGETS)];
  writeFiles(root, Object.fromEntries(watched.map((name) => [name, name === 'starts' ? '' : 'x'])));
  runner.send(path.join(folder, main));
  const [{ crash }] = await once(runner, 'message', { signal: AbortSignal.timeout(30_000) });
  fs.rmSync(folder, { recursive: true });
  const [starts, ...texts] = watched.map((name) => fs.existsSync(at(name)) && fs.readFileSync(at(name), 'utf8'));
  return { crash, starts: starts.length, changed: watched.slice(1).filter((_, index) => texts[index] !== 'x') };
}

beforeAll(
  async () => {
    const setting = { 'seed.txt': 'seed', 'hermes_dispatch.py': '#!/bin/sh\nprintf . >> starts\n' };
    writeFiles(
      root,
      { ...setting, 'subagent-doctrine.json': '{}', 'node_modules/agent-host/index.js': HOST },
      { mode: 0o755 },
    );
    const scope = 'node_modules/@subagent-doctrine';
    fs.symlinkSync(path.join(REPOSITORY, scope), at(scope), 'junction');
    runner = fork(new URL('agreement/runner.js', import.meta.url), {
      cwd: root,
      execArgv: ['--no-warnings', '--require', '@subagent-doctrine/runtime-asserts/register'],
      env: { PATH: process.env.PATH },
    });

    for (const [index, recipe] of fc.sample(legacyRecipes, sampling).entries()) {
      const { files, main, config, violation, isCompliant } = programOf(recipe);
      const lay = (name, texts) => (writeFiles(at(`${name}${index}`), texts), at(`${name}${index}`));
      const withKit = await effectsOf(lay('kit', files), main);
      const before = await effectsOf(lay('before', withoutKit(files)), main);

      const folder = lay('after', withoutKit(files));
      writeFiles(root, { 'subagent-doctrine.json': JSON.stringify(config) });
      const { left, unbound } = await retrofit({ cwd: root, paths: [folder], force: true });
      const { changes: again } = await retrofit({ cwd: root, paths: [folder], dryRun: true });
      const code = Object.keys(files).map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
      const after = await effectsOf(folder, main);
      const name = `${index}: ${shapesOf(recipe).join(', ')}\n${code.join('\n')}`;
      const usesKit = Object.values(withoutKit(files)).some((text) => text.includes('@subagent-doctrine'));
      const isListed = left.length + unbound.length > 0;
      trials.push({ name, violation, isCompliant, usesKit, isListed, again, withKit, before, after });
    }
  },
  120_000 + count * 1000,
);

afterAll(() => {
  runner.kill();
  fs.rmSync(root, { recursive: true, force: true });
});

const fixed = (picks = () => true) => trials.filter((trial) => !trial.isListed && picks(trial));

test('few programs keep a site that is not bound, and a second run changes none', () => {
  expect(fixed().length).toBeGreaterThan(count * 0.9);
  for (const { name, again } of trials) expect(again, name).toEqual([]);
});

test('no spawn past the limit starts', () => {
  const some = fixed(({ violation, before }) => violation === 'DEPTH_LIMIT' && before.starts > 0);
  expect(some.length).toBeGreaterThan(count / 20);
  for (const { name, after } of some) expect(after.starts, name).toBe(0);
});

test("no subagent's write lands", () => {
  const some = fixed(({ violation, before }) => violation === 'MEMORY_WRITE' && before.changed.length > 0);
  expect(some.length).toBeGreaterThan(count / 40);
  for (const { name, after } of some) expect(after.changed, name).toEqual([]);
});

test('a compliant program behaves as before', () => {
  const some = fixed(({ isCompliant, usesKit }) => isCompliant && !usesKit);
  expect(some.length).toBeGreaterThan(count / 40);
  for (const { name, before, after } of some) expect(after, name).toEqual(before);
});

test('every program behaves as the one that was written with the kit, so each leaf is claimed once', () => {
  for (const { name, withKit, after } of fixed()) expect(after, name).toEqual(withKit);
});
