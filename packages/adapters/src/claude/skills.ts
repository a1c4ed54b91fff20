import path from 'node:path';
import { findUp, readFrontMatter } from '@subagent-doctrine/policy';
import { descendants, entriesOf } from '@subagent-doctrine/shell';
import { claudeHome, readJson, readText } from './files.js';

export interface Skill {
  /** Whether it runs as an agent of its own. */
  forks: boolean;
  /** Whether its arguments become part of a shell command, where an added line would do harm. */
  runsArguments: boolean;
}

export interface SkillPlaces {
  root: string;
  cwd: string;
  plugins: string[];
  env: NodeJS.ProcessEnv;
}

/** Reads a skill or slash command from where Claude Code keeps them. Built-in skills have no file. */
export function findSkill(fullName: string, { root, cwd, plugins, env }: SkillPlaces): Skill | undefined {
  const steps = fullName.trim().replace(/^\//, '').split(':');
  const home = claudeHome(env);
  let text = readSkill(home, steps);
  for (const start of [cwd, root]) {
    findUp(start, (folder) => (text ??= readSkill(path.join(folder, '.claude'), steps)) !== undefined);
  }
  const [owner, ...inPlugin] = steps;
  for (const plugin of text === undefined ? [...plugins, ...installedPlugins(home)] : []) {
    if (inPlugin.length === 0) text ??= readSkill(plugin, steps);
    else if (pluginName(plugin) === owner) text ??= readSkill(plugin, inPlugin);
  }
  if (text !== undefined) return describe(text);
  // Claude Code picks among namesakes by the files that the session has touched, which a hook cannot know.
  const nested = nestedSkills(root, steps).map(describe);
  return nested.find(({ forks }) => forks) ?? nested[0];
}

function describe(text: string): Skill {
  return { forks: field(text, 'context') === 'fork', runsArguments: /(?:!`|```!)[^`]*\$ARGUMENTS/.test(text) };
}

/** A skill in `apps/web/.claude` goes by its name, or by `apps/web:name`. */
function nestedSkills(root: string, steps: string[]): string[] {
  const [folder = '', ...name] = steps;
  const scoped = name.length > 0 ? readSkill(path.join(root, folder, '.claude'), name) : undefined;
  if (scoped !== undefined) return [scoped];
  const bases = [...descendants(root)].filter((file) => file.endsWith('/.claude'));
  return bases.flatMap((base) => readSkill(path.join(root, base), steps) ?? []);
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
