// ESLint's and oxlint's comments, read as they read them, so that every tool silences the same findings.
import { ConfigCommentParser } from '@eslint/plugin-kit';
import { readFrontMatter, type RuleName, type Severity } from '@subagent-doctrine/policy';
import type { Comment } from 'oxc-parser';
import { parseSource } from '../languages/javascript/parse.js';
import { kindOf } from '../languages/kinds.js';
import { isCommandFile } from '../languages/markdown/commands.js';
import { pythonComments } from '../languages/python/index.js';
import { Lines } from '../lines.js';
import type { Place } from '../report.js';

/** In the order of the numbers that may stand for them. */
const SEVERITIES: Severity[] = ['off', 'warn', 'error'];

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
  if (!/(?:es|ox)lint/.test(text)) return [];
  const comments = commentsIn(file, text);
  const lines = new Lines(text);
  const lineAt = (offset: number): number => lines.positionOf(offset).line;

  return comments.flatMap(({ type, value: comment, start, end }) => {
    const { label: given = '', value = '' } = parser.parseDirective(comment) ?? {};
    // oxlint takes all of its comments after "//" too.
    const label = given.replace(/^oxlint-/, 'eslint-');
    if (!label.startsWith('eslint') || (type === 'Line' && label === given && !label.endsWith('-line'))) return [];
    // It also parts rules by spaces.
    const rules = label === given ? value : value.replace(/\s+/g, ',');
    return { label, value: rules, start, line: lineAt(start), endLine: lineAt(end - 1) };
  });
}

function commentsIn(file: string, text: string): Comment[] {
  switch (kindOf(file, () => text)) {
    case 'python':
      return pythonComments(text).flatMap(({ start, end }) => hashComments(text.slice(start, end), start));
    case 'shell':
      return hashComments(text);
    case 'markdown':
      return isCommandFile(file) ? hashComments(text) : frontMatterComments(text);
    default:
      return parseSource(file, text).comments;
  }
}

/** A directive may follow another tool's, as in `# noqa # eslint-disable-line`. Markdown also has `<!-- -->`. */
function hashComments(text: string, offset = 0): Comment[] {
  return [...text.matchAll(/(?<=^|\s)(?:#|<!--)[ \t]*((?:es|ox)lint.*?)(?=-->|\s#|$)/gm)].map(
    ({ 0: whole, 1: value = '', index }) => ({
      type: 'Block',
      value,
      start: offset + index,
      end: offset + index + whole.length,
    }),
  );
}

/** An agent file's findings are in its front matter, where a comment starts with "#". */
function frontMatterComments(text: string): Comment[] {
  const head = text.slice(0, readFrontMatter(text)?.end ?? 0);
  return [...head.matchAll(/(?<=\s)#(.*)/g)].map(({ 0: whole, 1: value = '', index }) => {
    // Nothing can come before the front matter, so a comment for the whole file counts from its start.
    const start = parser.parseDirective(value)?.label === 'eslint-disable' ? 0 : index;
    return { type: 'Block', value, start, end: index + whole.length };
  });
}
