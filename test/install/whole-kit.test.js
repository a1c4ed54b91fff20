import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { BARE_SPAWN, ENTRY, SPAWNING_HELPER } from '../support/samples.js';
import { consumer, output, suiteFolder } from './consumer.js';
import { kitTarball, pinned, README_CONFIG, tarballs } from './sources.js';

const INSTALLS = [
  { from: 'a tarball for each package', specs: tarballs, kit: '@subagent-doctrine' },
  { from: 'one tarball', specs: async (folder) => [await kitTarball(folder)], kit: 'eslint-plugin-subagent-doctrine' },
];

describe.each(INSTALLS)('installed from $from', ({ specs, kit }) => {
  const runtime = `${kit}/runtime-asserts`;
  const [project, folder] = [consumer(), suiteFolder()];
  const violations = {
    'eslint.config.js': README_CONFIG,
    'bare.ts': `${BARE_SPAWN}export type Verdict = 'pass' | 'fail';\n`,
    'entry.js': ENTRY,
    'helper.js': SPAWNING_HELPER.replace('@subagent-doctrine/runtime-asserts', runtime),
  };
  const findings = ['bare.ts:2 require-subagent-depth', 'entry.js:4 no-nested-spawn'];

  beforeAll(async () => {
    await project.install(...(await specs(folder)), ...['eslint', '@langchain/core', '@types/node'].map(pinned));
    fs.rmSync(folder, { recursive: true });
  });

  test('npm finds the installed tree sound', async () => {
    expect(await project.run('npm', 'ls', '--all')).toMatchObject({ status: 0 });
  });

  test("ESLint reports with the README's config", async () => {
    project.write(violations);
    const { status, stdout, stderr } = await project.run('eslint', '--format', 'json');
    expect(status, stderr).toBe(1);
    const reported = JSON.parse(stdout).flatMap(({ filePath, messages }) =>
      messages.map(({ line, ruleId }) => `${path.basename(filePath)}:${line} ${ruleId}`),
    );
    expect(reported).toEqual(findings.map((finding) => finding.replace(' ', ' subagent-doctrine/')));
  });

  test('check reports the same', async () => {
    project.write(violations);
    const { status, stdout, stderr } = await project.run('subagent-doctrine', 'check', '--format', 'json');
    expect(status, stderr).toBe(1);
    expect(JSON.parse(stdout).findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`)).toEqual(findings);
  });

  test('map finds its assets, and check accepts what init writes', async () => {
    project.write(violations);
    expect(await project.output('subagent-doctrine', 'map', '--format', 'html')).toContain('<style>');
    expect(await project.output('subagent-doctrine', 'init')).toBe(project.read('subagent-doctrine.json'));
    expect(await project.run('subagent-doctrine', 'check')).toMatchObject({ status: 1 });
  });

  test('what fix writes runs, and passes check', async () => {
    project.write({
      'agents.js': 'export const spawnSubagent = (options) => console.log(JSON.stringify(options));\n',
      'subagent-doctrine.json': '{ "spawners": [{ "call": "agents.js#spawnSubagent" }] }',
      'main.js': BARE_SPAWN.replace('@acme/agents', './agents.js'),
    });
    const advice = await project.output('subagent-doctrine', 'fix', '--force');
    expect(project.read('main.js')).toContain(`import { nextDepth } from '${runtime}';`);
    expect(advice).toContain(`--require ${runtime}/register`);
    expect(await project.json('node', 'main.js')).toEqual({ task: 'Review', subagent_depth: 2 });
    expect(await project.run('subagent-doctrine', 'check', '--min-spawns', '1')).toMatchObject({ status: 0 });
  });

  test('the codemods can be imported', async () => {
    project.write({
      'bare.js': BARE_SPAWN,
      'main.js': `import { retrofit } from '${kit}/codemods';
        console.log(JSON.stringify((await retrofit({ dryRun: true })).changes.map(({ sites }) => sites)));`,
    });
    expect(await project.json('node', 'main.js')).toEqual([1]);
  });

  test.each([
    ['main.mjs', '--import', `import fs from 'node:fs'; import { nextDepth, runSubagent } from '${runtime}';`],
    ['main.cjs', '--require', `const fs = require('fs'), { nextDepth, runSubagent } = require('${runtime}');`],
  ])('the runtime holds a subagent in %s, under %s', async (file, flag, imports) => {
    project.write({
      'MEMORY.md': 'Kept.\n',
      'subagent-doctrine.json': '{ "memory": { "canonical": ["*.md"] } }',
      [file]: `${imports}
        runSubagent({ task: 'Overstep' }, () => {
          fs.writeFileSync('MEMORY.md', 'Lost.');
          nextDepth();
        }).then((result) => console.log(JSON.stringify(result)));`,
    });
    expect(await project.json('node', flag, `${runtime}/register`, file)).toMatchObject({
      subagent_depth: 2,
      error: { code: 'DEPTH_LIMIT' },
      ignoredWrites: [{ path: expect.stringMatching(/MEMORY\.md$/) }],
    });
    expect(project.read('MEMORY.md')).toBe('Kept.\n');
  });

  test('under register, unmodified code starts a Python child that is guarded', async () => {
    project.write({
      'MEMORY.md': 'Kept.\n',
      'main.cjs':
        "require('node:child_process').execFileSync('python3', ['hermes_dispatch.py'], { stdio: 'inherit' });",
      'hermes_dispatch.py': [
        'import subagent_doctrine as doctrine',
        'with open("MEMORY.md", "w") as memory:',
        '    memory.write("Lost.")',
        'print(doctrine.current_depth())',
      ].join('\n'),
    });
    expect(await project.output('node', '--require', `${runtime}/register`, 'main.cjs')).toBe('2\n');
    expect(project.read('MEMORY.md')).toBe('Kept.\n');
  });

  test.each([
    ['Node', 'node', '-p', `require('${runtime}').currentDepth()`],
    ['Python', 'python3', '-c', 'import subagent_doctrine as d; print(d.read_contract()["subagent_depth"])'],
  ])('run starts a %s child at level 2', async (_, ...command) => {
    project.write({});
    const result = await project.json('subagent-doctrine', 'run', '--task', 'Say your level', '--', ...command);
    expect(result).toMatchObject({ status: 'ok', value: 2 });
  });

  test("each adapter loads, and shares the project's runtime", async () => {
    project.write({
      'main.js': `import { tool } from '@langchain/core/tools';
        import { currentDepth } from '${runtime}';
        import { withDoctrine as ai } from '${kit}/adapters/ai';
        import { withDoctrine as claude } from '${kit}/adapters/claude';
        import { withDoctrine as langgraph } from '${kit}/adapters/langgraph';
        import { withDoctrine as openai } from '${kit}/adapters/openai-agents';

        const level = async () => currentDepth();
        console.log(JSON.stringify({
          ai: await ai({ execute: level }).execute({ task: 'Look' }, {}),
          claude: Object.keys(claude({}).hooks),
          langgraph: await langgraph(tool(level, { name: 'scout', schema: { type: 'object' } })).invoke({}),
          openai: await openai({ type: 'function', invoke: level }).invoke({}, '{}'),
        }));`,
    });
    expect(await project.json('node', 'main.js')).toEqual({
      ai: 2,
      claude: expect.arrayContaining(['PreToolUse']),
      langgraph: 2,
      openai: 2,
    });
  });

  test("the Claude Code plugin is whole, and denies a subagent's write", async () => {
    project.write({ 'main.js': `import { pluginPath } from '${kit}/adapters'; process.stdout.write(pluginPath);` });
    const plugin = await project.output('node', 'main.js');
    expect(await project.output('subagent-doctrine', 'plugin', '--path')).toBe(`${plugin}\n`);
    expect(fs.readdirSync(plugin, { recursive: true })).toEqual(
      expect.arrayContaining(['.claude-plugin/plugin.json', 'hooks/hooks.json', 'skills/doctrine/SKILL.md']),
    );
    const call = {
      hook_event_name: 'PreToolUse',
      session_id: 'session',
      agent_id: 'scout',
      cwd: project.root,
      tool_name: 'Bash',
      tool_input: { command: 'echo Lost > MEMORY.md' },
    };
    const answer = await output(project.root, ['node', path.join(plugin, 'hook.cjs')], JSON.stringify(call));
    expect(JSON.parse(answer).hookSpecificOutput).toMatchObject({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('MEMORY.md'),
    });
  });

  test('the types resolve under node16, from CommonJS too', async () => {
    const usage = `import { currentDepth } from '${runtime}';\nexport const level: number = currentDepth();\n`;
    project.write({
      'eslint.config.ts': README_CONFIG,
      'legacy.cts': usage,
      'modern.ts': `${usage}export { withDoctrine } from '${kit}/adapters/ai';\nexport { retrofit } from '${kit}/codemods';`,
      'tsconfig.json': '{ "compilerOptions": { "module": "node16", "strict": true, "types": ["node"] } }',
    });
    expect(await project.run('tsc', '--noEmit')).toMatchObject({ status: 0, stdout: '' });
  });

  test("the runtime's types resolve under node10, which reads no exports", async () => {
    project.write({ 'old.ts': `export { nextDepth } from '${runtime}';\n` });
    const flags = '--noEmit --skipLibCheck --module commonjs --moduleResolution node10 --ignoreDeprecations 6.0'.split(
      ' ',
    );
    expect(await project.run('tsc', ...flags, 'old.ts')).toMatchObject({ status: 0, stdout: '' });
  });
});
