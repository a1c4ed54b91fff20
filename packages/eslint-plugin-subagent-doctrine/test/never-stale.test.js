import fs from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ENTRY, QUIET_HELPER, SPAWNING_HELPER } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';
import { brief, configFile, createEslint, VERSIONS } from './helpers.js';

const NESTED = ['entry.js:4 no-nested-spawn'];
const FILLER = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`filler/${index}.js`, 'export {};']));

afterEach(() => vi.useRealTimers());

describe.each(VERSIONS)('one ESLint $version process', ({ ESLint }) => {
  function open(files) {
    const project = tempProject({ 'entry.js': ENTRY, ...files });
    const eslint = createEslint(project, { ESLint });
    return { ...project, eslint, lintEntry: async () => brief(await eslint.lintFiles('entry.js')) };
  }

  test('follows another file as it is created, edited, renamed and deleted', async () => {
    const { write, at, lintEntry } = open({});
    expect(await lintEntry()).toEqual([]);
    write({ 'helper.js': SPAWNING_HELPER });
    expect(await lintEntry()).toEqual(NESTED);
    write({ 'helper.js': QUIET_HELPER.padEnd(SPAWNING_HELPER.length) });
    expect(await lintEntry()).toEqual([]);
    write({ 'helper.js': SPAWNING_HELPER });
    fs.renameSync(at('helper.js'), at('moved.js'));
    expect(await lintEntry()).toEqual([]);
    fs.renameSync(at('moved.js'), at('helper.ts'));
    expect(await lintEntry()).toEqual(NESTED);
    fs.rmSync(at('helper.ts'));
    expect(await lintEntry()).toEqual([]);
  });

  test('sees an edit straight after a batch run', async () => {
    const { eslint, write, lintEntry } = open({ ...FILLER, 'helper.js': QUIET_HELPER });
    expect(brief(await eslint.lintFiles('.'))).toEqual([]);
    write({ 'helper.js': SPAWNING_HELPER });
    expect(await lintEntry()).toEqual(NESTED);
  });

  test('counts unsaved text, until the file changes on disk or the text is old', async () => {
    const { eslint, write, lintEntry } = open({ 'helper.js': QUIET_HELPER });
    const type = () => eslint.lintText(SPAWNING_HELPER, { filePath: 'helper.js' });
    await type();
    expect(await lintEntry()).toEqual(NESTED);
    write({ 'helper.js': `${QUIET_HELPER}\n` });
    expect(await lintEntry()).toEqual([]);

    await type();
    expect(await lintEntry()).toEqual(NESTED);
    vi.setSystemTime(Date.now() + 3_600_000);
    expect(await lintEntry()).toEqual([]);
  });

  test('follows the config as it is created, changed, broken and removed', async () => {
    const { write, at, lintEntry } = open({ 'helper.js': SPAWNING_HELPER });
    expect(await lintEntry()).toEqual(NESTED);
    write({ 'subagent-doctrine.json': { depth: { limit: 3 } } });
    expect(await lintEntry()).toEqual([]);
    write({ 'subagent-doctrine.json': { depth: { limit: 2 } } });
    expect(await lintEntry()).toEqual(NESTED);
    write({ 'subagent-doctrine.json': '{' });
    await expect(lintEntry()).rejects.toThrow('not valid JSON');
    fs.rmSync(at('subagent-doctrine.json'));
    expect(await lintEntry()).toEqual(NESTED);
  });

  test("follows a tsconfig's paths", async () => {
    const aliasTo = (file) => ({
      'tsconfig.json': { compilerOptions: { allowJs: true, paths: { '@/helper': [file] } } },
    });
    const { write, lintEntry } = open({
      'entry.js': ENTRY.replace('./helper.js', '@/helper'),
      ...{ 'quiet.js': QUIET_HELPER, 'spawning.js': SPAWNING_HELPER, ...aliasTo('./quiet.js') },
    });
    expect(await lintEntry()).toEqual([]);
    write(aliasTo('./spawning.js'));
    expect(await lintEntry()).toEqual(NESTED);
  });
});

describe.each(VERSIONS)('eslint $version', ({ bin }) => {
  const lint = async (project, flags) =>
    brief(JSON.parse((await project.run(bin, ['--format=json', ...flags])).stdout));

  test.each(['--cache', '--cache --concurrency=2'])('%s gives what a cold run gives', async (flags) => {
    const project = tempProject({ 'eslint.config.mjs': configFile(), 'entry.js': ENTRY, ...FILLER });
    for (const [helper, expected] of [
      [QUIET_HELPER, []],
      [SPAWNING_HELPER, NESTED],
      [QUIET_HELPER, []],
    ]) {
      project.write({ 'helper.js': helper });
      expect(await lint(project, flags.split(' '))).toEqual(expected);
    }
  });

  test('--cache follows findings that only the settings bring about', async () => {
    const settings = { 'subagent-doctrine': { subagents: ['entry.js'] } };
    const project = tempProject({
      'eslint.config.mjs': configFile({ settings }),
      'entry.js': ENTRY.replace('@subagent', 'Untagged.'),
      'helper.js': QUIET_HELPER,
    });
    expect(await lint(project, ['--cache'])).toEqual([]);
    project.write({ 'helper.js': SPAWNING_HELPER });
    expect(await lint(project, ['--cache'])).toEqual(NESTED);
  });

  test('--cache is still used after an edit that changes no finding', async () => {
    const project = tempProject({ 'eslint.config.mjs': configFile(), 'entry.js': ENTRY, 'helper.js': QUIET_HELPER });
    await lint(project, ['--cache']);
    project.write({ 'helper.js': `${QUIET_HELPER}export const more = 1;\n` });
    const { stderr } = await project.run(bin, ['--cache'], { env: { DEBUG: 'eslint:*' } });
    expect(stderr).toMatch(/Skipping file since it hasn't changed: .*entry\.js/);
  });
});
