// JavaScript and TypeScript.
import type * as ES from 'oxc-parser';
import { TOO_DEEP } from '../../ir/builder.js';
import type { Extraction, Language } from '../../ir/language.js';
import type { Expr } from '../../ir/nodes.js';
import { canonicalSpecifier } from '../../models/spawners.js';
import { Builder } from './builder.js';
import { isTypeOnly } from './declarations.js';
import { buildExpression } from './expressions.js';
import { functionModel, methodModel } from './natives.js';
import { parseSource } from './parse.js';
import { givesScalar, isBuiltin, memberOf, methodKind, runsNothing } from './platform.js';
import { buildStatements } from './statements.js';
import { applyTags } from './tags.js';

class Extractor extends Builder {
  expression(node: ES.Node, name = ''): Expr {
    this.descend();
    const built = buildExpression(this, node, name);
    this.ascend();
    return built;
  }

  statements(nodes: ES.Node[]): void {
    this.descend();
    buildStatements(this, nodes);
    this.ascend();
  }
}

export function extractJavaScript(name: string, text: string): Extraction {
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
  name: 'JavaScript',
  moduleName: canonicalSpecifier,
  memberOf,
  functionModel,
  methodModel,
  isBuiltin,
  runsNothing,
  methodKind,
  givesScalar,
};
