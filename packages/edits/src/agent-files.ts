// A Markdown agent file runs no code, so its level is written out.
import { DepthKey } from '@subagent-doctrine/analyzer';
import type { Config } from '@subagent-doctrine/policy';
import { spanOfDepth } from './spelled-depth.js';
import { insertion, type TextEdit } from './text-edits.js';

const BEFORE_THE_PROMPT = /^\s*---[ \t]*\r?\n(?:.*\r?\n)*?---[ \t]*(?:\r?\n|$)(?:[ \t]*\r?\n)*/;

export function editAgentFile(text: string, { depth }: Config): TextEdit {
  const head = BEFORE_THE_PROMPT.exec(text)?.[0] ?? '';
  const body = text.slice(head.length);
  const level = String(depth.orchestrator + 1);
  const span = spanOfDepth(new DepthKey(depth), body);
  if (span) return { start: head.length + span.start, end: head.length + span.end, text: level };
  const newline = /\r?\n/.exec(text)?.[0] ?? '\n';
  const line = `${depth.key}: ${level}${newline}`;
  return insertion(head.length, (head.endsWith('\n') ? '' : newline) + line + (body === '' ? '' : newline));
}
