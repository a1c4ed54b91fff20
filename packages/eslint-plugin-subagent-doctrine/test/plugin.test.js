import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { RuleTester } from '@typescript-eslint/rule-tester';
import doctrine from 'eslint-plugin-subagent-doctrine';
import { afterAll, describe, expect, test } from 'vitest';
import { BARE_SPAWN, ENTRY, SOUND_SPAWN, SPAWNING_HELPER } from '../../../test/support/samples.js';
import { REPOSITORY, tempProject } from '../../../test/support/temp-project.js';
import { brief, configFile, createEslint, PLUGIN_FILE, VERSIONS } from './helpers.js';

describe.each(VERSIONS)('ESLint $version', ({ ESLint, bin }) => {
  test('recommended lints every JavaScript and TypeScript extension', async () => {
    const typed = `${BARE_SPAWN}export const size: number = 1;`;
    const project = tempProject({
      ...{ 'a.js': `${BARE_SPAWN}export const view = <p />;`, 'a.jsx': BARE_SPAWN, 'a.mjs': BARE_SPAWN },
      ...{ 'a.ts': typed, 'a.mts': typed, 'a.cts': typed, 'a.tsx': typed },
      'a.cjs': "const { spawnSubagent } = require('@acme/agents');\nspawnSubagent({ task: 'Review' });",
    });
    const extensions = ['cjs', 'cts', 'js', 'jsx', 'mjs', 'mts', 'ts', 'tsx'];
    expect(brief(await createEslint(project, { ESLint }).lintFiles('.')).sort()).toEqual(
      extensions.map((extension) => `a.${extension}:2 require-subagent-depth`),
    );
  });

  test.each([
    ['recommended', 2],
    ['warn', 1],
    ['rules', 2],
  ])('configs.%s reports at severity %i', async (name, severity) => {
    const eslint = createEslint(tempProject({ 'a.js': BARE_SPAWN }), { ESLint, config: doctrine.configs[name] });
    const [{ messages }] = await eslint.lintFiles('.');
    expect(messages).toMatchObject([{ severity }]);
  });

  test('gives the findings that check gives, to the column and the word', async () => {
    const spawn = "spawnSubagent({ task: 'Review' });";
    const rule = 'subagent-doctrine/require-subagent-depth';
    const project = tempProject({
      '.gitignore': 'dist\n',
      'dist/a.js': BARE_SPAWN,
      'a.test.js': BARE_SPAWN,
      'entry.js': ENTRY,
      'helper.js': SPAWNING_HELPER,
      'inner/subagent-doctrine.json': { depth: { key: 'level', env: 'LEVEL' } },
      'inner/a.js': SOUND_SPAWN,
      'windows.ts': `\uFEFF#!/usr/bin/env node\r\nconst title = '日本語 🎉'; ${spawn}\r\n`,
      'off.js': `/* eslint ${rule}: off */\n${spawn}`,
      'warned.js': `/* eslint "${rule}": ["warn"] */\n${spawn}`,
      'comments.js': [
        `// eslint-disable-next-line no-undef, ${rule} -- the gateway adds it\n${spawn}`,
        `${spawn} // eslint-disable-line`,
        `${spawn} // eslint-disable-line subagent-doctrine/no-context-leak`,
        `/* eslint-disable-next-line\n   ${rule} */\n${spawn}`,
        `const text = '// eslint-disable-next-line';\n${spawn}`,
        `// eslint-disable\n${spawn}`,
        `${spawn} /* eslint-disable */ ${spawn}`,
        `/* eslint-enable ${rule} */\n${spawn}`,
        `/* eslint-disable ${rule} */\n${spawn}\n/* eslint-enable */\n${spawn}`,
      ].join('\n'),
    });

    const results = await createEslint(project, { ESLint }).lintFiles('.');
    const fromEslint = results.flatMap(({ filePath, messages }) =>
      messages
        .filter(({ ruleId }) => ruleId)
        .map(({ ruleId, severity, line, column, endLine, endColumn, message }) => ({
          ...{ rule: ruleId.split('/')[1], severity: severity === 2 ? 'error' : 'warn' },
          ...{ file: path.relative(project.root, filePath), line, column, endLine, endColumn, message },
        })),
    );
    const { findings } = JSON.parse((await project.cli(['check', '--format', 'json'])).stdout);
    expect(findings).toHaveLength(10);
    expect(findings).toMatchObject(fromEslint.toSorted((a, b) => a.file.localeCompare(b.file)));
  });

  test('a broken config ends the run with status 2, naming the file and the key', async () => {
    const files = { 'eslint.config.mjs': configFile(), 'subagent-doctrine.json': { spawner: [] }, 'a.js': '' };
    const { status, stderr } = await tempProject(files).run(bin, ['--cache']);
    expect(status).toBe(2);
    expect(stderr).toMatch(/subagent-doctrine\.json: unknown key "spawner"/);
  });
});

describe('settings', () => {
  const files = {
    'subagent-doctrine.json': {},
    'other.json': { spawners: [{ call: 'launch' }] },
    'a.js': "import { launch } from '@acme/fleet';\nlaunch({ task: 'Review' });",
  };

  test.each([[{ spawners: [{ call: 'launch' }] }], ['other.json']])('%j wins over the file', async (value) => {
    const project = tempProject(files);
    expect(brief(await createEslint(project).lintFiles('.'))).toEqual([]);
    const eslint = createEslint(project, { settings: { 'subagent-doctrine': value } });
    expect(brief(await eslint.lintFiles('.'))).toEqual(['a.js:2 require-subagent-depth']);
  });

  test.each([
    [{ guard: [] }, /settings\['subagent-doctrine'\]: unknown key "guard"/],
    ['absent.json', /absent\.json: cannot be read/],
    [true, /must be a config or its path/],
  ])('%j is refused', async (value, message) => {
    const eslint = createEslint(tempProject(files), { settings: { 'subagent-doctrine': value } });
    await expect(eslint.lintFiles('.')).rejects.toThrow(message);
  });
});

describe('code with no file on disk', () => {
  Object.assign(RuleTester, { afterAll, describe, it: test });
  const filename = path.join(os.tmpdir(), 'no-such-folder', 'a.ts');
  new RuleTester().run('valid-subagent-depth', doctrine.rules['valid-subagent-depth'], {
    valid: [{ filename, code: SOUND_SPAWN }],
    invalid: [{ filename, code: SOUND_SPAWN.replace('2', '1'), errors: [{ messageId: 'violation', line: 2 }] }],
  });

  test('is analysed with no name at all', async () => {
    expect(brief(await createEslint(tempProject()).lintText(BARE_SPAWN))).toEqual(['<text>:2 require-subagent-depth']);
  });

  test('sees the project, and leaves no trace in it', async () => {
    const eslint = createEslint(tempProject({ 'entry.js': ENTRY, 'lib/helper.js': SPAWNING_HELPER }));
    expect(brief(await eslint.lintText(ENTRY, { filePath: 'lib/new.js' }))).toEqual(['new.js:4 no-nested-spawn']);
    await eslint.lintText(SPAWNING_HELPER, { filePath: 'helper.js' });
    expect(brief(await eslint.lintFiles('entry.js'))).toEqual([]);
  });
});

test("a file past the analyzer's limits is reported once, not passed as clean", async () => {
  const project = tempProject({ 'deep.js': `export default ${'['.repeat(550)}${']'.repeat(550)};` });
  const [{ messages }] = await createEslint(project).lintFiles('.');
  expect(messages).toMatchObject([{ messageId: 'notAnalyzed', message: expect.stringContaining('nested') }]);
});

test('require() gives the plugin itself', () => {
  expect(Object.keys(createRequire(import.meta.url)('eslint-plugin-subagent-doctrine').configs)).toContain(
    'recommended',
  );
});

test('oxlint loads the plugin and gets its findings across files', async () => {
  const rules = Object.fromEntries(Object.keys(doctrine.rules).map((name) => [`subagent-doctrine/${name}`, 'error']));
  const project = tempProject({
    '.oxlintrc.json': { jsPlugins: [PLUGIN_FILE], categories: { correctness: 'off' }, rules },
    ...{ 'entry.ts': ENTRY, 'helper.ts': SPAWNING_HELPER, 'other.js': BARE_SPAWN },
  });
  const { stdout } = await project.run('node_modules/oxlint/bin/oxlint', ['--format', 'json']);
  const found = JSON.parse(stdout).diagnostics.map(
    ({ filename, labels, code }) => `${filename}:${labels[0].span.line} ${code}`,
  );
  expect(found.sort()).toEqual([
    'entry.ts:4 subagent-doctrine(no-nested-spawn)',
    'other.js:2 subagent-doctrine(require-subagent-depth)',
  ]);
});

test('beside TypeScript 7, JavaScript is linted and a TypeScript file explains the way out', async () => {
  // As in TypeScript 7, the package's entry has a version and no compiler.
  const project = tempProject({
    'node_modules/typescript/package.json': { name: 'typescript', version: '7.0.0' },
    'node_modules/typescript/index.js': "exports.version = '7.0.0';",
    'eslint.config.mjs':
      "export default (await import('eslint-plugin-subagent-doctrine')).default.configs.recommended;",
    'a.js': BARE_SPAWN,
    'b.ts': BARE_SPAWN,
  });
  const copied = [
    '@typescript-eslint/parser',
    '@typescript-eslint/typescript-estree',
    'eslint-plugin-subagent-doctrine',
  ];
  for (const name of copied) {
    fs.cpSync(path.join(REPOSITORY, 'node_modules', name), project.at(`node_modules/${name}`), {
      recursive: true,
      dereference: true,
    });
  }
  fs.symlinkSync(
    path.join(REPOSITORY, 'node_modules/@subagent-doctrine'),
    project.at('node_modules/@subagent-doctrine'),
  );

  const env = { NODE_PATH: path.join(REPOSITORY, 'node_modules') };
  const { stdout } = await project.run(VERSIONS[1].bin, ['--format', 'json'], { env });
  expect(brief(JSON.parse(stdout))).toEqual([
    'a.js:2 require-subagent-depth',
    expect.stringMatching(
      /^b\.ts.*TypeScript 7\.0\.0.*typescript@npm:@typescript\/typescript6 @typescript\/native@npm:typescript@7"/,
    ),
  ]);
});
