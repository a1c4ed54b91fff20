import { expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';

test('a script that does not parse is named, and fails the gate only when a subagent leads to it', async () => {
  const project = tempProject({ 'old.py': '\nprint "hello"\n' });
  const { status, stdout, stderr } = await project.cli(['check', '--format=json']);
  expect([status, stderr]).toEqual([0, expect.stringContaining('warning: old.py:2: does not parse')]);
  expect(JSON.parse(stdout)).toMatchObject({ errors: [], warnings: [{ file: 'old.py', line: 2 }] });
  expect((await project.cli(['check'])).stdout).toContain('1 script could not be analysed.');

  project.write({ 'hermes_dispatch.py': 'import old' });
  expect(await project.cli(['check'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('error: old.py:2:'),
  });
});

test('fix lists the sites in other languages, and edits only the JavaScript', async () => {
  const scripts = {
    '.claude/commands/go.md': '!`claude -p Look`\n',
    'a.py': 'import subprocess\nsubprocess.run(["claude", "-p", "Look"])\n',
    'b.sh': 'claude -p Look\n',
  };
  const project = tempProject({ ...scripts, 'c.js': "spawnSubagent({ task: 'Look' });\n" });
  const { status, stdout } = await project.cli(['fix', '--strip-credentials']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/go\.md:1 .*\n.*a\.py:2 .*env=subagent_env\(\).*\n.*b\.sh:1 .*SUBAGENT_DEPTH=/s);
  expect(Object.keys(scripts).map(project.read)).toEqual(Object.values(scripts));
  expect(project.read('c.js')).toContain('nextDepth()');
});

test('the Python parser is loaded only for Python', async () => {
  const report = "process.on('exit', () => console.error(Object.keys(require.cache).join()));";
  const project = tempProject({
    'a.js': '',
    'b.sh': '',
    'subagent-doctrine.json': { ignore: ['*.cjs'] },
    'report.cjs': report,
  });
  const loaded = async () => (await project.cli(['check'], { env: { NODE_OPTIONS: '-r ./report.cjs' } })).stderr;
  expect(await loaded()).not.toContain('ast-grep');
  project.write({ 'c.py': '' });
  expect(await loaded()).toContain('ast-grep');
});
