import { describe, expect, test } from 'vitest';
import { ENTRY, twoSiteHelper } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';
import { brief, configFile, createEslint, PLUGIN_FILE, VERSIONS } from './helpers.js';

const RULE = 'subagent-doctrine/no-nested-spawn';
const DISABLE = `// eslint-disable-line ${RULE}`;
const NESTED = 'entry.js:4 no-nested-spawn';

const projectWith = (helper, more) => tempProject({ 'entry.js': ENTRY, 'helper.js': helper, ...more });

// ESLint warns of unused comments by default, and `brief` would show that.
describe.each(VERSIONS)('a comment at a site, in ESLint $version', ({ ESLint, bin }) => {
  test.each([
    ['the nearest site', twoSiteHelper(DISABLE), [NESTED]],
    ['the other site', twoSiteHelper('', DISABLE), [NESTED]],
    ['both sites', twoSiteHelper(DISABLE, DISABLE), []],
    ['the next line', twoSiteHelper().replace('search();', `search(); // eslint-disable-next-line ${RULE}`), [NESTED]],
    ['the whole file', `/* eslint-disable ${RULE} */\n${twoSiteHelper()}`, []],
  ])('for %s is used, and gives what check gives', async (_, helper, expected) => {
    const project = projectWith(helper);
    const results = await createEslint(project, { ESLint }).lintFiles('.');
    expect(brief(results)).toEqual(expected);
    const { findings } = JSON.parse((await project.cli(['check', '--format=json'])).stdout);
    expect(results[0].messages.map(({ message }) => message)).toEqual(findings.map(({ message }) => message));
  });

  test('is unused when no subagent reaches the site', async () => {
    const project = projectWith(twoSiteHelper(DISABLE), { 'entry.js': '' });
    expect(brief(await createEslint(project, { ESLint }).lintFiles('.'))).toEqual([
      expect.stringMatching(/^helper\.js:4 Unused eslint-disable/),
    ]);
  });

  test('is used when the site is in the entry point itself', async () => {
    const entry = `/** @subagent */\nexport const run = () => spawnSubagent({ subagent_depth: 3 }); ${DISABLE}`;
    const [result] = await createEslint(tempProject({ 'entry.js': entry }), { ESLint }).lintFiles('.');
    expect(result).toMatchObject({ messages: [], suppressedMessages: [{ ruleId: RULE, line: 2 }] });
  });

  test('hides nothing under --no-inline-config, and a shared site shows once', async () => {
    const more = { 'second.js': ENTRY, 'eslint.config.mjs': configFile() };
    const { stdout } = await projectWith(twoSiteHelper(DISABLE, DISABLE), more).run(bin, [
      '--format=json',
      '--no-inline-config',
    ]);
    expect(brief(JSON.parse(stdout))).toEqual(['helper.js:4 no-nested-spawn', 'helper.js:7 no-nested-spawn']);
  });

  test('counts before it is saved', async () => {
    const eslint = createEslint(projectWith(twoSiteHelper()), { ESLint });
    expect(brief(await eslint.lintFiles('entry.js'))).toEqual([NESTED]);
    await eslint.lintText(twoSiteHelper(DISABLE, DISABLE), { filePath: 'helper.js' });
    expect(brief(await eslint.lintFiles('entry.js'))).toEqual([]);
  });

  test('empties the cache when it goes, though no code moves', async () => {
    const project = projectWith(twoSiteHelper(DISABLE, DISABLE), { 'eslint.config.mjs': configFile() });
    const lint = async () => brief(JSON.parse((await project.run(bin, ['--format=json', '--cache'])).stdout));
    expect(await lint()).toEqual([]);
    project.write({ 'helper.js': twoSiteHelper(DISABLE) });
    expect(await lint()).toEqual([NESTED]);
  });
});

test('a comment at a site is used in oxlint too', async () => {
  const config = { jsPlugins: [PLUGIN_FILE], categories: { correctness: 'off' }, rules: { [RULE]: 'error' } };
  const project = projectWith(twoSiteHelper(DISABLE, DISABLE), { '.oxlintrc.json': config });
  const flags = ['--format=json', '--report-unused-disable-directives'];
  const { stdout } = await project.run('node_modules/oxlint/bin/oxlint', flags);
  expect(JSON.parse(stdout)).toMatchObject({ diagnostics: [], number_of_files: 2 });
});

test('a call shows a chain through a shell script into Python, and follows edits there', async () => {
  const spawn = 'import os\nos.system("claude -p Look")';
  const project = tempProject({
    'entry.js':
      "import { execSync } from 'child_process';\n\n/** @subagent */\nexport const run = () => execSync('sh run.sh');",
    'run.sh': 'python3 work.py',
    'work.py': 'import helper',
  });
  const eslint = createEslint(project);
  expect(brief(await eslint.lintFiles('.'))).toEqual([]);
  project.write({ 'helper.py': spawn });
  const [{ messages }] = await eslint.lintFiles('entry.js');
  expect(messages).toMatchObject([
    { ruleId: RULE, line: 4, message: expect.stringMatching(/run\.sh:1.*work\.py:1.*helper\.py:2/) },
  ]);
  project.write({ 'helper.py': `${spawn}  # eslint-disable-line ${RULE}` });
  expect(brief(await eslint.lintFiles('entry.js'))).toEqual([]);
});
