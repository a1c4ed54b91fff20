import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CONFIG_FILE, CONFIG_VARIABLE, DEFAULTS, findPolicy, readPolicy } from '@subagent-doctrine/policy';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { makeFolder } from './folder.js';

const read = (content) => findPolicy(makeFolder({ [CONFIG_FILE]: content }));

afterEach(() => vi.unstubAllEnvs());

describe('finding the file', () => {
  test('with none, the defaults are rooted at the folder', () => {
    const root = makeFolder();
    const tempRoot = path.join(root, '_infra/temp');
    expect(findPolicy(root)).toEqual({ config: DEFAULTS, file: null, root, memoryRoot: root, tempRoot });
  });

  test('the nearest one above wins, and its folders are relative to it', () => {
    const top = makeFolder({ [CONFIG_FILE]: '{}', [`a/${CONFIG_FILE}`]: '{ "memory": { "root": "../brain" } }' });
    expect(findPolicy(path.join(top, 'a/b/c'))).toMatchObject({
      root: path.join(top, 'a'),
      tempRoot: path.join(top, 'brain/_infra/temp'),
    });
  });

  test('the environment can name one', () => {
    const top = makeFolder({ [CONFIG_FILE]: '{}', 'other.json': '{ "depth": { "maxLeaves": 1 } }' });
    vi.stubEnv(CONFIG_VARIABLE, path.join(top, 'other.json'));
    expect(findPolicy(top).config.depth.maxLeaves).toBe(1);
  });

  test('a named file that is missing is an error', () => {
    expect(() => readPolicy(path.join(makeFolder(), 'absent.json'))).toThrow(/absent\.json: cannot be read \(ENOENT\)/);
  });
});

describe('reading it', () => {
  const text = '{\r\n  // Two is plenty.\r\n  "depth": { /* not five */ "maxLeaves": 2, },\r\n}\r\n';

  test.each([
    ['UTF-8', text],
    ['UTF-8 with a BOM', `\uFEFF${text}`],
    ['UTF-16LE', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('comments, trailing commas and CRLF in %s', (_, content) => {
    expect(read(content).config).toEqual({ ...DEFAULTS, depth: { ...DEFAULTS.depth, maxLeaves: 2 } });
  });

  test('a list replaces its default', () => {
    expect(read('{ "memory": { "canonical": ["a.md"] } }').config.memory.canonical).toEqual(['a.md']);
  });

  test('the limit follows the orchestrator', () => {
    expect(read('{ "depth": { "orchestrator": 0 } }').config.depth.limit).toBe(1);
  });

  test('~ is the home folder', () => {
    expect(read('{ "memory": { "root": "~/brain" } }').memoryRoot).toBe(path.join(os.homedir(), 'brain'));
  });

  test('the example in docs/config.md spells out the defaults', () => {
    const page = fs.readFileSync(new URL('../../../docs/config.md', import.meta.url), 'utf8');
    expect(read(/```jsonc\n(.*?)```/s.exec(page)[1]).config).toEqual(DEFAULTS);
  });
});

test.each([
  ['{ "depth": { "maxLeafs": 2 } }', 'unknown key "depth.maxLeafs". The nearest valid key is "depth.maxLeaves"'],
  ['{ "limits": { "running": 0 } }', '"limits.running" must be a whole number, 1 or more, not 0'],
  ['{ "memory": { "also": [{ "canonical": ["a"] }] } }', '"memory.also[0].root" is missing'],
  ['{ "memory": { "also": [{ "root": "$HOME/a" }] } }', '"memory.also[0].root" can match nothing'],
  ['{ "memory": { "also": [{ "root": "_infra/temp/a" }] } }', '"memory.temp" holds all of "memory.also[0].root"'],
  ['{ "spawners": [{ "cal": "a" }] }', 'The nearest valid key is "spawners[0].call"'],
  ['{ "rules": { "no-nested-spawns": "off" } }', 'The nearest valid key is "rules.no-nested-spawn"'],
  ['{ "memory": { "onWrite": "thrw" } }', 'The nearest valid value is "throw"'],
  ['{ "depth": { "limit": "2" } }', '"depth.limit" must be a whole number, 0 or more, not "2"'],
  ['{ "depth": { "limit": 0 } }', '"depth.limit" must be at least "depth.orchestrator" (1), not 0'],
  ['{ "depth": [] }', '"depth" must be an object, not a list'],
  ['{ "depth": {}, "depth": {} }', '"depth" is given twice'],
  ['{ "memory": { "strict": true, "strict": false } }', '"memory.strict" is given twice'],
  ['{ "ignore": "dist" }', '"ignore" must be a list of strings'],
  ['{ "guards": ["check"] }', '"guards[0]" must be "glob#name"'],
  ['{ "spawners": [{}] }', 'needs either "call" or "command"'],
  ['{ "spawners": [{ "command": "a.py", "runs": 1 }] }', '"depthArg" and "runs" go with "call"'],
  ['{ "spawners": [{ "command": "a.py", "when": "id" }] }', '"when" goes with "call"'],
  ['{ "spawners": [{ "call": "start", "when": "body?.id" }] }', 'Write "body.id"'],
  ['{ "notSpawners": ["draft()"] }', '"notSpawners[0]" can match nothing'],
  ['{ "memory": { "writers": ["save"] } }', '"memory.writers[0]" must be "glob#name"'],
  [
    '{ "memory": { "writers": [{ "call": "a.ts#b", "pathArgs": 0 }] } }',
    'nearest valid key is "memory.writers[0].pathArg"',
  ],
  ['{ "memory": { "temp": "." } }', 'nothing would be canonical'],
  ['{\n  "depth": {\n    "limit" 2 } }', 'not valid JSON at line 3, column 13: colon expected'],
  [Buffer.from('{ "memory": { "root": "leçons" } }', 'latin1'), 'is not valid UTF-8'],
  ['null', 'the config must be an object'],
  ['', 'not valid JSON at line 1'],
])('%s is an error that names the file and the cause', (content, cause) => {
  expect(() => read(content)).toThrow(`${CONFIG_FILE}: `);
  expect(() => read(content)).toThrow(cause);
});
