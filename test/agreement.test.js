// The analyzer and the runtime judge the same generated programs. For a long run:
//   AGREEMENT_COUNT=5000 AGREEMENT_SEED=7 npx vitest run test/agreement.test.js
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { disagreementOf, isReported, isUnresolved, violationsOf } from './agreement/compare.js';
import { programOf } from './agreement/program.js';
import { pythonProgram } from './agreement/python.js';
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

test(
  'each violation is a finding or unresolved at its site, and a compliant program has no finding',
  { timeout },
  async () => {
    const failures = failuresOf(trials);
    const reproductions = await reproductionsOf(failures, sampling, sandbox);
    expect(failures.length, `Seed ${sampling.seed}:\n\n${reproductions.join('\n\n')}\n\n`).toBe(0);
  },
);

test.each(CODES)('a fair share of the programs end in %s, and few of those are merely unresolved', (code) => {
  const some = violating(code);
  expect(some.length).toBeGreaterThan(count / 30);
  const excused = some.filter(
    ({ program, analysis }) => !isReported(code, analysis) && isUnresolved(program, analysis),
  );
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

test('a miss is excused by an unresolved site, and by no other place', () => {
  const { program, run } = trials.find(({ program }) => program.violation && !program.isKnownLimit);
  const [{ file, text }] = program.sites;
  const start = program.files[file].indexOf(text);
  const withUnresolved = (place) => {
    const unresolved = [{ file: path.resolve(file), ...place }];
    return disagreementOf(program, { run, analysis: { findings: [], errors: [], unresolved } });
  };
  expect(withUnresolved({ start, end: start + text.length })).toBeUndefined();
  expect(withUnresolved({ start: 0, end: 1 })).toMatch(/^missed/);
});

test('an analysis that sees only the main file is caught', async () => {
  const blinded = [];
  for (const { program } of trials.slice(0, 40))
    blinded.push({ program, ...(await sandbox.observe(program, (name) => name === program.main)) });
  expect(failuresOf(blinded).filter(({ disagreement }) => disagreement.startsWith('missed')).length).toBeGreaterThan(3);
});

test('the two layers also agree on children that are written in Python', { timeout }, async () => {
  const failures = [];
  for (let index = 0; index < count / 3; index++) {
    const program = pythonProgram(sampling.seed * count + index);
    const disagreement = disagreementOf(program, await sandbox.observe(program));
    if (disagreement) failures.push({ disagreement, files: program.files });
  }
  expect(failures).toEqual([]);
});
