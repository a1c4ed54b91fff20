// Python.
import { extractWith, SourceError } from '../../ir/builder.js';
import type { Extraction, Language } from '../../ir/language.js';
import type { Expr, Span } from '../../ir/nodes.js';
import { argumentsFor } from './arguments.js';
import { Builder } from './builder.js';
import { buildExpression } from './expressions.js';
import { isTagged } from './functions.js';
import { buildExports } from './imports.js';
import type { PythonModules } from './modules.js';
import { functionModel, methodModel } from './natives.js';
import { parsePython, type Node } from './parse.js';
import { isBuiltin, memberOf, methodKind, runsNothing } from './platform.js';
import { buildStatement } from './statements.js';

class Extractor extends Builder {
  expression(node: Node, name = ''): Expr {
    this.descend();
    const built = buildExpression(this, node, name);
    this.ascend();
    return built;
  }

  statement(node: Node): void {
    // The grammar still has these, and `print >> file` is also an expression.
    if (/^(?:print|exec)_statement$/.test(node.kind) && node.child(0).kind !== 'chevron')
      throw new SourceError('does not parse: this statement is Python 2', node.start);
    this.descend();
    buildStatement(this, node);
    this.ascend();
  }

  block({ children }: Node): void {
    // The grammar lets any indentation pass.
    const indents = children.map((node) => this.#indentOf(node));
    const stray = children.find((_, at) => indents[at] !== undefined && indents[at] !== (indents[0] ?? indents[at]));
    if (stray) throw new SourceError('does not parse: the indentation does not match', stray.start);
    for (const node of children) this.statement(node);
  }

  /** Undefined for a statement that does not start its line. */
  #indentOf({ start }: Span): string | undefined {
    const { text } = this.file;
    let from = start;
    while (text[from - 1] === ' ' || text[from - 1] === '\t') from--;
    return from === 0 || /[\r\n]/.test(text.charAt(from - 1)) ? text.slice(from, start) : undefined;
  }
}

export function extractPython(name: string, text: string, modules: PythonModules): Extraction {
  return extractWith(new Extractor(name, text, python, modules), (b) => {
    const module = parsePython(text);
    const { fault } = module;
    if (fault) throw new SourceError('does not parse: invalid syntax', fault.start);
    if (isTagged(b, module)) b.file.tagged.push(b.file.top);
    b.block(module);
    b.buildBodies();
    buildExports(b);
  });
}

export const pythonComments = (text: string): Span[] => parsePython(text).findAll('comment');

const python: Language = {
  name: 'Python',
  argumentsFor,
  bindsMethods: true,
  exportsEveryName: true,
  rewordings: [
    [/env: subagentEnv\(\)/, 'env=subagent_env()'],
    [/subagentEnv\(\)/, 'subagent_env()'],
    [/process\.env/, 'os.environ'],
    [/announceFanOut/, 'announce_fan_out'],
    [/items\.slice\(0, (\d+)\)/, 'items[:$1]'],
    [/\$\{nextDepth\(\)\}/, '{current_depth() + 1}'],
    [/: nextDepth\(\)/, '=current_depth() + 1'],
    [/nextDepth\(\)/, 'current_depth() + 1'],
  ],
  moduleName: (specifier) => specifier,
  memberOf,
  functionModel,
  methodModel,
  isBuiltin,
  runsNothing,
  methodKind,
};
