import { expect, test } from 'vitest';
import { consumer, suiteFolder } from './consumer.js';
import { tarballs } from './sources.js';

const [project, folder] = [consumer(), suiteFolder()];

test('the runtime needs only the policy beside it', async () => {
  await project.install(...(await tarballs(folder, ['policy', 'runtime-asserts'])));
  project.write({ 'subagent-doctrine.json': '{ "depth": { "orchestrator": 0 } }' });
  const nextDepth = "require('@subagent-doctrine/runtime-asserts').nextDepth()";
  expect(await project.json('node', '--print', nextDepth)).toBe(1);
});
