import fs from 'node:fs';
import { inlinePolicy } from '@subagent-doctrine/policy';
import { AGENT_CLIS, effectsOf, namesSpawner, spawnOf } from '@subagent-doctrine/shell';
import { expect, test } from 'vitest';

const { config } = inlinePolicy({ spawners: [{ command: 'npx crew run' }] }, '/', 'test');
const spawnsIn = (line, hasTerminal) =>
  effectsOf(line).commands.flatMap((command) => spawnOf(command, config, hasTerminal) ?? []);

test.each([
  ['claude --model opus -p hello', 'claude'],
  ['claude --output-format stream-json --input-format stream-json', 'claude'],
  ['npx -y @anthropic-ai/claude-code@latest --bg Look', 'claude'],
  ['${CLI:-claude} --verbose "Look at it."', 'claude'],
  ['pnpm dlx @openai/codex -m o3 e Look', 'codex'],
  ['gemini --prompt=Look', 'gemini'],
  ['gemini --output-format json "$(cat task)"', 'gemini'],
  ['git diff | qwen -y', 'qwen'],
  ['bunx opencode-ai run Look', 'opencode'],
  ['timeout $T cursor-agent.cmd --print Look', 'cursor-agent'],
  ['gh copilot -p Look', 'copilot'],
  ['pi --mode=rpc', 'pi'],
  ['uv run hermes chat -Q -q Look', 'hermes'],
  ['"$PYTHON" -u tools/hermes_dispatch.py', 'hermes_dispatch.py'],
  ['flock lock npx crew run', 'npx crew run'],
])('%s starts %s', (line, name) => {
  expect(spawnsIn(line).map((spawn) => spawn.name)).toEqual([name]);
  expect(namesSpawner(line, config)).toBe(true);
});

test.each([
  'claude',
  'claude --model Opus',
  'claude -p --help',
  'claude mcp add a -- npx -p b c',
  'echo key | claude auth login',
  'codex login',
  'gemini extensions install ./A',
  'gemini -i "Look at it."',
  'opencode serve',
  'pi --mode text',
  'hermes -p work chat',
  'gh pr list -p',
  'echo claude -p',
  'command -v claude -p',
  'npm install codex exec',
])('%s starts no agent', (line) => {
  expect(spawnsIn(line)).toEqual([]);
});

test('at a terminal a bare prompt opens a session for the user', () => {
  expect(spawnsIn('gemini "Look."; qwen -p "Look."', true).map(({ name }) => name)).toEqual(['qwen']);
});

test('a spawn says whether it resumes a conversation', () => {
  const spawns = spawnsIn('claude -p --resume=a; codex exec resume --last; codex -c a=b exec');
  expect(spawns.map(({ resumes }) => resumes)).toEqual([true, true, false]);
});

test.each(AGENT_CLIS)('the docs list the headless forms of $name', ({ name, headless }) => {
  const docs = fs.readFileSync(new URL('../../../docs/shell.md', import.meta.url), 'utf8');
  const [, , forms] = docs
    .split('\n')
    .find((row) => row.startsWith(`| \`${name}\``))
    .split('|');
  expect(forms.match(/(?<=`)[\w-][^`]*/g)).toEqual(headless.map((form) => form.replace('=', ' ')));
});
