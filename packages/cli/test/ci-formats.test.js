import { createRequire } from 'node:module';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { BARE_SPAWN, ENTRY, SOUND_SPAWN, SPAWNING_HELPER, twoSiteHelper } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';

const require = createRequire(import.meta.url);

describe('sarif', () => {
  const ajv = new Ajv({ schemaId: 'auto', format: 'full' });
  ajv.addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'));
  const validate = ajv.compile(require('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'));

  async function validRun(files) {
    const log = JSON.parse((await tempProject(files).cli(['check', '--format', 'sarif'])).stdout);
    validate(log);
    expect(validate.errors).toBeNull();
    return log.runs[0];
  }

  test('a chain is a code flow', async () => {
    const { results, tool } = await validRun({ 'entry.js': ENTRY, 'helper.js': SPAWNING_HELPER });
    const [{ ruleId, ruleIndex, level, locations, codeFlows }] = results;
    expect([ruleId, tool.driver.rules[ruleIndex].id, level]).toEqual(['no-nested-spawn', 'no-nested-spawn', 'error']);
    expect(locations[0].physicalLocation.region).toEqual({ startLine: 4, startColumn: 10, endLine: 4, endColumn: 16 });
    const steps = codeFlows[0].threadFlows[0].locations.map(({ location }) => location.message.text);
    expect(steps).toEqual(['summarize', 'help', 'runSubagent']);
  });

  test('the sites are related locations', async () => {
    const { results } = await validRun({ 'entry.js': ENTRY, 'helper.js': twoSiteHelper() });
    expect(results[0].relatedLocations.map(({ physicalLocation }) => physicalLocation)).toMatchObject([
      { artifactLocation: { uri: 'helper.js' }, region: { startLine: 4 } },
      { artifactLocation: { uri: 'helper.js' }, region: { startLine: 7 } },
    ]);
  });

  test('each rule has help text', async () => {
    const { rules } = (await validRun({ 'a.js': SOUND_SPAWN })).tool.driver;
    expect(new Set(rules.flatMap(({ fullDescription, help }) => [fullDescription.text, help.text])).size).toBe(12);
  });

  test("a fingerprint is GitHub's own, tells twins apart, and stays when lines move", async () => {
    const twin = `spawnSubagent({ task: 'Review' });\n// ${'-'.repeat(99)}\n`;
    const hashes = async (text) =>
      (await validRun({ 'a.js': text })).results.map((each) => each.partialFingerprints.primaryLocationLineHash);
    const expected = ['ee2e1bb0746e2ebd:1', 'ee2e1bb0746e2ebd:2', 'd2e6392d3e31b9d5:1'];
    expect(await hashes(`${twin}${twin}spawnSubagent({});`)).toEqual(expected);
    expect(await hashes(`// Moved\r\n\t${twin}${twin}spawnSubagent( {} );`)).toEqual(expected);
  });

  test('a clean run has no results', async () => {
    expect(await validRun({ 'a.js': SOUND_SPAWN })).toMatchObject({
      results: [],
      invocations: [{ executionSuccessful: true }],
    });
  });

  test('a file that does not parse marks the run as failed', async () => {
    expect((await validRun({ 'a.js': 'const = ;' })).invocations).toMatchObject([
      { executionSuccessful: false, toolExecutionNotifications: [{ level: 'error' }] },
    ]);
  });

  test('a path is no link in a message, and is encoded in a URI', async () => {
    const { results } = await validRun({ '[é {0}](1)/entry.js': ENTRY, '[é {0}](1)/helper.js': SPAWNING_HELPER });
    expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe('%5B%C3%A9%20%7B0%7D%5D(1)/entry.js');
    expect(results[0].message.text).toContain(String.raw`\[é {{0}}\](1)/helper.js`);
  });
});

describe('github', () => {
  const annotate = async (project, options) =>
    (await project.cli(['check', '--format=github'], options)).stdout.split('\n');

  test('each finding is one command, whatever its file is called', async () => {
    const lines = await annotate(tempProject({ 'a,b%\n::error::.js': BARE_SPAWN }));
    expect(lines).toEqual([expect.stringContaining('%0A'), expect.stringMatching(/^1 error/), '']);
    expect(lines[0].split('::')[1]).toBe(
      'error file=a%2Cb%25%0A%3A%3Aerror%3A%3A.js,line=2,col=1,endColumn=34,title=subagent-doctrine/require-subagent-depth',
    );
  });

  test('paths start at the checkout, and warnings and broken files are annotated', async () => {
    const config = { rules: { 'require-subagent-depth': 'warn' } };
    const project = tempProject({
      'app/subagent-doctrine.json': config,
      'app/a.js': BARE_SPAWN,
      'app/b.js': 'const = ;',
    });
    const lines = await annotate(project, { cwd: 'app', env: { GITHUB_WORKSPACE: project.root } });
    expect(lines.slice(0, 2).map((line) => line.split(',')[0])).toEqual([
      '::warning file=app/a.js',
      '::error file=app/b.js',
    ]);
  });
});
