import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { decodeText, findUp, readFrontMatter } from '@subagent-doctrine/policy';
import { entriesOf } from '@subagent-doctrine/shell';

export interface Skill {
  /** Whether it runs as an agent of its own. */
  forks: boolean;
  /** Whether its arguments become part of a shell command, where an added line would do harm. */
  runsArguments: boolean;
}

export interface SkillPlaces {
  folders: string[];
  plugins: string[];
  env: NodeJS.ProcessEnv;
}

/** Reads a skill or slash command from where Claude Code keeps them. Built-in skills have no file. */
export function findSkill(fullName: string, { folders, plugins, env }: SkillPlaces): Skill | undefined {
  const steps = fullName.trim().replace(/^\//, '').split(':');
  const home = env.CLAUDE_CONFIG_DIR ?? path.join(env.HOME ?? os.homedir(), '.claude');
  let text = readSkill(home, steps);
  for (const start of folders) {
    findUp(start, (folder) => (text ??= readSkill(path.join(folder, '.claude'), steps)) !== undefined);
  }
  const [owner, ...inPlugin] = steps;
  for (const plugin of text === undefined ? [...plugins, ...installedPlugins(home)] : []) {
    if (inPlugin.length === 0) text ??= readSkill(plugin, steps);
    else if (pluginName(plugin) === owner) text ??= readSkill(plugin, inPlugin);
  }
  if (text === undefined) return undefined;
  return { forks: field(text, 'context') === 'fork', runsArguments: /(?:!`|```!)[^`]*\$ARGUMENTS/.test(text) };
}

function readSkill(base: string, steps: string[]): string | undefined {
  const inFolder = (name: string) => readText(path.join(base, 'skills', name, 'SKILL.md'));
  return (
    inFolder(path.join(...steps)) ??
    readText(`${path.join(base, 'commands', ...steps)}.md`) ??
    entriesOf(path.join(base, 'skills'))
      .map(({ name }) => inFolder(name))
      .find((text) => text !== undefined && field(text, 'name') === steps.join(':'))
  );
}

/** A field that does not parse counts as absent, so that one broken skill does not stop the search for another. */
function field(text: string, name: string): string | string[] | undefined {
  try {
    return readFrontMatter(text)?.field(name);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function installedPlugins(home: string): string[] {
  const list = readJson(path.join(home, 'plugins', 'installed_plugins.json')).plugins ?? {};
  return (Object.values(list).flat() as { installPath?: string }[]).flatMap(({ installPath }) => installPath ?? []);
}

function pluginName(plugin: string): unknown {
  return readJson(path.join(plugin, '.claude-plugin', 'plugin.json')).name ?? path.basename(plugin);
}

function readJson(file: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(readText(file) ?? '') as object) };
  } catch {
    return {};
  }
}

function readText(file: string): string | undefined {
  try {
    return decodeText(fs.readFileSync(file));
  } catch {
    return undefined;
  }
}
