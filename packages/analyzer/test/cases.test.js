// Each folder fixtures/<group>/<case> is a small project, whose packages are not installed.
// A line that must be reported ends in "// expect: rule, rule"; a finding on any other line is a false alarm.
// A line that must be listed as unresolved ends in "// unresolved"; no other line may be listed.
// In a Markdown agent file the mark is "# expect: rule", and any line of the front matter satisfies it.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { displayPath, inspect } from '@subagent-doctrine/analyzer';
import { describe, expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));
const GROUPS = ['depth', 'nesting', 'memory', 'context', 'frameworks', 'flow', 'languages', 'agents', 'hosts'];
const MARK = / *(?:\/\/|#) (?:expect: (?<rules>[a-z, -]+)|unresolved)$/;

/** A case's files without their marks, and what the marks ask for. */
function readCase(folder) {
  const files = {};
  const findings = [];
  const unresolved = [];
  for (const entry of fs.readdirSync(folder, { recursive: true })) {
    const source = path.join(folder, entry);
    if (!fs.statSync(source).isFile()) continue;
    const file = displayPath(folder, source);
    const lines = fs.readFileSync(source, 'utf8').split(/\r?\n/);
    files[file] = lines.map((text) => text.replace(MARK, '')).join('\n');
    for (const [index, text] of lines.entries()) {
      const mark = MARK.exec(text);
      if (!mark) continue;
      const place = placeOf(files, file, index + 1);
      if (mark.groups.rules) findings.push(...mark.groups.rules.split(/, */).map((rule) => `${place} ${rule}`));
      else unresolved.push(place);
    }
  }
  return { files, findings, unresolved };
}

function placeOf(files, file, line) {
  const frontMatterEnd = file.endsWith('.md') ? files[file].split('\n').indexOf('---', 1) + 1 : 0;
  return `${file}:${line <= frontMatterEnd ? 'front matter' : line}`;
}

describe.each(GROUPS)('%s', (group) => {
  test.each(fs.readdirSync(path.join(FIXTURES, group)))('%s', (name) => {
    const { files, findings, unresolved } = readCase(path.join(FIXTURES, group, name));
    const { root } = tempProject(files);
    const found = inspect({ cwd: root });
    const place = ({ file, line }) => placeOf(files, displayPath(root, file), line);

    expect(found.errors).toEqual([]);
    expect.soft(found.findings.map((one) => `${place(one)} ${one.rule}`).sort()).toEqual(findings.sort());
    expect(found.unresolved.map(place).sort()).toEqual(unresolved.sort());
  });
});
