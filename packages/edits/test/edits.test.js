// What each kind of site becomes is tested through `fix`, by the codemods' fixtures.
import path from 'node:path';
import { Project } from '@subagent-doctrine/analyzer';
import {
  applyEdits,
  editAgentFile,
  holderFinder,
  offsetsBefore,
  Source,
  spansWithin,
  suggestEdit,
} from '@subagent-doctrine/edits';
import { DEFAULTS, inlinePolicy } from '@subagent-doctrine/policy';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const ROOT = path.resolve('/project');

test('edits apply by position, then by rank, and offsets lead back', () => {
  const edits = [
    { start: 4, end: 5, text: '' },
    { start: 1, end: 1, text: 'Y', rank: 1 },
    { start: 1, end: 1, text: 'X' },
  ];
  expect(applyEdits('abcdef', edits)).toBe('aXYbcdf');
  expect([0, 1, 2, 3, 4, 5, 6].map(offsetsBefore(edits))).toEqual([0, 1, 1, 1, 2, 3, 5]);
});

test('a search by position finds what a scan would', () => {
  const span = fc.tuple(fc.nat(20), fc.nat(9)).map(([start, more]) => ({ start, end: start + 1 + more }));
  const holds = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
  fc.assert(
    fc.property(fc.array(span), span, (spans, one) => {
      const sorted = spans.toSorted((a, b) => a.start - b.start || b.end - a.end);
      expect(spansWithin(sorted, one)).toEqual(sorted.filter((each) => holds(one, each)));
      expect(holderFinder(spans)(one)).toEqual(sorted.findLast((each) => holds(each, one)));
    }),
  );
});

test("a suggestion keeps the file's quotes, semicolons and line ends, and mends the finding", () => {
  const file = path.join(ROOT, 'a.mjs');
  const text = 'import { cowork } from "cowork"\r\ncowork.spawn({task: "Review"})\r\n';
  const project = new Project(inlinePolicy({}, ROOT, 'the test'));
  project.set(file, text);
  const { findings } = project.analyze();

  const edited = applyEdits(text, [suggestEdit(new Source(file, text), findings[0], DEFAULTS)]);
  expect(edited.split('\r\n')).toEqual([
    'import { cowork } from "cowork"',
    'import {nextDepth} from "@subagent-doctrine/runtime-asserts"',
    'cowork.spawn({task: "Review", subagent_depth: nextDepth()})',
    '',
  ]);
  project.set(file, edited);
  expect(project.analyze().findings).toEqual([]);
});

test('a spawner that is handed to a timer gets no suggestion', () => {
  const file = path.join(ROOT, 'a.mjs');
  const text = "setTimeout(spawnSubagent, 5, { task: 'Review' });";
  const project = new Project(inlinePolicy({}, ROOT, 'the test'));
  project.set(file, text);
  const { findings } = project.analyze();
  expect(suggestEdit(new Source(file, text), findings[0], DEFAULTS)).toBeUndefined();
});

test.each([
  ['---\nname: a\n---\n\nReview.\n', '---\nname: a\n---\n\nsubagent_depth: 2\n\nReview.\n'],
  ['---\r\nname: a\r\n---\r\nReview.', '---\r\nname: a\r\n---\r\nsubagent_depth: 2\r\n\r\nReview.'],
  ['---\nname: a\n---', '---\nname: a\n---\nsubagent_depth: 2\n'],
  ['---\nname: a\n---\nYour subagent_depth is 7.\n', '---\nname: a\n---\nYour subagent_depth is 2.\n'],
])('the agent file %j gets its level in the prompt', (before, after) => {
  expect(applyEdits(before, [editAgentFile(before, DEFAULTS)])).toBe(after);
});
