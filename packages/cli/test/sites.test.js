import { describe, expect, test } from 'vitest';
import { BARE_SPAWN, ENTRY, twoSiteHelper } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';

const DISABLE = '// eslint-disable-line subagent-doctrine/no-nested-spawn';
const NEAR = { file: 'helper.js', line: 4 };
const FAR = { file: 'helper.js', line: 7 };

const check = (files, ...args) => tempProject({ 'entry.js': ENTRY, ...files }).cli(['check', ...args]);
const findingsIn = async (files, ...args) => JSON.parse((await check(files, '--format=json', ...args)).stdout).findings;

test('a finding lists its sites, shows the shortest chain and counts the others', async () => {
  const [{ sites, message }] = await findingsIn({ 'helper.js': twoSiteHelper() });
  expect(sites).toEqual([NEAR, FAR]);
  expect(message.split('\n').slice(1, 3)).toEqual([
    'summarize → help (entry.js:4) → runSubagent (helper.js:4)',
    'It also leads to 1 other site.',
  ]);
});

test('a finding that leads nowhere else is its own site', async () => {
  expect(await findingsIn({ 'entry.js': BARE_SPAWN })).toMatchObject([{ sites: [{ file: 'entry.js', line: 2 }] }]);
});

test('the text lists ten of the other sites, and says where the rest are', async () => {
  const step = (_, n) => `function step${n}() { spawnSubagent({ subagent_depth: 3 }); step${n + 1}(); }\n`;
  const helper = `${Array.from({ length: 13 }, step).join('')}function step13() {}\nexport { step0 as help };`;
  const { stdout } = await check({ 'helper.js': helper });
  expect(stdout).toContain('It also leads to 12 other sites.');
  expect(stdout.match(/^ {2}(also|and) .*/gm)).toEqual([
    ...Array.from({ length: 10 }, (_, index) => `  also helper.js:${index + 2}`),
    '  and 2 more, which --format json lists',
  ]);
});

test('the map marks the spawn at every site as a violation', async () => {
  const helper = twoSiteHelper().replace(/runSubagent\(\{ task: 'Search'.*/, 'spawnSubagent({ subagent_depth: 3 });');
  const { stdout } = await tempProject({ 'entry.js': ENTRY, 'helper.js': helper }).cli(['map']);
  expect(stdout.match(/no-nested-spawn/g)).toHaveLength(2);
});

describe('a comment at a site', () => {
  test.each([
    ['the nearest site', twoSiteHelper(DISABLE), [[FAR]]],
    ['the other site', twoSiteHelper('', DISABLE), [[NEAR]]],
    ['both sites', twoSiteHelper(DISABLE, DISABLE), []],
    ['the whole file', `/* eslint-disable */ ${twoSiteHelper()}`, []],
    ['another rule', twoSiteHelper('// eslint-disable-line no-undef'), [[NEAR, FAR]]],
    ['a call on the way', twoSiteHelper().replace('search();', `search(); ${DISABLE}`), [[NEAR, FAR]]],
    ["the file's severity", `/* eslint subagent-doctrine/no-nested-spawn: 0 */ ${twoSiteHelper()}`, [[NEAR, FAR]]],
  ])('for %s', async (_, helper, expected) => {
    expect((await findingsIn({ 'helper.js': helper })).map(({ sites }) => sites)).toEqual(expected);
  });

  test.each(['\r\n', '\r', '\u2028'])('counts with the line end %j, and outside the given paths', async (end) => {
    const helper = twoSiteHelper(DISABLE).replaceAll('\n', end);
    expect(await findingsIn({ 'helper.js': helper }, 'entry.js')).toMatchObject([{ sites: [FAR] }]);
  });

  test("leaves the message to the next site's problem and chain", async () => {
    const [{ message }] = await findingsIn({
      'entry.js': ENTRY.replace('helper', 'wednesday'),
      'subagent-doctrine.json': { memory: { canonical: ['MEMORY.md', 'USER.md'] } },
      'wednesday.js': `import fs from 'node:fs';
        export function help() {
          // eslint-disable-next-line subagent-doctrine/no-canonical-memory-write -- a known debt
          fs.writeFileSync('MEMORY.md', '');
          save();
        }
        const save = () => fs.writeFileSync('USER.md', '');`,
    });
    expect(message.split('\n')).toEqual([
      expect.stringContaining('(USER.md)'),
      'summarize → help (entry.js:4) → save (wednesday.js:5) → writeFileSync (wednesday.js:7)',
      expect.stringMatching(/^Write under/),
    ]);
  });
});
