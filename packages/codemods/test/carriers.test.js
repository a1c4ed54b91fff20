// The real frameworks run what `fix` writes. Those that are not installed here are in test/install.
import { retrofit } from '@subagent-doctrine/codemods';
import { test } from 'vitest';
import { carrierFiles, expectLevelsIn } from '../../../test/support/carriers.js';
import { installedProject, node } from './helpers.js';

test.each(['ai', 'openai-agents', 'langgraph'])('the level reaches a child of %s', async (framework) => {
  const project = installedProject(carrierFiles(framework));
  await retrofit({ cwd: project.root });
  const env = { LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' };
  expectLevelsIn((await node(project, ['main.js'], env)).stdout, framework);
});
