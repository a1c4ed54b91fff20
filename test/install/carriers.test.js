// Frameworks that are too new or too large for the lock file run what `fix` writes.
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'vitest';
import { carrierFiles, expectLevelsIn } from '../support/carriers.js';
import { REPOSITORY } from '../support/temp-project.js';
import { consumer } from './consumer.js';
import { pinned } from './sources.js';

const LARGE = [
  ['mastra', '@mastra/core@1.85.0'],
  ['voltagent', '@voltagent/core@2.10.0'],
  ['pi', '@earendil-works/pi-agent-core@0.74.2'],
];

describe.each([['ai', 'ai@7.1.5'], ...(process.env.ALL_FRAMEWORKS ? LARGE : [])])('%s, as %s', (framework, spec) => {
  const project = consumer();

  test('the level reaches its child', async () => {
    await project.install('--ignore-scripts', spec, pinned('zod'));
    const scope = 'node_modules/@subagent-doctrine';
    fs.symlinkSync(path.join(REPOSITORY, scope), path.join(project.root, scope), 'junction');
    project.write(carrierFiles(framework));
    await project.output('node', path.join(REPOSITORY, 'packages/cli/bin/subagent-doctrine.js'), 'fix');
    expectLevelsIn(await project.output('node', 'main.js'), framework);
  });
});
