import { expand as expandBraces } from 'brace-expansion';
import picomatch from 'picomatch';
import { forEachChild, type ParameterExpansionPart, type ParsedScript, type SyntaxNode } from 'unbash';
import type { Word, WordPart } from 'unbash';
import type { Disk } from './disk.js';
import { homeOf, locate, UNKNOWN, type Output, type Place, type ShellState } from './state.js';

export interface Expansion {
  state: ShellState;
  /** Follows the script inside `$(...)` or `<(...)`. */
  substitute(script: ParsedScript): Output;
  placeholder(source: string): string;
}

/** Marks where one word splits into two arguments. */
const BREAK = '\uE001';
const MOST_ALTERNATIVES = 256;

// Until the last step a word is a pattern, in which quoted text is escaped.
const escape = (text: string): string => text.replace(/[\\*?[\]{},]/g, '\\$&');
const unescape = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');
const hasWildcard = (pattern: string): boolean => /[*?[]/.test(pattern.replace(/\\./gs, ''));

/** The arguments that a word becomes, after variables, splitting, braces and globs. */
export function expandWord(word: Word, expansion: Expansion): string[] {
  const pattern = patternOf(word, expansion);
  const fields = pattern.split(BREAK).filter((field) => field !== '');
  if (fields.length === 0) return /^["']/.test(word.text) && !word.text.includes('@') ? [''] : [];
  const hasBraces = word.parts?.some((part) => part.type === 'BraceExpansion');
  return fields
    .flatMap((field) => (hasBraces ? expandBraces(field, { max: MOST_ALTERNATIVES }) : field))
    .flatMap((field) => expandGlob(field, expansion.state));
}

/** A word as one string, as on the right of an assignment. */
export function expandText(word: Word, expansion: Expansion): string {
  return unescape(patternOf(word, expansion)).replaceAll(BREAK, ' ');
}

/** An array's value, which `"${list[@]}"` splits again. */
export function expandList(words: readonly Word[], expansion: Expansion): string {
  return words.flatMap((word) => expandWord(word, expansion)).join(BREAK);
}

export function expandQuoted(parts: readonly WordPart[], expansion: Expansion): string {
  return unescape(parts.map((part) => partPattern(part, expansion, true)).join('')).replaceAll(BREAK, ' ');
}

/** Matches plain text, as `find -path` and `${name%glob}` do: slashes and dots are not special. */
export function textMatcher(glob: string, nocase = false): (text: string) => boolean {
  const flat = (source: string): string => `_${source.replaceAll('/', BREAK)}`;
  const matches = picomatch(flat(glob), { nobrace: true, noextglob: true, posix: true, nocase });
  return (text) => matches(flat(text));
}

function patternOf(word: Word, expansion: Expansion): string {
  const pattern = word.parts?.map((part) => partPattern(part, expansion, false)).join('') ?? escape(word.value);
  if (!word.text.startsWith('~')) return pattern;
  return pattern.replace(/^~(?=$|\/)/, () => escape(homeOf(expansion.state)));
}

function partPattern(part: WordPart, expansion: Expansion, isQuoted: boolean): string {
  const fromValue = (value = UNKNOWN): string => {
    if (value === UNKNOWN) return escape(expansion.placeholder(part.text));
    return isQuoted ? escape(value) : value.replace(/\s+/g, BREAK);
  };
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return escape(part.value);
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.map((inner) => partPattern(inner, expansion, true)).join('');
    case 'Glob':
    case 'ExtendedGlob':
      return part.text;
    case 'BraceExpansion':
      return part.parts ? bracesWithParts(part.text, part.pos, part.parts, expansion) : part.text;
    case 'SimpleExpansion':
      return fromValue(lookUp(part.text.slice(1), expansion.state));
    case 'ParameterExpansion':
      return fromValue(parameterValue(part, expansion));
    case 'CommandExpansion':
      return fromValue((part.script && expansion.substitute(part.script))?.join('\n'));
    default:
      followSubstitutions(part, expansion);
      return fromValue();
  }
}

/** Keeps the braces and commas as they are written, and expands what stands between them. */
function bracesWithParts(text: string, start: number, parts: readonly WordPart[], expansion: Expansion): string {
  return parts.reduceRight((pattern, part) => {
    if (part.type === 'Literal') return pattern;
    return pattern.slice(0, part.pos - start) + partPattern(part, expansion, false) + pattern.slice(part.end - start);
  }, text);
}

function followSubstitutions(node: SyntaxNode, expansion: Expansion): void {
  if (node.type === 'Script') expansion.substitute(node);
  else forEachChild(node, (child) => followSubstitutions(child, expansion));
}

function lookUp(name: string, { cwd, variables, positionals }: ShellState): string | undefined {
  if (name === 'PWD') return cwd;
  if (name === '@' || name === '*') return positionals.slice(1).join(BREAK);
  return /^\d+$/.test(name) ? positionals[Number(name)] : variables[name];
}

function parameterValue(part: ParameterExpansionPart, expansion: Expansion): string {
  const { operation, prefix, index } = part;
  const whole = prefix ? undefined : lookUp(part.parameter, expansion.state);
  const value = index && /^\d+$/.test(index.text) ? whole?.split(BREAK)[Number(index.text)] : whole;
  if (!operation) return value ?? UNKNOWN;
  if (operation.type === 'Default') {
    const operand = expandText(operation.operand, expansion);
    if (operation.operator.endsWith('+')) return value ? operand : '';
    if (value) return value;
    return operation.operator.endsWith('?') ? UNKNOWN : operand;
  }
  if (operation.type === 'Remove' && value !== undefined) {
    return trim(value, patternOf(operation.operand, expansion), operation.operator);
  }
  followSubstitutions(operation, expansion);
  return UNKNOWN;
}

/** `${file%.bak}` and its three siblings. */
function trim(value: string, glob: string, operator: string): string {
  const matches = textMatcher(glob);
  const lengths = Array.from(value, (_, index) => index + 1);
  if (operator.length === 2) lengths.reverse();
  if (operator.startsWith('#')) return value.slice(lengths.find((length) => matches(value.slice(0, length))));
  return value.slice(0, value.length - (lengths.find((length) => matches(value.slice(-length))) ?? 0));
}

/** As in bash, a pattern that matches nothing stays as it is. */
function expandGlob(pattern: string, { cwd, disk }: Place): string[] {
  if (!disk || !hasWildcard(pattern)) return [unescape(pattern)];
  let found = [''];
  for (const segment of pattern.split('/')) {
    found = found.flatMap((folder) => namesIn(disk, locate(cwd, folder), segment).map((name) => `${folder}${name}/`));
  }
  return found.length > 0 ? found.map((file) => file.slice(0, -1)) : [unescape(pattern)];
}

function namesIn(disk: Disk, folder: string, segment: string): string[] {
  if (!hasWildcard(segment)) return [unescape(segment)];
  const matches = picomatch(segment, { nobrace: true, nonegate: true, posix: true });
  return disk.namesIn(folder).filter((name) => matches(name));
}
