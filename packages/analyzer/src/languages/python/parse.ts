import { createRequire } from 'node:module';
import type * as AstGrep from '@ast-grep/napi';
import { SourceError } from '../../ir/builder.js';

/** Most projects have no Python, so the parser is loaded on first use. */
let astGrep: typeof AstGrep | undefined;

/** What the parser skipped, and what it made up to go on. */
const FAULT = { rule: { any: [{ kind: 'ERROR' }, { regex: '^$' }] } };

/** A node of tree-sitter's Python grammar. Each question crosses into native code, so the common ones are asked once. */
export class Node {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
  #children: Node[] | undefined;

  constructor(private readonly node: AstGrep.SgNode) {
    const { start, end } = node.range();
    this.kind = node.kind() as string;
    this.start = start.index;
    this.end = end.index;
  }

  /** Without punctuation, keywords and comments. */
  get children(): Node[] {
    return (this.#children ??= wrap(this.node.namedChildren()).filter(
      ({ kind }) => kind !== 'comment' && kind !== 'line_continuation',
    ));
  }

  /** A child that the grammar guarantees. */
  child(position: number): Node {
    return this.children.at(position) as Node;
  }

  field(name: string): Node | undefined {
    const found = this.node.field(name);
    return found ? new Node(found) : undefined;
  }

  fields(name: string): Node[] {
    return wrap(this.node.fieldChildren(name));
  }

  findAll(kind: string): Node[] {
    return wrap(this.node.findAll({ rule: { kind } }));
  }

  /** The first place that does not parse. An error around others says less than they do. */
  get fault(): Node | undefined {
    const found = this.start < this.end ? this.node.find(FAULT) : null;
    if (!found) return undefined;
    const inner = found.children().map((child) => child.find(FAULT));
    return new Node(inner.find(Boolean) ?? found);
  }
}

const wrap = (nodes: AstGrep.SgNode[]): Node[] => nodes.map((node) => new Node(node));

function loadParser(): typeof AstGrep {
  const require = createRequire(import.meta.url);
  try {
    const loaded = require('@ast-grep/napi') as typeof AstGrep;
    loaded.registerDynamicLanguage({ python: require('@ast-grep/lang-python') as AstGrep.DynamicLangRegistrations[0] });
    return loaded;
  } catch (error) {
    // It is prebuilt for the common platforms only.
    const [cause] = (error as Error).message.split('\n');
    throw new SourceError(`cannot be read, because the Python parser does not load: ${cause}`, 0);
  }
}

export function parsePython(text: string): Node {
  astGrep ??= loadParser();
  // Python ends a line at a lone CR too.
  return new Node(astGrep.parse('python', text.replace(/\r(?!\n)/g, '\n')).root());
}
