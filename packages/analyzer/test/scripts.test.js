// Python and shell files: which are read, and what happens to one that cannot be.
import { displayPath, inspect, MAX_FILE_BYTES } from '@subagent-doctrine/analyzer';
import { describe, expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';
import { analyze, brief } from './in-memory.js';

const starts = (file) => `import { execSync } from 'child_process';
/** @subagent */
export const run = () => execSync('./${file}');`;

const lines = (errors) => errors.map(({ line, message }) => `${line}: ${message}`);

describe.each([
  ['a missing bracket', 'old.py', 'a = 1\ndef f(:\n    pass\n', /^2: does not parse/],
  ['a stray token', 'old.py', 'def f():\n    a = 1\n    b = = 2\n', /^3: does not parse/],
  ['Python 2', 'old.py', 'import os\nprint "hello"\n', /^2: .*Python 2/],
  ['an indent', 'old.py', 'def f():\n    a = 1\n      b = 2\n', /^3: .*indentation/],
  ['deep nesting', 'old.py', `a = ${'['.repeat(600)}${']'.repeat(600)}`, /^1: is nested more than/],
  ['an open quote', 'old.sh', 'true\necho "a\n', /^2: does not parse/],
  ['an open here-document', 'old.sh', 'true\rcat <<EOF\rEOF \r', /^2: .*has no end/],
  ['a stray keyword', 'old.sh', 'true\r\ntrue\r\nx=$(fi)\r\n', /^3: does not parse/],
])('a script with %s', (_, file, text, message) => {
  test('is a warning', () => {
    const { errors, warnings, unresolved } = analyze({ [file]: text });
    expect([errors, unresolved, lines(warnings)]).toEqual([[], [], [expect.stringMatching(message)]]);
  });

  test('is an error once a subagent leads to it', () => {
    const { errors, warnings } = analyze({ [file]: text, 'worker.js': starts(file) });
    expect([lines(errors), warnings]).toEqual([[expect.stringMatching(message)], []]);
  });
});

test('a module that does not parse is an error when the dispatcher imports it', () => {
  const { errors } = analyze({ 'hermes_dispatch.py': 'from lib import old', 'lib/old.py': 'def f(:' });
  expect(errors).toMatchObject([{ file: expect.stringMatching(/old\.py$/) }]);
});

test('a script that is too large is a warning too', () => {
  const { root } = tempProject({ 'data.py': '#'.repeat(MAX_FILE_BYTES + 1) });
  expect(inspect({ cwd: root })).toMatchObject({
    errors: [],
    warnings: [{ message: expect.stringContaining('limit') }],
  });
});

test('an empty script, and one with only a comment, parse', () => {
  const files = { '__init__.py': '', 'blank.py': '\n\n', 'note.py': '# later', 'empty.sh': '' };
  expect(analyze(files)).toMatchObject({ errors: [], warnings: [] });
});

test.each([
  ['a.py', 'name = "é😀" + \\\r\n  "x"\r\nopen("MEMORY.md", "w")\r\n'],
  ['a.sh', 'cat <<EOF\r\né😀\r\nEOF\r\nrm \\\r\n  MEMORY.md\r\n'],
])('%s is read with CRLF and characters outside ASCII', (file, text) => {
  const [{ start, end }, other] = analyze({ [file]: text }).findings;
  expect([text.slice(start, end), other]).toEqual([expect.stringMatching(/^(?:open\(.*\)|rm .*md)$/s), undefined]);
});

test('scripts are found by their extension or their first line, outside environments and tests', () => {
  const read = {
    '.claude/commands/go.md': '',
    '.claude/skills/dig/SKILL.md': '',
    'a.py': '',
    'b.bash': '',
    'bin/python-tool': '#!/usr/bin/env -S uv run --script\n',
    'bin/shell-tool': '#!/bin/sh -e\n',
  };
  const left = {
    '.claude/skills/dig/reference.md': '',
    LICENSE: 'Use it with sh or python.',
    'bin/perl-tool': '#!/usr/bin/perl\nsh\n',
    'any-name/pyvenv.cfg': '',
    'any-name/bin/activate_this.py': '',
    'lib/site-packages/c.py': '',
    'test_a.py': '',
  };
  const { root } = tempProject({ ...read, ...left });
  expect(inspect({ cwd: root }).files.map((file) => displayPath(root, file))).toEqual(Object.keys(read));
});

test('an import of Python that is missing, left out or ambiguous is unresolved', () => {
  const { root } = tempProject({
    'subagent-doctrine.json': { ignore: ['generated.py'] },
    'main.py': 'import requests\nimport generated\nfrom .gone import a\nimport util\n',
    'generated.py': '',
    'one/util.py': '',
    'two/util.py': '',
  });
  expect(inspect({ cwd: root }).unresolved.map(({ line, reason }) => `${line} ${reason}`)).toEqual([
    expect.stringMatching(/^2 .*matches "ignore"/),
    expect.stringMatching(/^3 .*leads to no file/),
    expect.stringMatching(/^4 .*several files/),
  ]);
});

test("Python's names do not leak into JavaScript, whichever file comes first", () => {
  const files = {
    'a.py': 'import os, fs\nfs.default\nos.environ.get("A")\nopen("a.txt", "w")',
    'b.js': "import fs from 'fs';\nopen('MEMORY.md', 'w');\nfs.rmSync('MEMORY.md');",
  };
  expect(analyze(files).findings.map(brief)).toEqual(['b.js:3 no-canonical-memory-write']);
});
