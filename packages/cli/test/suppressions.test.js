// `check` beside the real ESLint and the real oxlint.
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { BARE_SPAWN } from '../../../test/support/samples.js';
import { REPOSITORY, tempProject } from '../../../test/support/temp-project.js';

const RULE = 'subagent-doctrine/require-subagent-depth';
const PLUGIN = path.join(REPOSITORY, 'packages/eslint-plugin-subagent-doctrine/dist/index.js');
const ONE_MORE = `${BARE_SPAWN}spawnSubagent({ task: 'Sort' });\n`;

async function check(project, args = [], options = {}) {
  const { status, stdout } = await project.cli(['check', '--format=json', ...args], options);
  const { findings, summary } = JSON.parse(stdout);
  return { status, files: findings.map(({ file }) => file), summary };
}

describe('eslint-suppressions.json', () => {
  const counts = { 'src/a.js': { [RULE]: { count: 1 } } };

  test("covers what it covers in ESLint, and one finding too many brings back its file's others", async () => {
    const project = tempProject({
      'eslint.config.mjs': `import doctrine from ${JSON.stringify(PLUGIN)};\nexport default doctrine.configs.recommended;`,
      'src/grows.js': BARE_SPAWN,
      'src/shrinks.js': ONE_MORE,
      'src/stays.js': BARE_SPAWN,
    });
    const eslint = (...args) => project.run('node_modules/eslint/bin/eslint.js', args);
    await eslint('--suppress-all');
    expect(await check(project, [], { cwd: 'src' })).toMatchObject({ status: 0, summary: { suppressed: 4 } });

    project.write({ 'src/grows.js': ONE_MORE, 'src/shrinks.js': BARE_SPAWN, 'src/new.js': BARE_SPAWN });
    const results = JSON.parse((await eslint('--format=json', '--pass-on-unpruned-suppressions')).stdout);
    const files = results.flatMap(({ filePath, messages }) =>
      messages.map(() => path.relative(project.root, filePath)),
    );
    expect(files).toEqual(['src/grows.js', 'src/grows.js', 'src/new.js']);
    expect(await check(project)).toMatchObject({ status: 1, files, summary: { suppressed: 2 } });
  });

  test('may lie elsewhere, and is counted in the summary', async () => {
    const project = tempProject({ 'src/a.js': BARE_SPAWN, 'ci/old.json': counts });
    const { stdout } = await project.cli(['check', '--suppressions', 'ci/old.json']);
    expect(stdout).toMatch(/^No new findings, 1 in ESLint's suppressions /);
  });

  test('leaves warnings alone', async () => {
    const config = { rules: { 'require-subagent-depth': 'warn' } };
    const files = { 'src/a.js': BARE_SPAWN, 'eslint-suppressions.json': counts, 'subagent-doctrine.json': config };
    expect((await check(tempProject(files))).files).toEqual(['src/a.js']);
  });

  test.each(['<<<<<<< HEAD', '[]', 'null'])('is status 2 when it holds %s', async (text) => {
    const result = await tempProject({ 'a.js': BARE_SPAWN, 'eslint-suppressions.json': text }).cli(['check']);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('eslint-suppressions.json') });
  });
});

test("oxlint's comments silence what they silence in oxlint", async () => {
  const comments = [
    '// oxlint-disable',
    `/* oxlint-disable ${RULE} */`,
    `// oxlint-disable-next-line ${RULE} -- the gateway adds it`,
    `// oxlint-disable-next-line no-console ${RULE}`,
    `// oxlint-disable-next-line no-console, ${RULE}`,
    '// oxlint-disable-next-line require-subagent-depth',
    '// oxlint-disable-line',
    '/* oxlint-disable */ /* eslint-enable */',
    '/* eslint-disable */ // oxlint-enable',
    `/* oxlint ${RULE}: off */`,
  ];
  const project = tempProject({
    '.oxlintrc.json': { jsPlugins: [PLUGIN], categories: { correctness: 'off' }, rules: { [RULE]: 'error' } },
    ...Object.fromEntries(comments.map((comment, index) => [`${index}.js`, `${comment}\nspawnSubagent({});\n`])),
  });
  const { diagnostics } = JSON.parse((await project.run('node_modules/oxlint/bin/oxlint', ['--format=json'])).stdout);
  const files = diagnostics.map(({ filename }) => filename).sort();
  expect(files).toEqual(['5.js', '6.js', '7.js', '8.js', '9.js']);
  expect((await check(project)).files).toEqual(files);
});
