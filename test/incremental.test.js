// After any edits, a live project has the findings of a cold run. For a long run:
//   INCREMENTAL_EDITS=200 INCREMENTAL_SEED=1000 npx vitest run test/incremental.test.js
import fs from 'node:fs';
import path from 'node:path';
import { Project } from '@subagent-doctrine/analyzer';
import { inlinePolicy } from '@subagent-doctrine/policy';
import { describe, expect, test, vi } from 'vitest';
import { ROOT } from './plumbing/analyze.js';
import { programOf } from './plumbing/program.js';
import { EDITS } from './stability/edits.js';
import { seeded } from './support/random.js';
import { FIXTURES, readFiles } from './support/temp-project.js';

const count = Number(process.env.INCREMENTAL_EDITS ?? 8);
const seed = Number(process.env.INCREMENTAL_SEED ?? 1);

function open(files, config = {}) {
  const project = new Project(inlinePolicy(config, ROOT, 'test'));
  update(project, {}, files);
  return project;
}

function update(project, before, after) {
  for (const name of Object.keys(before)) if (!(name in after)) project.delete(path.join(ROOT, name));
  for (const [name, text] of Object.entries(after)) project.set(path.join(ROOT, name), text);
}

/** With every site's chain, which is a getter. */
const plain = (findings) => JSON.parse(JSON.stringify(findings));

function editAtRandom(first, config, random) {
  const live = open(first, config);
  live.findings();
  const history = [];
  for (let files = first; history.length < count;) {
    // Going back also brings deleted files back, and keeps the program from falling apart.
    const edit = random.chance(0.2) ? 'back to the start' : random.pick(Object.keys(EDITS));
    const next = EDITS[edit]?.(files, random) ?? first;
    history.push(edit);
    update(live, files, next);
    files = next;
    const cold = open(files, config).analyze().findings;
    const placed = cold.flatMap((finding) => [finding, ...finding.sites]);
    expect(
      placed.filter(({ file }) => !live.mayHaveFindings(file)),
      history.join(', '),
    ).toEqual([]);
    // An editor asks about one file, so edits can pile up before all are asked for.
    if (random.chance(0.6)) expect(plain(live.findings()), history.join(', ')).toEqual(plain(cold));
  }
}

describe('random edits', { timeout: 10_000 + count * 1000 }, () => {
  test.each([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])('to generated program %i', (index) => {
    editAtRandom(programOf(seed + index).files, {}, seeded(seed + index));
  });

  const fixtures = fs
    .readdirSync(FIXTURES)
    .flatMap((group) => fs.readdirSync(path.join(FIXTURES, group)).map((name) => `${group}/${name}`));
  test.each(fixtures)('to %s', (name) => {
    const files = Object.entries(readFiles(path.join(FIXTURES, name)));
    const [, config = '{}'] = files.find(([file]) => file === 'subagent-doctrine.json') ?? [];
    const sources = files.filter(([file]) => /\.(?:[cm]?[jt]sx?|py|sh|md)$/.test(file));
    editAtRandom(Object.fromEntries(sources), JSON.parse(config), seeded(`${seed} ${name}`));
  });
});

describe('an edit', () => {
  const FILES = {
    'worker.js': `import { start } from './start.js';
      import { report } from './report.js';
      /** @subagent */
      export function work(task) {
        report(task);
        start(task);
      }`,
    'start.js': `export function start(task) {
        spawnSubagent({ task, subagent_depth: 3 });
      }`,
    'report.js': `export function report(task) {
        if (task.length > 80) process.stdout.write('A long task');
      }`,
  };

  function analysesAfter(name, from, to) {
    const project = open(FILES);
    expect(project.findings().map(({ rule }) => rule)).toContain('no-nested-spawn');
    const analyze = vi.spyOn(project, 'analyze');
    const files = { ...FILES, [name]: FILES[name].replace(from, to) };
    expect(files).not.toEqual(FILES);
    update(project, FILES, files);
    expect(plain(project.findings())).toEqual(plain(open(files).analyze().findings));
    return analyze.mock.calls.length;
  }

  test.each([
    ['adds a comment above a site', 'start.js', '{\n', '{\n// Soon.\n\n'],
    ['spreads a site over lines', 'start.js', '{ task, ', '{\ntask,\n'],
    ['adds idle code beside a site', 'start.js', '{\n', "{\nconst words = task.split(' ').map((w) => w.trim());\n"],
    ['adds a helper that nothing uses', 'start.js', /^/, 'export const tidy = (text) => text.trim().slice(1);\n'],
    ['adds a private one', 'worker.js', /$/, '\nfunction tidy(text) { return text.trim(); }'],
    ['changes a test that guards no site', 'report.js', '> 80', '< 3 || task === String(80)'],
    ['changes a text that reaches no site', 'report.js', 'A long', 'A very long'],
  ])('that %s needs no analysis', (_what, ...edit) => {
    expect(analysesAfter(...edit)).toBe(0);
  });

  test.each([
    ['adds a test on the way to a site', 'worker.js', 'start(task)', 'if (task) start(task)'],
    ['adds a spawn where there was none', 'report.js', 'process.stdout.write', 'spawnSubagent'],
    ['adds an export that another file may name', 'start.js', /$/, '\nexport const report = (text) => text.trim();'],
  ])('that %s needs one', (_what, ...edit) => {
    expect(analysesAfter(...edit)).toBe(1);
  });

  test('that adds a helper to a module whose exports are searched changes the findings', () => {
    const before = {
      'names.js': `export const draft = () => 'draft.txt';`,
      'save.js': `import fs from 'node:fs';
        import * as names from './names.js';
        export const save = (kind) => fs.writeFileSync(names[kind](), '');`,
    };
    const project = open(before);
    expect(project.findings()).toEqual([]);
    update(project, before, {
      ...before,
      'names.js': `${before['names.js']} export const lasting = () => 'MEMORY.md';`,
    });
    expect(project.findings().map(({ rule }) => rule)).toEqual(['no-canonical-memory-write']);
  });

  test.each([
    ['keeps a list', 'const seen = []; export const note = (task) => seen.push(task);', false],
    ['calls a spawn', "import { start } from './start.js'; start('Dig');", true],
    ['writes a file', "import fs from 'node:fs'; fs.rmSync('MEMORY.md');", true],
    ['declares a subagent', '/** @subagent */ export function more() {}', true],
  ])('to a file with no part in any site, which then %s', (_what, added, mayHaveFindings) => {
    const project = open(FILES);
    project.findings();
    update(project, FILES, { ...FILES, 'report.js': `${FILES['report.js']}\n${added}` });
    expect(project.mayHaveFindings(path.join(ROOT, 'report.js'))).toBe(mayHaveFindings);
    expect(project.mayHaveFindings(path.join(ROOT, 'worker.js'))).toBe(true);
  });
});
