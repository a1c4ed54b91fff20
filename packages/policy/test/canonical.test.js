import path from 'node:path';
import { createCanonicalMatcher, inlinePolicy } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';
import cases from './fixtures/canonical.json' with { type: 'json' };

const root = path.resolve('/project');
const matcherFor = (canonical) => createCanonicalMatcher(inlinePolicy({ memory: { canonical } }, root, 'test'));

test.each(cases)('$name', ({ canonical, yes, no }) => {
  const { isCanonical } = matcherFor(canonical);
  expect([...yes, ...no].filter((name) => isCanonical(path.join(root, name)))).toEqual(yes);
});

test('nothing outside the root is canonical, nor the root itself', () => {
  const outside = ['/MEMORY.md', '/project-2/MEMORY.md', '/project'].map((file) => path.resolve(file));
  expect(outside.filter(matcherFor(['*']).isCanonical)).toEqual([]);
});
