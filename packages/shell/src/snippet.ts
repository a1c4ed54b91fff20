// The calls and strings in inline code. No parser serves six languages, and this much syntax is common to them.
import { UNKNOWN } from './state.js';

export type Syntax = 'python' | 'javascript' | 'perl' | 'php' | 'awk';

export interface Call {
  /** The expression before the callee's last dot, or nothing. */
  receiver: string;
  args: string[];
  at: number;
}

/** A place where a variable gets a value. A parameter's is not known. */
interface Binding {
  at: number;
  value: string;
}

const quoted = (quote: string, barred = ''): string =>
  String.raw`${quote}(?:\\[^]|(?!${quote})[^\\${barred}])*${quote}`;
const ONE_LINE = [quoted("'", '\n'), quoted('"', '\n')];
const HASH_COMMENT = /(?<![$\w])#.*/.source;
const SLASH_COMMENT = /\/\/.*|\/\*[^]*?\*\//.source;
const REGEXP_LITERAL = /\/(?<=[(,=~]\s*\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\//.source;

/** For each syntax, its strings and what else holds no code. Ruby counts as Perl. */
const TOKENS: Record<Syntax, [strings: string[], ignored: string[]]> = {
  python: [[quoted("'''"), quoted('"""'), ...ONE_LINE].map((text) => `(?:\\b[rbfRBF]{1,2})?${text}`), [HASH_COMMENT]],
  javascript: [
    [quoted('`'), ...ONE_LINE],
    [SLASH_COMMENT, REGEXP_LITERAL],
  ],
  perl: [ONE_LINE, [HASH_COMMENT, REGEXP_LITERAL]],
  php: [ONE_LINE, [HASH_COMMENT, SLASH_COMMENT]],
  awk: [[quoted('"', '\n')], [HASH_COMMENT]],
};

/** Functions that give their arguments joined as a path, and methods that do so with their receiver in front. */
const JOINS =
  /^(?:(?:\w+\.)*path\.|pathlib\.|File\.|require\("\d+"\)\.)?(?:Path|str|join|resolve|abspath|realpath|normpath|expanduser)$/;
const JOINING_METHOD = /^(.+)\.(?:joinpath|resolve|absolute|expanduser)$/s;
const CURRENT_FOLDER = /\b(?:cwd|getcwd)$/;
const HOME_FOLDER = /\b(?:Path\.home|homedir)$/;
const FORMATTED = /^("\d+")(?:\.format\(|\s*%)/;

const MOST_STEPS = 200;
const MOST_VALUES = 64;

export class Snippet {
  /** The code without comments, and with each string as its number in quotes: what is only quoted is no call. */
  readonly masked: string;
  private readonly strings: string[] = [];
  private readonly callees: RegExpExecArray[];
  private readonly bindings = new Map<string, Binding[]>();
  private steps = 0;

  constructor(
    code: string,
    private readonly syntax: Syntax,
  ) {
    const [strings, ignored] = TOKENS[syntax];
    this.masked = code
      .replace(new RegExp(`(${strings.join('|')})|${ignored.join('|')}`, 'g'), (_, text?: string) =>
        text === undefined ? ' ' : `"${this.strings.push(text) - 1}"`,
      )
      // A chain of calls can go on in the next line.
      .replace(/(?<=[\w)])[\s\\]+(?=\.[A-Za-z_])/g, '');
    this.callees = [...this.masked.matchAll(/(?<![\w$.])[\w$.]+(?=\()/g)];
  }

  /** The calls whose callee matches. */
  calls(pattern: RegExp): Call[] {
    return this.callees
      .filter(([callee]) => pattern.test(callee))
      .map(({ 0: callee, index: at }) => {
        const owner = callee.slice(0, Math.max(callee.lastIndexOf('.'), 0));
        const before = callee.startsWith('.') ? this.masked.slice(operandStart(this.masked, at), at) : '';
        return { receiver: before + owner, args: split(this.masked, ',', at + callee.length + 1), at };
      });
  }

  /** The texts that an expression may stand for at this offset. */
  valuesOf(expression: string, at: number): string[] {
    this.steps = 0;
    return this.evaluate(expression.replace(/^\w+\s*=/, ''), at);
  }

  private evaluate(source: string, at: number): string[] {
    const expression = source.trim();
    if (++this.steps > MOST_STEPS) return [UNKNOWN];
    const each = (parts: string[]): string[][] => parts.map((part) => this.evaluate(part, at));
    for (const [operator, glue] of Object.entries({ '+': '', '/': '/' })) {
      const parts = split(expression, operator);
      if (parts.length > 1) return combine(each(parts), glue);
    }
    if (/^"\d+"$/.test(expression)) return this.string(this.strings[Number(expression.slice(1, -1))] ?? '', at);
    if (/^[\w$]+$/.test(expression)) return this.variable(expression, at);
    const template = FORMATTED.exec(expression)?.[1];
    if (template) return this.evaluate(template, at).map((text) => text.replace(/\{\w*\}|%[sd]/g, UNKNOWN));
    if (!/[)\]]$/.test(expression)) return [UNKNOWN];

    const open = opening(expression, expression.length - 1);
    const [callee, items] = [expression.slice(0, open), split(expression, ',', open + 1)];
    if (callee === '') return each(items).flat();
    if (CURRENT_FOLDER.test(callee)) return ['.'];
    if (HOME_FOLDER.test(callee)) return ['~'];
    if (JOINS.test(callee)) return combine(each(items), '/');
    const receiver = JOINING_METHOD.exec(callee)?.[1];
    return receiver === undefined ? [UNKNOWN] : combine(each([receiver, ...items]), '/');
  }

  private string(literal: string, at: number): string[] {
    const [, prefix = '', quote, body = ''] = /^(\w*)('''|"""|.)(.*)\2$/s.exec(literal) ?? [];
    const hole = /f/i.test(prefix) ? /\{([^{}]*)\}/ : quote === '`' ? /\$\{([^{}]*)\}/ : /#\{([^{}]*)\}/;
    const pieces = body.replace(/\\(['"`\\])/g, '$1').split(hole);
    return combine(
      pieces.map((piece, index) => (index % 2 === 0 ? [piece] : this.evaluate(piece, at))),
      '',
    );
  }

  /** What it was last given before this offset. A function's body may also use what is assigned below it. */
  private variable(name: string, at: number): string[] {
    const bindings = this.bindings.get(name) ?? this.bindingsOf(name);
    this.bindings.set(name, bindings);
    const found = bindings.findLast((each) => each.at < at) ?? bindings.find((each) => each.at > at);
    return found ? this.evaluate(found.value, found.at) : [UNKNOWN];
  }

  private bindingsOf(name: string): Binding[] {
    const word = String.raw`(?<![\w$.])${name.replaceAll('$', '\\$')}(?![\w$])`;
    // Elsewhere in Python, `name=` is a keyword argument.
    const statement = this.syntax === 'python' ? String.raw`\b(?<=(?:^|[;:])[ \t]*)` : '';
    const forms = [
      String.raw`${statement}${word}(?:: *\w+)? *=(?![=>])`,
      String.raw`\b(?<=(?:^|;)[ \t]*)(?<names>(?=[\w, ]*${word})\w+(?:, *\w+)+) *=(?!=)`,
      String.raw`\bfor\b[\w (]*${word} +(?:in|of)\b`,
      String.raw`(?<parameter>\b(?:def|function)\b[\w ]*\([^()]*${word})`,
    ];
    return Array.from(this.masked.matchAll(new RegExp(forms.join('|'), 'gm')), ({ 0: text, index, groups = {} }) => {
      const [whole = ''] = groups.parameter ? [] : split(this.masked, ';:\n', index + text.length, 1);
      const position = groups.names?.split(/, */).indexOf(name) ?? 0;
      return { at: index, value: split(whole, ',')[position] ?? '' };
    });
  }
}

/** The parts between separators that stand outside brackets, up to a bracket that closes an outer one. */
function split(text: string, separators: string, start = 0, most = Infinity): string[] {
  const parts: string[] = [];
  for (let index = start, depth = 0; parts.length < most; index++) {
    const char = text[index];
    if (char !== undefined) depth += Number('([{'.includes(char)) - Number(')]}'.includes(char));
    const isEnd = char === undefined || depth < 0;
    if (!isEnd && (depth > 0 || !separators.includes(char))) continue;
    parts.push(text.slice(start, index).trim());
    start = index + 1;
    if (isEnd) break;
  }
  return parts.filter((part) => part !== '');
}

/** Where the bracket opens that closes at `end`. */
function opening(text: string, end: number): number {
  let index = end;
  for (let depth = 1; depth > 0 && index > 0;) {
    const char = text.charAt(--index);
    depth += Number(')]'.includes(char)) - Number('(['.includes(char));
  }
  return index;
}

/** Where an operand such as `Path("0").resolve()` starts, given where it ends. */
function operandStart(text: string, end: number): number {
  let index = end;
  while (/[\w$.)]/.test(text.charAt(index - 1))) index = text[index - 1] === ')' ? opening(text, index - 1) : index - 1;
  return index;
}

/** Every way to join one value of each part. An absolute path starts anew. */
function combine([first = [UNKNOWN], ...rest]: string[][], glue: string): string[] {
  const join = (left: string, right: string): string => (glue && right.startsWith('/') ? right : left + glue + right);
  return rest.reduce(
    (joined, values) => joined.flatMap((left) => values.map((right) => join(left, right))).slice(0, MOST_VALUES),
    first,
  );
}
