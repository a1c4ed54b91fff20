import { decodeText } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';
import { analyze } from './in-memory.js';

const FILE = '.claude/agents/scout.md';
const AGENT = '---\nname: scout\ntools: Read, Agent\n---\nsubagent_depth: 2\n';

test.each(['\n', '\r\n', '\r'])('a finding lies on the first field, with %j as line end', (newline) => {
  const { findings, errors } = analyze({ [FILE]: `\uFEFF${AGENT.replaceAll('\n', newline)}` });
  expect(errors).toEqual([]);
  expect(findings).toMatchObject([{ rule: 'no-nested-spawn', line: 2, column: 1, endLine: 2, endColumn: 12 }]);
});

test.each([
  ['---\nname: scout\n', /no closing "---"/],
  ['---\ntools: [Read\n---\n', /does not parse: Flow sequence/],
  [decodeText(Buffer.from(AGENT, 'utf16le')), /UTF-16 with no BOM/],
])('a file that cannot be read is an error that names the cause (%#)', (text, message) => {
  expect(analyze({ [FILE]: text }).errors).toMatchObject([{ line: 1, message: expect.stringMatching(message) }]);
});
