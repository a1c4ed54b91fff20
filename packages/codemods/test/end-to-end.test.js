import path from 'node:path';
import { retrofit } from '@subagent-doctrine/codemods';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../../test/support/temp-project.js';
import { findings, installedProject, node, tsc } from './helpers.js';

test('the legacy fixture compiles, runs its children at level 2, and is refused at level 2', async () => {
  const project = installedProject({}, path.join(REPOSITORY, 'fixtures/legacy'));
  const before = findings(project);
  expect(await project.cli(['fix'])).toMatchObject({ status: 0, stderr: '' });

  expect(before).toContain('src/wednesday/routes.ts require-subagent-depth');
  expect(findings(project)).toEqual(before.filter((finding) => !finding.endsWith('subagent-depth')));
  expect(await tsc(project)).toMatchObject({ status: 0, stdout: '' });

  const run = await node(project, ['dist/wednesday/main.js']);
  expect(run.status).toBe(0);
  const levels = new Set(run.stdout.match(/^.*: level .*$/gm));
  expect(levels).toEqual(new Set(['cowork: level 2', 'agent-tool: level 2', 'hermes: level 2']));

  const nested = await node(project, ['dist/wednesday/main.js'], { SUBAGENT_DEPTH: '2' });
  expect(nested).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('DEPTH_LIMIT') });
}, 180_000);

const FAN_OUT = `import { execFileSync } from 'node:child_process';
import { announceFanOut } from '@subagent-doctrine/runtime-asserts';

announceFanOut({ intent: 'One leaf for each route', leaves: 3 });
const options = { encoding: 'utf8' };
process.stdout.write(execFileSync('python3', ['hermes_dispatch.py'], options));
process.stdout.write(execFileSync('python3', ['hermes_dispatch.py', '--subagent-depth', '1'], options));
process.stdout.write(execFileSync('python3', ['hermes_dispatch.py'], { env: { ...process.env, OWN_KEY: 'named' } }));
`;
const REPORTER = `import os, sys
print(*(os.environ.get(name, "-") for name in ("SUBAGENT_DEPTH", "API_KEY", "OWN_KEY")), *sys.argv[2:])
`;

test.each([
  [false, '3 inherited -\n3 inherited named\n'],
  [true, '3 - -\n3 - named\n'],
])('one spawn claims one leaf (stripCredentials: %s)', async (stripCredentials, expected) => {
  const project = installedProject({ 'main.js': FAN_OUT, 'hermes_dispatch.py': REPORTER });
  await retrofit({ cwd: project.root, stripCredentials });

  const { status, stdout } = await node(project, ['main.js'], { SUBAGENT_DEPTH: '2', API_KEY: 'inherited' });
  const [first, flagged, last] = stdout.split('\n');
  expect(status).toBe(0);
  expect(`${first}\n${last}\n`).toBe(expected);
  expect(flagged).toMatch(/^3 .* 3$/);
});
