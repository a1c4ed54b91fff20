import manifest from './package.json' with { type: 'json' };

/** @type {import('knip').KnipConfig} */
export default {
  // Fixtures are projects to analyse, and the other two have installs of their own.
  ignore: ['fixtures/**', 'packages/*/test/fixtures/**', 'packages/adapters/test/claude-sdk/**', 'bench/peers/**'],
  ignoreBinaries: ['bwrap', 'mypy', 'ruff'],
  workspaces: {
    '.': {
      entry: ['bench/*.js', 'bench/lint/{job.js,peak-memory.cjs}'],
      // The root repeats the packages' dependencies for installs of the whole kit. A test starts oxlint by its path.
      ignoreDependencies: [...Object.keys(manifest.dependencies), 'oxlint'],
    },
    'packages/adapters': {
      entry: ['src/plugin.ts', 'plugin/hook.cjs', 'test/types/usage.ts'],
      // Only its types are imported.
      ignoreDependencies: ['@anthropic-ai/claude-agent-sdk'],
    },
    'packages/cli': { entry: ['assets/page.js'] },
    // These are loaded at first use, in ways that knip does not follow.
    'packages/eslint-plugin-subagent-doctrine': { ignoreDependencies: ['@typescript-eslint/parser'] },
    'packages/policy': { entry: ['src/parse.ts'] },
    'packages/runtime-asserts': {
      entry: ['src/{memory,process}/index.ts', 'src/memory/update.ts', 'src/process/reaper.ts'],
    },
    'packages/shell': { entry: ['src/walker.ts'] },
  },
};
