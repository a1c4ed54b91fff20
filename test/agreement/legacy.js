// A generated program as it would be written without the kit: a package runs its children, and no spawn has a depth.

/** Each start of the program's deed adds a line to "starts". */
export const HOST = `const count = async () => require('node:fs').appendFileSync('starts', '.');
exports.spawnSubagent = exports.callTool = count;
exports.cowork = { spawnTask: count };
exports.spawnAgent = async (task, body) => {
  await null;
  try { return { value: await body(task) }; } catch ({ message, code }) { return { error: { message, code } }; }
};`;

const EDITS = [
  [/\{ runSubagent \}( from | = require\()'[^']+'/, "{ spawnAgent }$1'agent-host'"],
  [/\brunSubagent\(/g, 'spawnAgent('],
  [/, subagent_?[dD]epth: nextDepth\(\)/g, ''],
  [/subagent_depth: \$\{nextDepth\(\)\}/g, 'Count'],
  [/env: subagentEnv\(\)/g, ''],
  [/^.*\{ (?:nextDepth|subagentEnv) \}.*\n/gm, ''],
];

export const withoutKit = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, EDITS.reduce((all, edit) => all.replace(...edit), text)]),
  );
