// In a rule's page each `ts` block is a project. A comment that is only a path starts a file, and
// "// reported" marks each line that the rule must flag. No other line may be flagged, by any rule.
import fs from 'node:fs';
import path from 'node:path';
import doctrine from 'eslint-plugin-subagent-doctrine';
import { describe, expect, test } from 'vitest';
import { REPOSITORY, tempProject } from '../../../test/support/temp-project.js';
import { brief, createEslint } from './helpers.js';

function examplesIn(page) {
  return [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(({ 1: code, index }) => {
    const files = [...code.matchAll(/^\/\/ (\S+\.ts)\n(.*?)(?=^\/\/ \S+\.ts\n|$(?!\n))/gms)];
    return {
      section: page
        .slice(0, index)
        .match(/(?<=^## ).*/gm)
        .at(-1),
      line: page.slice(0, index).split('\n').length,
      files: Object.fromEntries(files.map(([, file, text]) => [file, text])),
    };
  });
}

describe.each(Object.entries(doctrine.rules))('%s', (name, rule) => {
  const page = fs.readFileSync(path.join(REPOSITORY, 'docs/rules', `${name}.md`), 'utf8').replaceAll('\r', '');
  const examples = examplesIn(page);

  test('its page opens with its description, and shows both sides', () => {
    expect(page.split('\n').slice(0, 3)).toEqual([`# ${name}`, '', `${rule.meta.docs.description}.`]);
    expect(examples.map(({ section }) => section)).toEqual(expect.arrayContaining(['Incorrect', 'Correct']));
  });

  test.each(examples)('$section example at line $line', async ({ section, files }) => {
    const marked = Object.entries(files).flatMap(([file, text]) =>
      text
        .split('\n')
        .flatMap((line, index) => (line.includes('// reported') ? `${path.basename(file)}:${index + 1} ${name}` : [])),
    );
    expect(marked.length > 0).toBe(section === 'Incorrect');
    expect(brief(await createEslint(tempProject(files)).lintFiles('.')).sort()).toEqual(marked.sort());
  });
});
