import { expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';

test.each(['check', 'map'])('%s says how many source files are not checked', async (command) => {
  const { cli } = tempProject({ 'a.js': '', 'App.vue': '', 'main.go': '' });
  expect((await cli([command])).stdout).toContain('2 source files not checked (.go, .vue).');
  expect(JSON.parse((await cli([command, '--format', 'json'])).stdout).summary.notChecked).toBe(2);
});
