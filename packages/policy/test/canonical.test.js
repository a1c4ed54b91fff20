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

test('each root has its own patterns', () => {
  const also = [{ root: '../brain', canonical: ['/notes'] }, { root: '../.claude' }];
  const { isCanonical } = createCanonicalMatcher(inlinePolicy({ memory: { also } }, root, 'test'));
  const yes = ['/brain/notes/a.md', '/project/MEMORY.md', '/.claude/projects/a/MEMORY.md'];
  const no = ['/brain/MEMORY.md', '/project/notes/a.md', '/.claude/agent-memory/scout/MEMORY.md'];
  expect([...yes, ...no].filter((file) => isCanonical(path.resolve(file)))).toEqual(yes);
});
