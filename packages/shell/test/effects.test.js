// What a line writes is checked against real bash, in the adapters' tests.
import { execFileSync } from 'node:child_process';
import { effectsOf, UNKNOWN } from '@subagent-doctrine/shell';
import { expect, test } from 'vitest';

const shown = (text) => text.replaceAll(UNKNOWN, '?');
const linesOf = (...given) => effectsOf(...given).commands.map(({ words }) => shown(words.join(' ')));

test.each([
  ['eval "work a"', ['work a']],
  ['P="work a"; $P', ['work a']],
  ['ksh -c "work a"', ['work a']],
  ['bash -euo pipefail -c "work \\$1" sh a', ['work a']],
  ['flock -w 5 lock -c "work a"', ['work a']],
  ['flock lock work a', ['flock lock work a']],
  ['npx -c "work a"', ['work a']],
  ['env -S "work a" b', ['work a b']],
  ['cmd /c work a', ['work a']],
  ['sh <<EOF\nwork a\nEOF', ['work a']],
  ['cat <<EOF\nwork a\nEOF', ['cat']],
  ['for x in a b; do work $x; done', ['work a', 'work b']],
  ['ls | grep a | xargs -I {} work {}', ['ls', 'grep a', 'xargs -I {} work ?']],
  ['find a -name b -exec work {} +', ['find a -name b -exec work {} +', 'work a/?']],
  ['work *.md "$UNSET"', ['work *.md ?']],
  [['work', '$A; b'], ['work $A; b']],
  [
    ['sudo', 'sh', '-c', 'a; b'],
    ['a', 'b'],
  ],
])('%j runs %j', (line, commands) => {
  expect(linesOf(line)).toEqual(commands);
});

test.each([
  'A=1 env',
  'A=1; env',
  'KEPT=2; env',
  'export A=1 B; A=2; unset KEPT B; env',
  'A=1; export A; A+=2; env B=3 env',
  '(export A=1); env -u KEPT env',
  'export A=1; env -i B=2 env',
  'A=1 sh -c "B=2 env"',
])('the environment of %s is the one that bash gives', (line) => {
  const variables = { PATH: process.env.PATH, KEPT: '1' };
  const { env, inheritsEnv } = effectsOf(line, { variables }).commands.at(-1);
  const foreseen = Object.entries({ ...(inheritsEnv && variables), ...env })
    .filter(([name, value]) => name !== 'PATH' && value !== undefined)
    .map(([name, value]) => `${name}=${value}`);
  const real = execFileSync('bash', ['--norc', '-c', line], { env: variables, encoding: 'utf8' });
  expect(foreseen.sort()).toEqual((real.match(/^(?:A|B|KEPT)=.*/gm) ?? []).sort());
});

test('a command has its folder and its input, and a write its path from the start', () => {
  const { commands, writes } = effectsOf('cd a; cd ../b; echo hi | env -C c work > out; cd -; other | tee d');
  expect(commands.map(({ cwd, stdin }) => [cwd, stdin])).toEqual([
    ['b', undefined],
    ['b/c', 'hi'],
    ['a', undefined],
    ['a', UNKNOWN],
  ]);
  expect(writes.map(({ file }) => file)).toEqual(['b/out', 'a/d']);
});

test('commands and writes point into the script', () => {
  const script = 'f() { a "$1"; }\nx=$(b 1) \nf 2\neval "c; d"\n{ e; } > out\ng $(h) >> log';
  const { commands, writes } = effectsOf(script);
  const sources = (all) => all.map(({ span }) => script.slice(span.start, span.end));
  expect(sources(commands)).toEqual(['b 1', 'a "$1"', 'eval "c; d"', 'eval "c; d"', 'e', 'h', 'g $(h) >> log']);
  expect(sources(writes)).toEqual(['> out', 'g $(h) >> log']);
});

test('a caller can name what is not known', () => {
  const placeholder = (source) => `<${source}>`;
  expect(linesOf('k=$KEY; work "$k" $((D + 1)) $1', { placeholder, args: ['a'] })).toEqual([
    'work <$KEY> <$((D + 1))> a',
  ]);
});

test('a command in inline code has that program as its parent', () => {
  const [python, inner] = effectsOf(`python3 -c "import os; os.system('work')"`).commands;
  expect([python.parent, inner.words, inner.parent]).toEqual([undefined, ['work'], python]);
});

test.each([
  ['a\necho "never closed', { kind: 'syntax', offset: 7 }],
  [`A='eval "$A"'; eval "$A"`, { kind: 'limit', offset: 15 }],
])('%j has a gap', (line, gap) => {
  expect(effectsOf(line).gap).toMatchObject(gap);
});
