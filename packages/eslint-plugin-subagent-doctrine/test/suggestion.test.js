import { retrofit } from '@subagent-doctrine/codemods';
import { describe, expect, test } from 'vitest';
import { BARE_SPAWN } from '../../../test/support/samples.js';
import { tempProject } from '../../../test/support/temp-project.js';
import { configFile, createEslint, VERSIONS } from './helpers.js';

const RULE = 'subagent-doctrine/require-subagent-depth';

const SITES = {
  'options.js': BARE_SPAWN,
  'prompt.cjs': "const { callTool } = require('@acme/tools');\r\ncallTool('Agent', { prompt: 'Review' });\r\n",
  'process.mjs': "import { exec } from 'node:child_process';\nexec('python3 hermes_dispatch.py', () => {});\n",
  'typed.ts': `interface Options {
  task: string;
}
declare function spawnSubagent(options: Options): void;
export const review = () => spawnSubagent({ task: 'Review' });
`,
};

async function messagesIn(project, file, ESLint) {
  const [{ messages }] = await createEslint(project, { ESLint }).lintFiles([file]);
  return messages;
}

describe.each(VERSIONS)('ESLint $version', ({ ESLint }) => {
  test.each(Object.entries(SITES))('the suggestion in %s is the edit that fix makes', async (file, text) => {
    const project = tempProject({ [file]: text });
    const message = (await messagesIn(project, file, ESLint)).find(({ ruleId }) => ruleId === RULE);
    const [{ fix }] = message.suggestions;

    await retrofit({ cwd: project.root });
    expect(text.slice(0, fix.range[0]) + fix.text + text.slice(fix.range[1])).toBe(project.read(file));
    expect(message.fix).toBeUndefined();
  });
});

test('an edit that belongs in another file is not offered', async () => {
  const project = tempProject({
    'hermes.js': `import { spawn } from 'node:child_process';
export const hermes = (args) => spawn('python3', ['hermes_dispatch.py', ...args]);`,
    'main.js': "import { hermes } from './hermes.js';\nhermes(['sort']);",
  });
  const [message] = await messagesIn(project, 'main.js');
  expect(message.ruleId).toBe(RULE);
  expect(message.suggestions).toBeUndefined();
});

test('it does not load ts-morph', async () => {
  const project = tempProject({
    'typed.ts': SITES['typed.ts'],
    'eslint.config.mjs': configFile(),
    'loaded.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));",
  });
  const env = { NODE_OPTIONS: '--require ./loaded.cjs' };
  const { stdout, stderr } = await project.run('node_modules/eslint/bin/eslint.js', ['-f', 'json', 'typed.ts'], {
    env,
  });
  expect(JSON.parse(stdout)[0].messages[0].suggestions).toHaveLength(1);
  expect(stderr).toContain('eslint');
  expect(stderr).not.toContain('ts-morph');
});
