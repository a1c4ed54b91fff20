// ESLint's comments, read as ESLint reads them, so that both tools silence the same findings.
import type { Severity } from '@subagent-doctrine/policy';
import { parseSource } from '../languages/javascript/parse.js';
import type { Finding } from '../report.js';

const DIRECTIVE = /^\s*(eslint(?:-disable(?:-next-line|-line)?|-enable)?)(?:\s(.*))?$/s;
const SEVERITIES: Record<string, Severity> = {
  0: 'off',
  1: 'warn',
  2: 'error',
  off: 'off',
  warn: 'warn',
  error: 'error',
};

interface Comment {
  type: 'Line' | 'Block';
  value: string;
  start: number;
  end: number;
}

interface Directive {
  kind: string;
  /** What follows the kind, without the reason after "--". */
  body: string;
  start: number;
  line: number;
  endLine: number;
}

export function readDirectives(file: string, text: string): Directive[] {
  if (!text.includes('eslint')) return [];
  const comments: Comment[] = file.endsWith('.md') ? markdownComments(text) : parseSource(file, text).comments;
  const lineAt = createLineCounter(text);

  return comments.flatMap(({ type, value, start, end }) => {
    const [, kind, body = ''] = DIRECTIVE.exec(value.split(/\s-{2,}\s/)[0] ?? '') ?? [];
    if (kind === undefined || (type === 'Line' && !kind.endsWith('-line'))) return [];
    return { kind, body, start, line: lineAt(start), endLine: lineAt(end) };
  });
}

/** The severity that a file's comments give a finding, if they speak of it. */
export function severityFromComments(directives: Directive[], finding: Finding): Severity | undefined {
  const rule = `subagent-doctrine/${finding.rule}`;
  let isDisabled = false;
  let configured: Severity | undefined;

  for (const { kind, body, start, line, endLine } of directives) {
    if (kind === 'eslint') {
      configured ??= SEVERITIES[new RegExp(`${rule}["']?\\s*:[\\s["']*(\\w+)`).exec(body)?.[1] ?? ''];
    } else if (covers(body, rule)) {
      if (kind === 'eslint-disable-next-line' && finding.line === endLine + 1) return 'off';
      if (kind === 'eslint-disable-line' && finding.line === line && line === endLine) return 'off';
      if (!kind.endsWith('-line') && start <= finding.start) isDisabled = kind === 'eslint-disable';
    }
  }
  return isDisabled ? 'off' : configured;
}

function covers(list: string, rule: string): boolean {
  const names = list.split(',').map((name) => name.trim().replace(/^(["'])(.*)\1$/s, '$2'));
  return names.every((name) => name === '') || names.includes(rule);
}

/** An agent file's findings are in its front matter, where a comment starts with "#". */
function markdownComments(text: string): Comment[] {
  const frontMatter = /^---[^]*?^---/m.exec(text);
  if (frontMatter?.index !== 0) return [];
  return [...frontMatter[0].matchAll(/(?<=\s)#(.*)/g)].map(({ 0: whole, 1: value = '', index }) => {
    // Nothing can come before the front matter, so a comment for the whole file counts from its start.
    const start = /^\s*eslint-disable(?:\s|$)/.test(value) ? 0 : index;
    return { type: 'Block', value, start, end: index + whole.length };
  });
}

/** Gives the line of each offset, for offsets asked in rising order. */
function createLineCounter(text: string): (offset: number) => number {
  const breaks = text.matchAll(/\r\n|[\n\r\u2028\u2029]/g);
  let next = breaks.next().value;
  let line = 1;
  return (offset) => {
    for (; next && next.index < offset; next = breaks.next().value) line++;
    return line;
  };
}
