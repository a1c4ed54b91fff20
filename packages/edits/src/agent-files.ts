// A Markdown agent file runs no code, so its level is written out.
import { DepthKey } from '@subagent-doctrine/analyzer';
import { readFrontMatter, type Config } from '@subagent-doctrine/policy';
import { spanOfDepth } from './spelled-depth.js';
import { insertion, type TextEdit } from './text-edits.js';

export function editAgentFile(text: string, { depth }: Config): TextEdit {
  const bodyStart = readFrontMatter(text)?.bodyStart ?? 0;
  const blankLines = /^(?:[ \t]*(?:\r\n?|\n))*/.exec(text.slice(bodyStart))?.[0] ?? '';
  const head = text.slice(0, bodyStart) + blankLines;
  const body = text.slice(head.length);
  const level = String(depth.orchestrator + 1);
  const span = spanOfDepth(new DepthKey(depth), body);
  if (span) return { start: head.length + span.start, end: head.length + span.end, text: level };
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const line = `${depth.key}: ${level}${newline}`;
  return insertion(head.length, (/[\r\n]$/.test(head) ? '' : newline) + line + (body === '' ? '' : newline));
}
