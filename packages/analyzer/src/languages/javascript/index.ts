import type * as ES from 'oxc-parser';
import { Builder } from './builder.js';
import { isTypeOnly } from './declarations.js';
import { buildExpression } from './expressions.js';
import { MAX_NESTING, TOO_DEEP } from './overflow.js';
import { parseSource, type Parsed } from './parse.js';
import { buildStatements } from './statements.js';
import type { Expr, SourceFile } from '../../ir/nodes.js';
import { applyTags } from './tags.js';

class Extractor extends Builder {
  #depth = 0;

  expression(node: ES.Node, name = ''): Expr {
    if (++this.#depth > MAX_NESTING) throw new RangeError(TOO_DEEP);
    const built = buildExpression(this, node, name);
    this.#depth--;
    return built;
  }

  statements(nodes: ES.Node[]): void {
    if (++this.#depth > MAX_NESTING) throw new RangeError(TOO_DEEP);
    buildStatements(this, nodes);
    this.#depth--;
  }
}

/** Summarises one file. One that cannot be read gives an empty summary and the reason. */
export function extract(name: string, text: string): { summary: SourceFile; error?: Parsed['error'] } {
  const { program, comments, error } = parseSource(name, text);
  const extractor = new Extractor(name, text);
  try {
    extractor.statements(program.body);
  } catch (failure) {
    if (!(failure instanceof RangeError)) throw failure;
    return { summary: emptySummary(name, text), error: { offset: 0, message: TOO_DEEP } };
  }
  const summary = extractor.file;
  if (text.includes('@subagent')) applyTags(summary, program, comments);
  if (/\.[cm]?tsx?$/.test(name)) for (const node of summary.imports) node.runs &&= !isTypeOnly(node);
  return { summary, error };
}

function emptySummary(name: string, text: string): SourceFile {
  return new Extractor(name, text).file;
}
