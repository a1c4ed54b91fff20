import fs from 'node:fs';
import path from 'node:path';
import { findDefaultRoot, type ConfigSource } from '@subagent-doctrine/analyzer';
import { ConfigError } from '@subagent-doctrine/policy';

export type Settings = Readonly<Record<string, unknown>>;

/** The config that ESLint's settings give to the files in `folder`, if any. */
export function configSource(settings: Settings, folder: string, cwd: string): ConfigSource {
  const value = settings['subagent-doctrine'] ?? undefined;
  if (value === undefined || typeof value === 'object') return value;
  if (typeof value !== 'string') {
    throw new ConfigError("settings['subagent-doctrine']", [`must be a config or its path, not a ${typeof value}`]);
  }
  // The path is written in eslint.config.js, and editors start ESLint from all sorts of folders.
  const besideEslintConfig = path.resolve(findDefaultRoot(folder, cwd) ?? cwd, value);
  return fs.existsSync(besideEslintConfig) ? besideEslintConfig : path.resolve(cwd, value);
}
