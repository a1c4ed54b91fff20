// Claude Code's own files. One that cannot be read counts as absent.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { decodeText } from '@subagent-doctrine/policy';

export function claudeHome(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR ?? path.join(env.HOME ?? os.homedir(), '.claude');
}

export function readJson(file: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(readText(file) ?? '') as object) };
  } catch {
    return {};
  }
}

export function readText(file: string): string | undefined {
  try {
    return decodeText(fs.readFileSync(file));
  } catch {
    return undefined;
  }
}
