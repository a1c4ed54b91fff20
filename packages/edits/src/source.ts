import { parseSource } from '@subagent-doctrine/analyzer';
import { groupBy } from '@subagent-doctrine/policy';
import type * as ES from 'oxc-parser';
import { childrenOf, isString } from './nodes.js';
import { countWhile } from './spans.js';

export interface Style {
  quote: string;
  semicolon: string;
  newline: string;
  /** What stands inside the braces of an object on one line. */
  padding: string;
}

const ENDS_IN_SEMICOLON = new Set([
  'ImportDeclaration',
  'VariableDeclaration',
  'ExpressionStatement',
  'ReturnStatement',
]);

/** A parsed file, with the habits of whoever wrote it. */
export class Source {
  readonly program: ES.Program;
  readonly comments: ES.Comment[];
  /** Every node, each before its children. */
  readonly nodes: ES.Node[];
  readonly style: Style;
  readonly isTypeScript: boolean;
  readonly #parents = new Map<ES.Node, ES.Node>();
  /** In the order of the file, each before its children. */
  readonly #inOrder: ES.Node[];
  readonly #mentions: Map<string, ES.Node[]>;
  readonly #commentStarts: Map<number, number>;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    ({ program: this.program, comments: this.comments } = parseSource(file, text));
    this.isTypeScript = /\.[cm]?tsx?$/.test(file);
    this.#commentStarts = new Map(this.comments.map(({ start, end }) => [end, start]));
    this.nodes = [this.program];
    for (const node of this.nodes) {
      for (const child of childrenOf(node)) {
        this.#parents.set(child, node);
        this.nodes.push(child);
      }
    }
    this.#inOrder = this.nodes.toSorted((a, b) => a.start - b.start);
    this.#mentions = groupBy(
      this.#inOrder.filter((node) => this.isVariable(node)),
      ({ name }) => name,
    );
    this.style = styleOf(this.nodes, text);
  }

  textOf({ start, end }: ES.Span): string {
    return this.text.slice(start, end);
  }

  /** The innermost node with exactly this span. */
  nodeAt({ start, end }: ES.Span): ES.Node | undefined {
    const indexAt = (offset: number): number => countWhile(this.#inOrder, (node) => node.start < offset);
    return this.#inOrder.slice(indexAt(start), indexAt(start + 1)).findLast((node) => node.end === end);
  }

  parentOf(node: ES.Node): ES.Node | undefined {
    return this.#parents.get(node);
  }

  /** The nearest first. */
  ancestorsOf(node: ES.Node): ES.Node[] {
    const ancestors: ES.Node[] = [];
    for (let next = this.parentOf(node); next; next = this.parentOf(next)) ancestors.push(next);
    return ancestors;
  }

  /** The identifiers that declare or use a variable of this name, in any scope, in the order of the file. */
  mentionsOf(name: string): ES.Node[] {
    return this.#mentions.get(name) ?? [];
  }

  isVariable(node: ES.Node): node is ES.Node & { name: string } {
    const parent = this.parentOf(node);
    if (!parent || (node.type !== 'Identifier' && node.type !== 'JSXIdentifier')) return false;
    if (parent.type === 'ImportSpecifier') return parent.local === node;
    if (!('computed' in parent) || parent.computed) return true;
    return 'key' in parent ? parent.key !== node : !('property' in parent) || parent.property !== node;
  }

  /** Where the code before an offset ends, without the space and the comments between. */
  codeEndBefore(offset: number): number {
    for (let end = offset; ; end--) {
      while (this.#commentStarts.has(end)) end = this.#commentStarts.get(end) ?? 0;
      if (!/\s/.test(this.text.charAt(end - 1))) return end;
    }
  }

  /** The end of the line, if only space and comments stand between. */
  lineEndAfter(offset: number): number | undefined {
    const rest = /(?:[ \t]|\/\*(?:(?!\*\/)[^])*\*\/)*(?:\/\/.*)?(?=[\r\n]|$)/y;
    rest.lastIndex = offset;
    return rest.test(this.text) ? rest.lastIndex : undefined;
  }

  /** The indentation before an offset, if nothing else is before it on its line. */
  indentBefore(offset: number): string | undefined {
    const before = this.text.slice(offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1, offset);
    return /^[ \t]*$/.test(before) ? before : undefined;
  }
}

function styleOf(nodes: ES.Node[], text: string): Style {
  // Each habit is voted on, and a tie goes to the more common one.
  const votes = { singleQuotes: 0, semicolons: 0, padding: 0 };
  for (const node of nodes) {
    const { type, start, end } = node;
    if (isString(node)) {
      // A JSX attribute has its own convention.
      if (!/\w=$/.test(text.slice(start - 2, start))) votes.singleQuotes += text[start] === "'" ? 1 : -1;
    } else if (ENDS_IN_SEMICOLON.has(type)) votes.semicolons += text[end - 1] === ';' ? 1 : -1;
    else if (type === 'ObjectExpression' && /[^\r\n}]/.test(text.charAt(start + 1)))
      votes.padding += text[start + 1] === ' ' ? 1 : -1;
  }
  return {
    quote: votes.singleQuotes >= 0 ? "'" : '"',
    semicolon: votes.semicolons >= 0 ? ';' : '',
    newline: /\r?\n/.exec(text)?.[0] ?? '\n',
    padding: votes.padding >= 0 ? ' ' : '',
  };
}
