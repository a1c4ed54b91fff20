// ESLint's comments, read as ESLint reads them, so that both tools silence the same findings.
import { ConfigCommentParser, TextSourceCodeBase } from '@eslint/plugin-kit';
import type { RuleName, Severity } from '@subagent-doctrine/policy';
import type { Comment } from 'oxc-parser';
import { parseSource } from '../languages/javascript/parse.js';
import type { Place } from '../report.js';

/** In the order of the numbers that may stand for them. */
const SEVERITIES: Severity[] = ['off', 'warn', 'error'];
const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

const parser = new ConfigCommentParser();

interface Directive {
  label: string;
  /** What follows the label, without the reason after "--". */
  value: string;
  start: number;
  line: number;
  endLine: number;
}

/** What the comments in a project's files say. A file is read when it is first asked about. */
export class Directives {
  readonly #byFile = new Map<string, Directive[]>();

  constructor(private readonly textOf: (file: string) => string | undefined) {}

  disables(rule: RuleName, place: Place): boolean {
    let isDisabled = false;
    for (const { label, value, start, line, endLine } of this.#of(place.file)) {
      const rules = Object.keys(parser.parseListConfig(value));
      if (rules.length > 0 && !rules.includes(ruleId(rule))) continue;
      if (label === 'eslint-disable-next-line' && place.line === endLine + 1) return true;
      if (label === 'eslint-disable-line' && place.line === line && line === endLine) return true;
      if (label === 'eslint-disable' && start <= place.start) isDisabled = true;
      if (label === 'eslint-enable' && start <= place.start) isDisabled = false;
    }
    return isDisabled;
  }

  /** The severity that a comment such as `eslint rule: warn` gives the rule in this file. The first one counts. */
  severityOf(rule: RuleName, file: string): Severity | undefined {
    const [given] = this.#of(file).flatMap(({ label, value }): unknown => {
      const parsed = label === 'eslint' ? parser.parseJSONLikeConfig(value) : undefined;
      return (parsed?.ok ? parsed.config[ruleId(rule)] : undefined) ?? [];
    });
    return SEVERITIES.find((name, number) => given === name || given === number);
  }

  #of(file: string): Directive[] {
    const directives = this.#byFile.get(file) ?? readDirectives(file, this.textOf(file) ?? '');
    this.#byFile.set(file, directives);
    return directives;
  }
}

const ruleId = (rule: RuleName): string => `subagent-doctrine/${rule}`;

function readDirectives(file: string, text: string): Directive[] {
  if (!text.includes('eslint')) return [];
  const comments = file.endsWith('.md') ? markdownComments(text) : parseSource(file, text).comments;
  // The root's `loc` only tells the library what the first line is called.
  const origin = { line: 1, column: 0 };
  const source = new TextSourceCodeBase({
    text,
    ast: { loc: { start: origin, end: origin } },
    lineEndingPattern: LINE_END,
  });
  const lineAt = (offset: number): number => source.getLocFromIndex(offset).line;

  return comments.flatMap(({ type, value: comment, start, end }) => {
    const { label = '', value = '' } = parser.parseDirective(comment) ?? {};
    if (!label.startsWith('eslint') || (type === 'Line' && !label.endsWith('-line'))) return [];
    return { label, value, start, line: lineAt(start), endLine: lineAt(end - 1) };
  });
}

/** An agent file's findings are in its front matter, where a comment starts with "#". */
function markdownComments(text: string): Comment[] {
  const frontMatter = /^---[^]*?^---/m.exec(text);
  if (frontMatter?.index !== 0) return [];
  return [...frontMatter[0].matchAll(/(?<=\s)#(.*)/g)].map(({ 0: whole, 1: value = '', index }) => {
    // Nothing can come before the front matter, so a comment for the whole file counts from its start.
    const start = parser.parseDirective(value)?.label === 'eslint-disable' ? 0 : index;
    return { type: 'Block', value, start, end: index + whole.length };
  });
}
