// Small sources whose findings are beyond doubt, for tests of everything around the analysis.

export const BARE_SPAWN = "import { spawnSubagent } from '@acme/agents';\nspawnSubagent({ task: 'Review' });\n";
export const SOUND_SPAWN = BARE_SPAWN.replace("'Review'", "'Review', subagent_depth: 2");

/** A subagent whose call on line 4 is a nested spawn for as long as `helper.js` spawns. */
export const ENTRY = `import { help } from './helper.js';
/** @subagent */
export function summarize() {
  return help();
}
`;
export const SPAWNING_HELPER = `import { runSubagent } from '@subagent-doctrine/runtime-asserts';
export function help() {
  return runSubagent({ task: 'Read one section' }, () => 'done');
}
`;
export const QUIET_HELPER = "export function help() {\n  return 'done';\n}\n";

/** A helper for `ENTRY` with two sites: the nearer on line 4, the other on line 7. Each line may end in a comment. */
export const twoSiteHelper = (near = '', far = '') => `import { runSubagent } from '@subagent-doctrine/runtime-asserts';
export function help() {
  search();
  return runSubagent({ task: 'Read one section' }, () => 'done'); ${near}
}
function search() {
  return runSubagent({ task: 'Search' }, () => 'done'); ${far}
}
`;
