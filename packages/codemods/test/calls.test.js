// A spawner that is not called directly.
import { retrofit } from '@subagent-doctrine/codemods';
import { expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';

const HEAD = `import cp from 'node:child_process';
import { client, crew, spawnSubagent, start } from 'host';
const tools = [{ name: 'look', execute() {} }];
`;

const fix = (code) =>
  retrofit({
    cwd: tempProject({ 'subagent-doctrine.json': { spawners: [{ call: 'start' }] }, 'a.mjs': HEAD + code }).root,
  });

test.each([
  ["spawnSubagent.call(null, { task: 'a' });", "call(null, { task: 'a', subagent_depth: nextDepth() })"],
  ["spawnSubagent.apply(crew, [{ task: 'a' }]);", "apply(crew, [{ task: 'a', subagent_depth: nextDepth() }])"],
  ['start.call(crew, { tools });', '=> start.call(crew, { tools, subagent_depth }))'],
  ["cp.execFile.call(cp, 'python3', ['hermes_dispatch.py']);", "['hermes_dispatch.py'], { env: subagentEnv("],
  ["client.call('Agent', { prompt: 'a' });", "call('Agent', { prompt: `subagent_depth: ${nextDepth()}"],
])('the depth goes to the spawner in %s', async (code, edited) => {
  expect(await fix(code)).toMatchObject({ changes: [{ after: expect.stringContaining(edited) }], left: [] });
});

test.each([
  "setTimeout(spawnSubagent, 5, { task: 'a' });",
  'Promise.resolve({ tools }).then(start);',
  'Reflect.apply(start, crew, [{ tools }]);',
  "const given = [{ task: 'a' }];\nspawnSubagent.apply(crew, given);",
  "const named = spawnSubagent.bind(null, 'name');\nnamed({ task: 'a' });",
])('%j is left', async (code) => {
  expect(await fix(code)).toMatchObject({ changes: [], left: [{}] });
});
