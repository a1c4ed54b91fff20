// The shell commands that Claude Code runs when it loads a slash command or a skill.
import fs from 'node:fs';
import path from 'node:path';
import { readFrontMatter } from '@subagent-doctrine/policy';
import type { Span } from '../../ir/nodes.js';
import { isAgentFile } from './agent-paths.js';

/** A block whose fence is followed by "!", or code with a "!" before it. */
const COMMAND = /^[ \t]*```![ \t]*[\r\n]([^]*?)^[ \t]*```|(?<=^|\s)!`([^`]+)`/dgm;

/** Whether a file lies in such a folder of `.claude` or of a plugin. */
function liesIn(folder: 'commands' | 'skills', file: string): boolean {
  return [...file.matchAll(new RegExp(`[\\\\/]${folder}(?=[\\\\/])`, 'g'))].some(({ index }) => {
    const parent = file.slice(0, index);
    return path.basename(parent) === '.claude' || fs.existsSync(path.join(parent, '.claude-plugin', 'plugin.json'));
  });
}

export function isCommandFile(file: string): boolean {
  return (
    (liesIn('commands', file) || (path.basename(file) === 'SKILL.md' && liesIn('skills', file))) && !isAgentFile(file)
  );
}

export function commandsIn(text: string): Span[] {
  const bodyStart = readFrontMatter(text)?.bodyStart ?? 0;
  return [...text.matchAll(COMMAND)].flatMap(({ indices }) => {
    const [start = -1, end = -1] = indices?.[1] ?? indices?.[2] ?? [];
    return start >= bodyStart ? { start, end } : [];
  });
}
