// Brings the kit's functions into a file, in that file's module style.
import { groupBy } from '@subagent-doctrine/policy';
import type * as ES from 'oxc-parser';
import { declarationOf } from './bindings.js';
import { appendItems } from './lists.js';
import { evaluatedWith, nameOf, requiredBy } from './nodes.js';
import { isInModulePackage, kitSpecifier, namesKitPart } from './packages.js';
import type { Source } from './source.js';
import { insertion, type TextEdit } from './text-edits.js';

/** A name that the file has yet to import from a part of the kit. */
export interface Need {
  part: string;
  name: string;
  local: string;
}

/** An import or a `require()` at the top level. */
interface Load {
  specifier: string;
  statement: ES.Node;
  /** The name of the whole module. */
  whole?: ES.Node;
  named: { name: string | undefined; local: ES.Node; item: ES.Node }[];
}

const ABOUT_THE_FILE =
  /^\/ *<|@(?:ts-(?:no)?check|flow|jsx\w*|file\w*|module|packageDocumentation|license|copyright)\b|^!|^\s*(?:eslint(?:-disable|-env)?|globals?)(?:\s|$)/i;
const LEGAL_NOTICE = /copyright|©|SPDX-|\blicen[cs]ed (?:under|to)\b|^[\s*]*(?:(?:the )?\S+ )?licen[cs]e *(?:[:(]|$)/im;
const ABOUT_THE_NEXT_LINE = /^\s*(?:\S+-next-line|@ts-expect-error|\S+-ignore|\S+ ignore (?:next|if|else))\b/;

export class Imports {
  readonly #loads: Load[];
  readonly #needs = new Map<string, Need>();
  readonly #reserved = new Set<string>();

  constructor(private readonly source: Source) {
    this.#loads = source.program.body.flatMap(loadsIn);
  }

  /** How the code at `site` can name an export, and what must be imported for that. */
  reference(part: string, name: string, site: ES.Node): { text: string; need?: Need } {
    const { source } = this;
    const isVisible = (id: ES.Node): boolean => declarationOf(source, site, nameOf(id) ?? '') === id;
    for (const { specifier, statement, whole, named } of this.#loads) {
      const isLoaded = statement.type === 'ImportDeclaration' || statement.end <= site.start;
      if (!isLoaded || !namesKitPart(specifier, part)) continue;
      const local = named.find((each) => each.name === name && isVisible(each.local))?.local;
      if (local) return { text: source.textOf(local) };
      if (whole && isVisible(whole)) return { text: `${nameOf(whole) ?? ''}.${name}` };
    }
    const alias = `doctrine${name.charAt(0).toUpperCase()}${name.slice(1)}`;
    const key = `${part} ${name}`;
    const need = this.#needs.get(key) ?? { part, name, local: this.reserve(name, alias) };
    this.#needs.set(key, need);
    return { text: need.local, need };
  }

  edits(needs: Iterable<Need>): TextEdit[] {
    const { source } = this;
    const byPart = groupBy(new Set(needs), ({ part }) => part);
    const head = this.#head();
    const edits: TextEdit[] = [];
    const statements: string[] = [];
    for (const [part, wanted] of byPart) {
      wanted.sort((a, b) => (a.name < b.name ? -1 : 1));
      const load = this.#loads.find(
        ({ specifier, statement, named }) =>
          namesKitPart(specifier, part) &&
          named.length > 0 &&
          named.at(-1)?.item.type !== 'RestElement' &&
          (statement.type === 'ImportDeclaration' || head.includes(statement)),
      );
      const last = load?.named.at(-1)?.item;
      if (last) {
        const items = wanted.map((need) => itemFor(need, last.type === 'ImportSpecifier'));
        edits.push(...appendItems(source, last, this.#closerAfter(last), items));
      } else statements.push(...this.#statementsFor(part, wanted));
    }
    return statements.length > 0 ? [...edits, this.#place(statements, head.at(-1))] : edits;
  }

  /** Takes a name that nothing else in the file has: this one, or else a numbered `fallback`. */
  reserve(name: string, fallback = name): string {
    const isTaken = (local: string): boolean => this.source.mentionsOf(local).length > 0 || this.#reserved.has(local);
    let local = name;
    for (let count = 1; isTaken(local); count++) local = count === 1 ? fallback : `${fallback}${count}`;
    this.#reserved.add(local);
    return local;
  }

  #closerAfter({ end }: ES.Span): number {
    const { text, comments } = this.source;
    const closer = text.indexOf('}', end);
    const comment = comments.find((each) => each.start < closer && closer < each.end);
    return comment ? this.#closerAfter(comment) : closer;
  }

  /** The statements at the top that run none of the file's own code. */
  #head(): ES.Node[] {
    const { body } = this.source.program;
    const isHead = (statement: ES.Node): boolean =>
      statement.type === 'ImportDeclaration' ||
      ('directive' in statement && typeof statement.directive === 'string') ||
      (statement.type === 'VariableDeclaration'
        ? statement.declarations.every(({ init }) => requiredBy(init?.type === 'MemberExpression' ? init.object : init))
        : loadsIn(statement).length > 0);
    const end = body.findIndex((statement) => !isHead(statement));
    return end === -1 ? body : body.slice(0, end);
  }

  #statementsFor(part: string, needs: Need[]): string[] {
    const { file, style } = this.source;
    const from = style.quote + kitSpecifier(file, part).specifier + style.quote;
    const form = moduleForm(this.source);
    const names = `{${style.padding}${needs.map((need) => itemFor(need, form === 'import')).join(', ')}${style.padding}}`;
    if (form === 'import') return [`import ${names} from ${from}`];
    if (form === 'require') return [`const ${names} = require(${from})`];
    const whole = this.reserve(part.replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase()));
    return [`import ${whole} = require(${from})`, `const ${names} = ${whole}`];
  }

  #place(statements: string[], previous: ES.Node | undefined): TextEdit {
    const { source } = this;
    const { newline, semicolon } = source.style;
    const next = source.program.body.find(({ start }) => start >= (previous?.end ?? 0)) ?? source.program;
    // With no semicolon, a next line that opens with a bracket would continue this one.
    const ending = /^[([`+/<-]/.test(source.textOf(next)) ? ';' : semicolon;
    const lines = statements.map((statement) => statement + ending).join(newline);
    if (previous) {
      const lineEnd = source.lineEndAfter(previous.end);
      if (lineEnd === undefined) return insertion(next.start, `${statements.join('; ')}; `, -1);
      return insertion(lineEnd, newline + (previous.type === 'ExpressionStatement' ? newline : '') + lines, -1);
    }
    const start = startWithComments(source, next.start);
    return insertion(start - (source.indentBefore(start)?.length ?? 0), lines + newline + newline, -1);
  }
}

/** A comment directly above the first statement belongs to it, unless it is part of the file's header. */
function startWithComments({ text, comments }: Source, statementStart: number): number {
  const above = comments.filter(({ end }) => end <= statementStart);
  const isSetApart = (comment: ES.Comment, index: number): boolean =>
    /\n\s*\n/.test(text.slice(comment.end, above[index + 1]?.start ?? statementStart));
  let start: number | undefined;
  let isInNotice = false;
  for (const [index, comment] of above.entries()) {
    const isLine = comment.type === 'Line';
    // A notice runs on through the line comments under it.
    const isNotice: boolean =
      !ABOUT_THE_NEXT_LINE.test(comment.value) && (LEGAL_NOTICE.test(comment.value) || (isInNotice && isLine));
    const isHeader = isNotice || text.startsWith('#!', comment.start) || ABOUT_THE_FILE.test(comment.value);
    start = isHeader || isSetApart(comment, index) ? undefined : (start ?? comment.start);
    isInNotice = isNotice && isLine && !isSetApart(comment, index);
  }
  return start ?? statementStart;
}

function itemFor({ name, local }: Need, isImport: boolean): string {
  return name === local ? name : `${name}${isImport ? ' as' : ':'} ${local}`;
}

function loadsIn(statement: ES.Node): Load[] {
  if (statement.type === 'ImportDeclaration') {
    if (statement.importKind === 'type') return [];
    const named = statement.specifiers
      .filter((item) => item.type === 'ImportSpecifier')
      .map((item) => ({
        name: item.importKind === 'type' ? undefined : nameOf(item.imported),
        local: item.local,
        item,
      }));
    const whole = statement.specifiers.find(({ type }) => type === 'ImportNamespaceSpecifier')?.local;
    return [{ specifier: statement.source.value, statement, whole, named }];
  }
  if (
    statement.type === 'TSImportEqualsDeclaration' &&
    statement.moduleReference.type === 'TSExternalModuleReference'
  ) {
    const whole = statement.importKind === 'type' ? undefined : statement.id;
    return [{ specifier: statement.moduleReference.expression.value, statement, whole, named: [] }];
  }
  if (statement.type !== 'VariableDeclaration') return [];
  return statement.declarations.flatMap(({ id, init }): Load | [] => {
    const specifier = requiredBy(init);
    if (specifier === undefined) return [];
    if (id.type !== 'ObjectPattern') return { specifier, statement, whole: id, named: [] };
    const named = id.properties.map((item) => ({
      name: nameOf(item),
      local: item.type === 'Property' ? item.value : item,
      item,
    }));
    return { specifier, statement, named };
  });
}

function moduleForm(source: Source): 'import' | 'require' | 'import-equals' {
  const { file, program, nodes, isTypeScript } = source;
  const isModuleSyntax = (node: ES.Node): boolean =>
    /^(?:Import|Export\w+)Declaration$/.test(node.type) &&
    !('importKind' in node && node.importKind === 'type') &&
    !('exportKind' in node && node.exportKind === 'type');
  if (/\.m[jt]s$/.test(file) || program.body.some(isModuleSyntax)) return 'import';
  if (program.body.some(({ type }) => type === 'TSImportEqualsDeclaration' || type === 'TSExportAssignment'))
    return 'import-equals';
  const isCommonjs =
    file.endsWith('.cjs') || nodes.some(requiredBy) || /\b(?:module\.exports|exports\.\w+ *=)/.test(source.text);
  if (isCommonjs) return 'require';
  if (file.endsWith('.cts')) return 'import-equals';
  const awaits = evaluatedWith(program).some(({ type }) => type === 'AwaitExpression');
  return isTypeScript || awaits || file.endsWith('.jsx') || isInModulePackage(file) ? 'import' : 'require';
}
