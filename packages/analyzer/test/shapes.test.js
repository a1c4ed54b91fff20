// Graphs whose shape would overflow a recursive analysis, or make one that tries every path run for ever.
import { expect, test } from 'vitest';
import { formatMessage } from '../dist/index.js';
import { analyze, brief, RUNTIME } from './in-memory.js';

const SPAWN = "runSubagent({ task: 'x' }, () => 1)";
const range = (count) => Array.from({ length: count }, (_, index) => index);
const filesOf = (count, text) => Object.fromEntries(range(count).map((index) => [`m${index}.js`, text(index)]));
const entry = (from, name) =>
  `import { ${name} } from './${from}.js';\n/** @subagent */\nexport const work = () => ${name}('a');`;

test('a chain of 10,000 calls through as many files', () => {
  const { findings } = analyze({
    ...filesOf(
      10_000,
      (n) => `import { f${n + 1} } from './m${n + 1}.js'; export const f${n} = (task) => f${n + 1}(task);`,
    ),
    'm10000.js': `${RUNTIME} export const f10000 = (task) => runSubagent({ task }, () => 1);`,
    'worker.js': entry('m0', 'f0'),
  });
  expect(findings.map(brief)).toEqual(['worker.js:3 no-nested-spawn']);
  expect(findings[0].chain).toHaveLength(10_003);
  expect(formatMessage(findings[0], '/')).toContain('9994 more calls');
});

test.each([
  ['named', (n) => `export { go } from './m${n + 1}.js';`],
  ['star', (n) => `export * from './m${n + 1}.js';`],
])('a chain of 5,000 %s re-exports', (_, text) => {
  const files = {
    ...filesOf(5000, text),
    'm5000.js': `${RUNTIME} export const go = () => ${SPAWN};`,
    'worker.js': entry('m0', 'go'),
  };
  expect(analyze(files).findings.map(brief)).toEqual(['worker.js:3 no-nested-spawn']);
});

test('a barrel of 3,000 spawning files that each import it', () => {
  const { findings } = analyze({
    ...filesOf(3000, (n) => `${RUNTIME} import { tidy } from './index.js'; export const f${n} = () => tidy(${SPAWN});`),
    'tidy.js': 'export const tidy = (value) => value;',
    'index.js': [...range(3000).map((n) => `m${n}`), 'tidy'].map((name) => `export * from './${name}.js';`).join('\n'),
    'worker.js': entry('index', 'f2999'),
  });
  expect(findings.map(brief)).toEqual(['worker.js:3 no-nested-spawn']);
});

test('120 functions that all call each other, with options, a path and an announcement', () => {
  const calls = range(120)
    .map((n) => `f${n}(job)`)
    .join(', ');
  const { findings } = analyze({
    'knot.js': [
      "import { spawnSubagent } from 'agents'; import fs from 'node:fs';",
      ...range(120).map(
        (n) =>
          `export function f${n}(job) { ${n === 77 ? 'spawnSubagent(job); fs.rmSync(job.file);' : ''} return [${calls}]; }`,
      ),
    ].join('\n'),
    'worker.js': `import { announceFanOut } from '@subagent-doctrine/runtime-asserts'; import { f0 } from './knot.js';
      /** @subagent */
      export function work() { announceFanOut({ intent: 'all' }); f0({ file: 'MEMORY.md' }); }`,
  });
  expect(findings.map(brief).sort()).toEqual([
    'worker.js:3 bounded-fan-out',
    'worker.js:3 no-canonical-memory-write',
    'worker.js:3 require-subagent-depth',
  ]);
});

test('a value that doubles forty times', () => {
  const steps = range(40).map((n) => `const t${n + 1} = (x) => t${n}(x) + t${n}(x + 'a');`);
  const source = [
    "import { spawnSubagent } from 'agents'; const t0 = (x) => x;",
    ...steps,
    "spawnSubagent({ task: t40('go') });",
  ];
  expect(analyze({ 'a.js': source.join('\n') }).findings.map(brief)).toEqual(['a.js:42 require-subagent-depth']);
});

test('a function of 20,000 statements', () => {
  const body = range(20_000)
    .map((n) => `if (ready(${n})) log(${n});`)
    .join('\n');
  const source = `${RUNTIME}\n/** @subagent */\nexport function work() {\n${body}\n${SPAWN}; }`;
  expect(analyze({ 'a.js': source }).findings.map(brief)).toEqual(['a.js:20004 no-nested-spawn']);
});

test('what lies past a limit is unresolved, never clean', () => {
  const wrappers = range(100).map((n) => `const w${n + 1} = (job) => w${n}(job);`);
  const constants = range(3000).map((n) => `const c${n + 1} = c${n};`);
  const { findings, unresolved } = analyze({
    'a.js': ["import { spawnSubagent as w0 } from 'agents';", ...wrappers, "w100({ task: 'x' });"].join('\n'),
    'b.js': ["import fs from 'node:fs'; const c0 = 'MEMORY.md';", ...constants, 'fs.rmSync(c3000);'].join('\n'),
  });
  expect(findings).toEqual([]);
  expect(new Set(unresolved.map(({ file }) => file.slice(-4)))).toEqual(new Set(['a.js', 'b.js']));
});
