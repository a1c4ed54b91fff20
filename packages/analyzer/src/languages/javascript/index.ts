// JavaScript and TypeScript.
import type * as ES from 'oxc-parser';
import type { Language } from '../../ir/language.js';
import type { Expr } from '../../ir/nodes.js';
import { MAX_NESTING } from '../../limits.js';
import { canonicalSpecifier } from '../../models/spawners.js';
import { Builder } from './builder.js';
import { isTypeOnly } from './declarations.js';
import { buildExpression } from './expressions.js';
import { functionModel, methodModel } from './natives.js';
import { TOO_DEEP } from './overflow.js';
import { parseSource } from './parse.js';
import { isBuiltin, memberOf, methodKind, runsNothing } from './platform.js';
import { buildStatements } from './statements.js';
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

function extract(name: string, text: string): ReturnType<Language['extract']> {
  const { program, comments, error } = parseSource(name, text);
  const extractor = new Extractor(name, text, javascript);
  try {
    extractor.statements(program.body);
  } catch (failure) {
    if (!(failure instanceof RangeError)) throw failure;
    return { file: new Extractor(name, text, javascript).file, error: { offset: 0, message: TOO_DEEP } };
  }
  const { file } = extractor;
  if (text.includes('@subagent')) applyTags(file, program, comments);
  if (/\.[cm]?tsx?$/.test(name)) for (const node of file.imports) node.runs &&= !isTypeOnly(node);
  return { file, error };
}

export const javascript: Language = {
  extract,
  moduleName: canonicalSpecifier,
  memberOf,
  functionModel,
  methodModel,
  isBuiltin,
  runsNothing,
  methodKind,
};
