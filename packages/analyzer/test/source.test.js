import { expect, test } from 'vitest';
import { MAX_FILE_BYTES } from '../dist/index.js';
import { analyze, brief } from './in-memory.js';

const BAD_SPAWN = "spawnSubagent({ task: 'x' });";

test.each([
  ['a BOM and CRLF', 'a.js', `\uFEFF// one\r\n${BAD_SPAWN}\r\n`, 1],
  ['a shebang', 'a.mjs', `#!/usr/bin/env node\n${BAD_SPAWN}`, 1],
  ['non-ASCII text', 'a.ts', `// größe\n/* 日本語 😀 */ ${BAD_SPAWN}`, 14],
  [
    'decorators',
    'a.ts',
    `@sealed export class A { @log() accessor b = 1; constructor(@inject(B) private c: B) {} }\n${BAD_SPAWN}`,
    1,
  ],
  ['import attributes', 'a.js', `import data from './data.json' with { type: 'json' };\n${BAD_SPAWN}`, 1],
  ['JSX in a .js file', 'a.js', `const view = <b>hi</b>;\n${BAD_SPAWN}`, 1],
  ['a top-level return', 'a.cjs', `if (!process.env.GO) return;\n${BAD_SPAWN}`, 1],
  ['old script syntax', 'a.js', `var await = 010; with (Math) { max(1); }\n${BAD_SPAWN}`, 1],
  [
    'overloads and namespaces',
    'a.ts',
    `function f(a: 1): void; function f(a: any) {} namespace A.B { export const c = 1; } declare global {}\n${BAD_SPAWN}`,
    1,
  ],
  ['a long concatenation', 'a.js', `const text = ''${' + a'.repeat(1500)};\n${BAD_SPAWN}`, 1],
  ['many brackets in a string', 'a.js', `const text = '${'('.repeat(5000)}';\n${BAD_SPAWN}`, 1],
])('reads %s', (_, name, text, column) => {
  const { findings, errors } = analyze({ [name]: text });
  expect(errors).toEqual([]);
  expect(findings).toMatchObject([{ rule: 'require-subagent-depth', line: 2, column }]);
});

test.each([
  ['a syntax error', 'const a = 1;\nconst = 2;', /does not parse/, 2],
  ['binary data', '\0\u0001\u0002', /does not parse/, 1],
  ['nesting past the limit', `x = ${'['.repeat(550)}${']'.repeat(550)}`, /nested more than 500/, 1],
  [
    'nesting that would crash the parser',
    `x = ${'('.repeat(100_000)}1${')'.repeat(100_000)}`,
    /nested more than 500/,
    1,
  ],
  ['a chain that would crash the parser', `${'a ? b : '.repeat(100_000)}c`, /nested more than 500/, 1],
  ['a file past the size limit', ' '.repeat(MAX_FILE_BYTES + 1), /larger than 5 MB/, 1],
])('names %s, and still checks the other files', (_, text, message, line) => {
  const { findings, errors } = analyze({ 'bad.js': text, 'good.js': BAD_SPAWN });
  expect(errors).toEqual([{ file: expect.stringMatching(/bad\.js$/), line, message: expect.stringMatching(message) }]);
  expect(findings.map(brief)).toEqual(['good.js:1 require-subagent-depth']);
});

test('lists an import and a config entry that lead nowhere', () => {
  const { unresolved } = analyze({ 'a.js': "import './gone.js';" }, { guards: ['a.js#mayDelegate'] });
  expect(unresolved.map(({ reason }) => reason).join()).toMatch(/a\.js#mayDelegate.*matches nothing.*gone\.js/);
});
