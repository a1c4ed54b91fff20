import { expect, test } from 'vitest';
import { BARE_SPAWN } from '../support/samples.js';
import { consumer, suiteFolder } from './consumer.js';
import { documentedAliases, pinned, README_CONFIG, tarballs } from './sources.js';

const [project, folder] = [consumer(), suiteFolder()];

test('on TypeScript 7 the CLI works, and ESLint names a way out that works', async () => {
  await project.install('typescript@7');
  await project.install(...(await tarballs(folder)), pinned('eslint'));
  project.write({ 'eslint.config.js': README_CONFIG, 'main.ts': `${BARE_SPAWN}export type Verdict = boolean;\n` });
  const finds = { status: 1, stdout: expect.stringContaining('require-subagent-depth') };

  expect(await project.output('tsc', '--version')).toMatch(/^Version 7\./);
  expect(await project.run('subagent-doctrine', 'check')).toMatchObject(finds);
  expect((await project.run('subagent-doctrine', 'fix', '--dry-run')).stdout).toContain('subagent_depth: nextDepth()');

  const { stdout } = await project.run('eslint');
  const wayOut = /"npm install --save-dev ([^"]+)"/;
  expect(stdout).toMatch(wayOut);
  await project.install(...wayOut.exec(stdout)[1].split(' '));
  expect(await project.run('eslint')).toMatchObject(finds);

  await project.install(...documentedAliases());
  expect(await project.output('tsc', '--version')).toMatch(/^Version 7\./);
  expect(await project.run('eslint')).toMatchObject(finds);
});
