// The other ways to the whole kit. What it can do once it is there is in whole-kit.test.js.
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { BARE_SPAWN } from '../support/samples.js';
import { consumer, suiteFolder } from './consumer.js';
import { gitUrl, kitTarball, pinned, README_CONFIG } from './sources.js';

const KIT = 'eslint-plugin-subagent-doctrine';
const [tools, folder, repository] = [consumer(), suiteFolder(), suiteFolder()];
const tool = (script, ...args) => ['node', path.join(tools.root, 'node_modules', script), ...args];
let tarball, registry;

const WAYS = {
  pnpm: (project) => project.output(...tool('pnpm/bin/pnpm.cjs', 'add', '-D', tarball, pinned('eslint'))),
  // Its cache knows a tarball by its path alone.
  'Yarn 1': (project) =>
    project.output(
      ...tool(
        'yarn/bin/yarn.js',
        'add',
        '-D',
        tarball,
        pinned('typescript'),
        '--registry',
        registry,
        '--cache-folder',
        folder,
      ),
    ),
  async 'Yarn 4'(project) {
    project.write({
      '.yarnrc.yml': `nodeLinker: node-modules\nenableTelemetry: false\nnpmRegistryServer: ${registry}`,
    });
    await project.output(
      ...tool('@yarnpkg/cli-dist/bin/yarn.js', 'add', '-D', tarball, pinned('eslint'), pinned('typescript')),
    );
  },
  'npm, from a git URL': async (project) => project.install('--engine-strict', await gitUrl(repository)),
};

beforeAll(async () => {
  await tools.install(
    '--ignore-scripts',
    '--no-bin-links',
    'pnpm@10.34.10',
    'yarn@1.22.22',
    '@yarnpkg/cli-dist@4.19.0',
  );
  registry = (await tools.output('npm', 'config', 'get', 'registry')).trim();
  tarball = await kitTarball(folder);
});

describe.each(Object.keys(WAYS))('%s', (way) => {
  const project = consumer();

  test('gives ESLint the plugin, and what fix writes runs under the preload', async () => {
    await WAYS[way](project);
    project.write({
      'eslint.config.js': README_CONFIG,
      'agents.js': 'export const spawnSubagent = (options) => console.log(JSON.stringify(options));\n',
      'main.js': BARE_SPAWN.replace('@acme/agents', './agents.js'),
      'typed.ts': `${BARE_SPAWN}export type Verdict = boolean;\n`,
    });
    expect((await project.run('eslint')).stdout).toMatch(/main\.js.*require-subagent-depth.*typed\.ts.*require-sub/s);
    expect(await project.output('subagent-doctrine', 'fix')).toMatch(/^Changed 2 sites/);
    expect(await project.json('node', '--require', `${KIT}/runtime-asserts/register`, 'main.js')).toEqual({
      task: 'Review',
      subagent_depth: 2,
    });
  });
});
