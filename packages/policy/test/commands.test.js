import { inlinePolicy, spawnCommand } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';

const { config } = inlinePolicy({ spawners: [{ command: 'bin/agent.js' }, { command: 'crew run' }] }, '/', 'test');

test.each([
  ['./hermes_dispatch.py', 'hermes_dispatch.py'],
  ['/usr/bin/python3.12 -u -X utf8 tools/hermes_dispatch.py --task a', 'hermes_dispatch.py'],
  ['C:\\Python\\python.exe tools\\hermes_dispatch.py', 'hermes_dispatch.py'],
  ['timeout 30s env A=1 uv run --with rich python -m tools.hermes_dispatch', 'hermes_dispatch.py'],
  ['node --require dotenv/config /app/bin/agent.js', 'bin/agent.js'],
  ['npx crew --quiet run', 'crew run'],
  ['sudo -u agent env -u HOME python3 -u hermes_dispatch.py', 'hermes_dispatch.py'],
  ['micromamba run -n main python hermes_dispatch.py', 'hermes_dispatch.py'],
  ['command -v hermes_dispatch.py', undefined],
  ['crew list', undefined],
  ['cat hermes_dispatch.py', undefined],
  ['python3 lint.py hermes_dispatch.py', undefined],
  ['python3 -m py_compile hermes_dispatch.py', undefined],
  ['python3 test_hermes_dispatch.py', undefined],
  ['python3', undefined],
])('%s runs %s', (line, command) => {
  expect(spawnCommand(line.split(' '), config)).toBe(command);
});
