// Where hosts look for agent files.
import fs from 'node:fs';
import path from 'node:path';
import { findUp } from '@subagent-doctrine/policy';
import { isInside } from '../../workspace/paths.js';
import { readJsonFile, stringsIn } from '../javascript/json-file.js';

export const IN_CLAUDE_PROJECT = /[\\/]\.claude[\\/]agents[\\/]/;
export const IN_OPENCODE = /[\\/]\.opencode[\\/]agents?[\\/]/;

const manifestIn = (folder: string): string => path.join(folder, '.claude-plugin', 'plugin.json');

export function isAgentFile(file: string): boolean {
  if (!file.endsWith('.md')) return false;
  if (IN_CLAUDE_PROJECT.test(file) || IN_OPENCODE.test(file)) return true;
  const plugin = findUp(path.dirname(file), (folder) => fs.existsSync(manifestIn(folder)));
  if (plugin === undefined) return false;
  // Older versions of Claude Code load the default folder beside a plugin's own paths.
  const paths = ['agents', ...stringsIn(readJsonFile(manifestIn(plugin)).json.agents)];
  return paths.some((each) => isInside(path.resolve(plugin, each), file));
}
