import { inlinePolicy } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';

const LISTS = ['orchestrator', 'subagents', 'guards', 'ignore', 'memory.canonical', 'memory.paths', 'context.allowEnv'];

function read(key, value) {
  const inSpawner = key === 'call' || key === 'command';
  const config = inSpawner
    ? { spawners: [{ [key]: value }] }
    : key.split('.').reduceRight((inner, step) => ({ [step]: inner }), LISTS.includes(key) ? [value].flat() : value);
  return inlinePolicy(config, '/home/me/app', 'config');
}

test.each([
  ['memory.canonical', 'notes\\a.md', 'notes/a.md'],
  ['memory.canonical', ' .\\notes\\*.md ', './notes/*.md'],
  ['memory.canonical', 'notes//a.md', 'notes/a.md'],
  ['memory.canonical', '\u200Bnotes', 'notes'],
  ['orchestrator', 'src/main.ts#run', 'src/main.ts'],
  ['ignore', '“vendor”', 'vendor'],
  ['subagents', 'src/a.ts#run()', 'src/a.ts#run'],
  ['guards', 'src/a.ts # check', 'src/a.ts#check'],
  ['memory.paths', 'src/a.ts#Store#path', 'src/a.ts#Store.path'],
  ['call', 'start ', 'start'],
  ['call', 'await pool?.start(task);', 'pool.start'],
  ['call', 'new Worker', 'Worker'],
  ['call', '.start', 'start'],
  ['call', 'src/a.ts:start', 'src/a.ts#start'],
  ['command', '"agent.py" <task>', 'agent.py'],
  ['context.allowEnv', 'process.env.API_KEY', 'API_KEY'],
  ['depth.env', '${LEVEL}', 'LEVEL'],
  ['depth.key', 'level:', 'level'],
  ['memory.root', 'brain ', 'brain'],
])('%s: %j is refused, and %j is offered', (key, value, mended) => {
  expect(() => read(key, value)).toThrow(`can match nothing: ${JSON.stringify(value)} `);
  expect(() => read(key, value)).toThrow(`Write ${JSON.stringify(mended)}`);
  expect(() => read(key, mended)).not.toThrow();
});

test.each([
  ['memory.canonical', 'old\notes', 'control character'],
  ['memory.canonical', '*.{md,json}', 'alternatives'],
  ['memory.canonical', '../notes', '"memory.root"'],
  ['memory.canonical', '~/notes', 'absolute'],
  ['memory.canonical', '/home/me/app/notes', 'absolute'],
  ['memory.canonical', '/_infra/temp/a.md', '"memory.temp"'],
  ['memory.canonical', 'a.md, b.md', 'a list in one string'],
  ['memory.canonical', '!scratchpad.md', 'only exceptions'],
  ['orchestrator', 'C:\\app\\main.ts', 'absolute'],
  ['ignore', '^vendor/.*', 'regular expression'],
  ['call', 'start*', 'wildcard'],
  ['call', 'src/agents', 'Add "#name"'],
  ['call', 'pool#', 'no name'],
  ['command', '*.py', 'wildcard'],
  ['command', ' ', 'no program'],
  ['context.allowEnv', 'A_KEY,B_KEY', 'one name'],
  ['memory.root', '$HOME/brain', 'not expanded'],
  ['memory.temp', 'tmp/**', 'wildcard'],
])('%s: %j is refused', (key, value, cause) => {
  expect(() => read(key, value)).toThrow(cause);
});

test.each([
  ['memory.canonical', ['my notes/ü.md', '\\[draft\\].md', 'a\\.md', 'C#.md', '(old)/*', '/', '!drafts', 'temp']],
  ['orchestrator', ['src/{a,b}.ts', 'app/\\(main\\)/$id.tsx', '../shared/**', '{a.ts,b.ts}']],
  ['subagents', ['workers', 'src/a.ts#Pool.#run', 'src/a.ts##run', '/home/me/app/a.ts#run']],
  ['context.allowEnv', ['*', 'AWS_*', 'npm_config_//host/:_authToken']],
  ['call', '$.démarrer'],
  ['call', 'tools.run-agent'],
  ['call', 'Pool.#start'],
  ['call', '@scope/pool/sub#default'],
  ['call', 'node:cluster#fork'],
  ['command', ' python3 bin\\agent.py --headless '],
  ['command', '**/agent.py'],
  ['depth.key', '--level'],
  ['memory.root', '~/My Brain'],
])('%s: %j is accepted', (key, value) => {
  expect(() => read(key, value)).not.toThrow();
});

test("a variable's value is not repeated in the message", () => {
  expect(() => read('context.allowEnv', 'API_KEY=hunter2')).toThrow(/"API_KEY=…" has a value .* Write "API_KEY"$/);
});
