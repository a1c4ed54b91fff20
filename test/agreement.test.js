// The analyzer and the runtime judge the same generated programs. For a long run:
//   AGREEMENT_COUNT=5000 AGREEMENT_SEED=7 npx vitest run test/agreement.test.js
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { disagreementOf, isReported, violationsOf } from './agreement/compare.js';
import { programOf } from './agreement/program.js';
import { recipes } from './agreement/recipes.js';
import { Sandbox } from './agreement/sandbox.js';
import { reproductionsOf } from './agreement/shrink.js';

const count = Number(process.env.AGREEMENT_COUNT ?? 150);
const sampling = { seed: Number(process.env.AGREEMENT_SEED ?? 1), numRuns: count, unbiased: true };
const timeout = 120_000 + count * 500;

let sandbox;
const trials = [];

beforeAll(async () => {
  sandbox = new Sandbox();
  for (const [index, recipe] of fc.sample(recipes, sampling).entries()) {
    const program = programOf(recipe);
    const { analysis, run } = await sandbox.observe(program);
    // The rest of an analysis is lazy, and would keep the whole project in memory.
    const { findings, unresolved, errors } = analysis;
    trials.push({ index, recipe, program, run, analysis: { findings, unresolved, errors } });
  }
}, timeout);

afterAll(() => sandbox.close());

const failuresOf = (some) =>
  some
    .map((trial) => ({ ...trial, disagreement: disagreementOf(trial.program, trial) }))
    .filter((trial) => trial.disagreement);
const violating = (code) => trials.filter(({ program, run }) => violationsOf(program, run).includes(code));
const CODES = ['DEPTH_LIMIT', 'FAN_OUT_LIMIT', 'MEMORY_WRITE', 'CONTEXT_LEAK'];

test('each violation is a finding or unresolved, and a compliant program has no finding', { timeout }, async () => {
  const failures = failuresOf(trials);
  const reproductions = await reproductionsOf(failures, sampling, sandbox);
  expect(failures.length, `Seed ${sampling.seed}:\n\n${reproductions.join('\n\n')}\n\n`).toBe(0);
});

test.each(CODES)('a fair share of the programs end in %s, and few of those are merely unresolved', (code) => {
  const some = violating(code);
  expect(some.length).toBeGreaterThan(count / 30);
  const excused = some.filter(({ analysis }) => !isReported(code, analysis) && analysis.unresolved.length > 0);
  expect(excused.length).toBeLessThan(some.length / 4);
});

test('a fair share of the programs are compliant', () => {
  expect(trials.filter(({ program }) => program.isCompliant).length).toBeGreaterThan(count / 4);
});

// The one miss that the comparison excuses. When this fails, remove `isKnownLimit`.
test('known limit: a branch on the depth variable passes for a guard in a subagent that has no process', async () => {
  const plain = { deed: 'spawn', level: 2, chain: [], entry: 'inline', guard: 'depth variable' };
  const program = programOf({ ...trials[0].recipe, ...plain });
  const { analysis, run } = await sandbox.observe(program);
  expect(run.violations).toEqual(['DEPTH_LIMIT']);
  expect(analysis.findings).toEqual([]);
});

test('an analysis that sees only the main file is caught', async () => {
  const blinded = [];
  for (const { program } of trials.slice(0, 40))
    blinded.push({ program, ...(await sandbox.observe(program, (name) => name === program.main)) });
  expect(failuresOf(blinded).filter(({ disagreement }) => disagreement.startsWith('missed')).length).toBeGreaterThan(3);
});
