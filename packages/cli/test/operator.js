import { fileURLToPath } from 'node:url';
import { makeProject } from '../../runtime-asserts/test/project.js';

export const BIN = fileURLToPath(new URL('../bin/subagent-doctrine.js', import.meta.url));
export const LOG = '_infra/temp/events.jsonl';

/** A project in which Wednesday can run, with the command line. */
export function openProject(options) {
  const project = makeProject(options);
  const cli = (args, env) => project.start(process.execPath, [BIN, ...args], env);
  const json = async (command, ...args) => JSON.parse((await cli([command, '--format', 'json', ...args])).stdout);
  return Object.assign(project, { cli, json });
}

/** A line of the log, `ms` after the start. */
export function logLine(type, id, ms, fields) {
  const subject = { id, parentId: null, subagent_depth: id ? 2 : 1, run: 'one' };
  return `${JSON.stringify({ version: 1, type, time: new Date(ms).toISOString(), ...subject, ...fields })}\n`;
}
