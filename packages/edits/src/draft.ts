import type { Config } from '@subagent-doctrine/policy';
import type * as ES from 'oxc-parser';
import { declarationOf, importOf } from './bindings.js';
import type { Imports, Need } from './imports.js';
import { appendItems } from './lists.js';
import { isCall, isFunction, nameOf, type Call } from './nodes.js';
import type { Site } from './site.js';
import type { Source } from './source.js';
import { insertion, type TextEdit } from './text-edits.js';

export const RUNTIME_PART = 'runtime-asserts';

/** Its message tells a person why a site was left alone. */
export class CannotEdit extends Error {}

/** The edits for one site, which are kept or dropped together. They only insert where they can, so sites may nest. */
export class Draft {
  readonly edits: TextEdit[] = [];
  readonly needs: Need[] = [];
  /** The code for the child's level, where another call makes the claim. */
  level: string | undefined;

  constructor(
    readonly source: Source,
    readonly config: Config,
    readonly site: Site,
    readonly node: ES.Node,
    private readonly imports: Imports,
  ) {}

  /** The local name of one of the kit's functions. */
  use(name: string, part = RUNTIME_PART): string {
    const { text, need } = this.imports.reference(part, name, this.node);
    if (need) this.needs.push(need);
    return text;
  }

  /** A name for a new variable. */
  declare(name: string): string {
    return this.imports.reserve(name);
  }

  /** The child's level, with its claim. */
  nextDepth(): string {
    return this.level ?? `${this.use('nextDepth')}()`;
  }

  /** The child's level, where something else makes the claim. */
  unclaimedDepth(): string {
    const { source } = this;
    const holder = source.parentOf(source.ancestorsOf(this.node).find(isFunction) ?? source.program);
    const isChild = holder && isCall(holder) && importOf(source, holder.callee)?.name === 'withNextDepth';
    return `${this.use('currentDepth')}()${isChild ? '' : ' + 1'}`;
  }

  /** Replaces an expression with one that may bind less tightly. */
  replaceOperand(node: ES.Node, text: string): void {
    const isOperand = /^(?:Binary|Member|Unary|TSAs)Expression$/.test(this.source.parentOf(node)?.type ?? '');
    const parent = this.source.parentOf(node);
    if (parent?.type === 'Property' && nameOf(parent) === text) return this.replace(parent, text);
    this.spellOut(node);
    this.replace(node, isOperand && !text.endsWith(')') && !isIdentifier(text) ? `(${text})` : text);
  }

  processEnv(): string {
    const id = declarationOf(this.source, this.node, 'process');
    const [, statement] = id ? this.source.ancestorsOf(id) : [];
    const isShadowed =
      statement && !/^(?:import|const|let|var)\b[^;]*['"](?:node:)?process['"]/.test(this.source.textOf(statement));
    return isShadowed ? 'globalThis.process.env' : 'process.env';
  }

  string(value: string): string {
    const { quote } = this.source.style;
    return (
      quote +
      JSON.stringify(value)
        .slice(1, -1)
        .replaceAll("'", quote === "'" ? "\\'" : "'") +
      quote
    );
  }

  entry(key: string, value: string): string {
    return key === value ? key : `${isIdentifier(key) ? key : this.string(key)}: ${value}`;
  }

  object(...entries: string[]): string {
    const { padding } = this.source.style;
    return `{${padding}${entries.join(', ')}${padding}}`;
  }

  replace({ start, end }: ES.Span, text: string): void {
    this.edits.push({ start, end, text });
  }

  /** Puts code around a node. `write` is given a stand-in for the node, to use once. */
  surround(node: ES.Node, write: (inner: string) => string): void {
    const [before = '', after = ''] = write(node.type === 'SequenceExpression' ? '(\0)' : '\0').split('\0');
    const size = node.end - node.start;
    this.edits.push(
      insertion(node.start, before, 2 * this.source.text.length - size),
      insertion(node.end, after, size),
    );
  }

  /** Gives a shorthand property its key, before its value is changed. */
  spellOut(value: ES.Node): void {
    const parent = this.source.parentOf(value);
    if (parent?.type === 'Property' && parent.shorthand)
      this.edits.push(insertion(value.start, `${this.source.textOf(value)}: `));
  }

  append(list: ES.ObjectExpression | Call, ...items: string[]): void {
    const last = (list.type === 'ObjectExpression' ? list.properties : list.arguments).at(-1);
    this.edits.push(...appendItems(this.source, last, list.end - 1, items));
  }
}

export const isIdentifier = (name: string): boolean => /^[A-Za-z_$][\w$]*$/.test(name);
