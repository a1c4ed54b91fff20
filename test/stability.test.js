// A change that means nothing changes no finding. For a long run:
//   STABILITY_COUNT=500 STABILITY_SEED=1000 npx vitest run test/stability.test.js
import fs from 'node:fs';
import path from 'node:path';
import { displayPath, inspect } from '@subagent-doctrine/analyzer';
import { describe, expect, test } from 'vitest';
import { analyze, ROOT } from './plumbing/analyze.js';
import { planOf, programOf } from './plumbing/program.js';
import { run } from './plumbing/run.js';
import { addNamesakes, NAMESAKES } from './stability/namesakes.js';
import { rename } from './stability/rename.js';
import { reorder } from './stability/reorder.js';
import { seeded } from './support/random.js';
import { FIXTURES, readFiles, tempProject } from './support/temp-project.js';

const count = Number(process.env.STABILITY_COUNT ?? 25);
const first = Number(process.env.STABILITY_SEED ?? 1);

const CHANGES = {
  'renaming locals, parameters and fields': rename,
  'reordering lists': reorder,
  'adding files with namesakes': addNamesakes,
};

/** Where each finding and its sites are. The wording is left out, since it holds names. */
function summarize({ findings, errors }, root) {
  expect(errors).toEqual([]);
  const place = ({ file, line }) => `${displayPath(root, file)}:${line}`;
  return findings
    .filter((finding) => !place(finding).startsWith(NAMESAKES))
    .map((finding) => [place(finding), finding.rule, ...finding.sites.map(place).sort()].join(' '))
    .sort();
}

describe('in generated programs', { timeout: 60_000 + count * 500 }, () => {
  const programs = Array.from({ length: count }, (_, index) => programOf(first + index));
  const isOwn = (property) => !['task', 'subagent_depth'].includes(property);
  const findingsOf = (some) =>
    Object.fromEntries(some.map(({ seed, files }) => [seed, summarize(analyze(files), ROOT)]));

  test.each(Object.keys(CHANGES))('%s changes no finding', (change) => {
    const changed = programs.map((one) => ({ ...one, files: CHANGES[change](one.files, seeded(one.seed), isOwn) }));
    expect(changed).not.toEqual(programs);
    expect(run(changed), 'The change broke a program.').toEqual(programs.map(planOf));

    const before = findingsOf(programs);
    expect(Object.values(before).flat()).not.toEqual([]);
    expect(findingsOf(changed)).toEqual(before);
  });
});

describe.each(fs.readdirSync(FIXTURES))('in the %s fixtures', (group) => {
  test.each(fs.readdirSync(path.join(FIXTURES, group)))('no change matters to %s', (name) => {
    const files = readFiles(path.join(FIXTURES, group, name));
    const findingsOf = (some) => {
      const { root } = tempProject(some);
      return summarize(inspect({ cwd: root }), root);
    };
    const before = findingsOf(files);
    for (const [change, apply] of Object.entries(CHANGES))
      expect.soft(findingsOf(apply(files, seeded(first))), change).toEqual(before);
  });
});
