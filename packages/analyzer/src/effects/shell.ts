// The commands in a shell line.
import { createRequire } from 'node:module';
import { programIndex, programName } from '@subagent-doctrine/policy';
import type { SyntaxNode } from 'unbash';
import { MAX_SHELLS } from '../limits.js';
import { SHELL } from '../models/processes.js';

/** Stands for a command that lies past the limit. */
export const UNREAD = '\0unread';

/** Few projects start a shell, so the parser is loaded on first use. */
let unbash: typeof import('unbash') | undefined;

export interface Commands {
  /** The words of each command. */
  lines: string[][];
  /** The files that output is redirected to. */
  redirects: string[];
  usesShell: boolean;
}

export function parseShell(text: string, depth = 0): Commands {
  const { parse, forEachChild } = (unbash ??= createRequire(import.meta.url)('unbash') as typeof import('unbash'));
  const found: Commands = { lines: [], redirects: [], usesShell: true };
  const nodes: SyntaxNode[] = [parse(text)];
  for (const node of nodes) {
    if (node.type === 'Command' && node.name) {
      const words = [node.name.value, ...node.args.map((word) => (word.type === 'Word' ? word.value : word.text))];
      const { lines, redirects } = commandsOf(words, depth);
      found.lines.push(...lines);
      found.redirects.push(...redirects);
    }
    if (node.type === 'Redirect' && node.operator.includes('>') && node.target) found.redirects.push(node.target.value);
    forEachChild(node, (child) => void nodes.push(child));
  }
  return found;
}

/** The command itself, or for `sh -c "..."` those that the shell runs. */
export function commandsOf(words: string[], depth = 0): Commands {
  const launchers = words.slice(0, programIndex(words) + 1);
  const shell = launchers.findIndex((word) => SHELL.test(programName(word)));
  const flag = shell === -1 ? -1 : launchers.findIndex((word, index) => index > shell && /^-\w*c$/.test(word));
  const script = flag === -1 ? undefined : words[flag + 1];
  if (script === undefined) return { lines: [words], redirects: [], usesShell: false };
  return depth < MAX_SHELLS ? parseShell(script, depth + 1) : { lines: [[UNREAD]], redirects: [], usesShell: true };
}
