import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['packages/*/test/**/*.test.{js,ts}', 'test/**/*.test.{js,ts}'],
    exclude: ['**/node_modules/**', '**/test/fixtures/**', 'test/install/**'],
    // Most tests start real processes.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
