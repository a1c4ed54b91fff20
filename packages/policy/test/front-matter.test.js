import { readFrontMatter } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';

const AGENT = `---
name: "scout" # a comment
description: Use it when: you are lost. <example>
user: "Where am I?
</example>
tools:
  - Read
  - Agent(a, b)
disallowedTools: *
model:
---
Look around.
name: not a field
`;

test.each(['\n', '\r\n', '\r'])('reads the fields beside one that is not YAML, with %j as line end', (newline) => {
  const text = `\n${AGENT}`.replaceAll('\n', newline);
  const matter = readFrontMatter(text);
  expect(['name', 'tools', 'disallowedTools', 'model', 'color'].map(matter.field)).toEqual([
    'scout',
    ['Read', 'Agent(a, b)'],
    '*',
    undefined,
    undefined,
  ]);
  expect(() => matter.field('description')).toThrow(SyntaxError);
  expect(text.slice(matter.start, matter.end)).toMatch(/^name.*model:\s+$/s);
  expect(text.slice(matter.bodyStart)).toMatch(/^Look/);
});

test.each([
  ['# Title\n---\nname: a\n---\n', undefined],
  ['---\n---', { start: 4, end: 4, bodyStart: 7 }],
  ['---\nname: a\n', { start: 4, end: 12, bodyStart: undefined }],
])('finds the fences of %j', (text, expected) => {
  expect(readFrontMatter(text)).toEqual(
    expected && { ...expected, field: expect.any(Function), value: expect.any(Function) },
  );
});
