// Shell scripts.
import { createRequire } from 'node:module';
import type * as Sh from 'unbash';
import { extractWith } from '../../ir/builder.js';
import type { Extraction, Language } from '../../ir/language.js';
import type { Expr, Span } from '../../ir/nodes.js';
import { SHELL_COMMAND } from '../../models/shell.js';
import { javascript } from '../javascript/index.js';
import { Builder, type FindScript, type Outcome } from './builder.js';
import { buildStatement } from './statements.js';

/** Many projects have no script, so the parser is loaded on first use. */
let unbash: typeof Sh | undefined;
const parser = (): typeof Sh => (unbash ??= createRequire(import.meta.url)('unbash') as typeof Sh);

const TAG = /^#.*(?<=[#\s])@subagent(?![\w/-])/m;

class Extractor extends Builder {
  command(node: Sh.SyntaxNode, input?: Expr): Outcome {
    this.descend();
    const outcome = buildStatement(this, node, input);
    this.ascend();
    return outcome;
  }

  /** Parses a part of the file, without the CRs of its line ends. */
  parse({ start, end }: Span): Sh.ParsedScript {
    const written = this.source({ start, end });
    const offsets: number[] = [];
    for (let at = 0; at <= written.length; at++) if (!written.startsWith('\r\n', at - 1) || at === 0) offsets.push(at);
    this.offsetOf = (position) => start + (offsets[position] ?? written.length);
    return parser().parse(written.replace(/\r\n?/g, '\n'));
  }

  /** A function may use the functions and the variables that are defined below it. */
  hoist(script: Sh.ParsedScript): void {
    const nodes: Sh.SyntaxNode[] = [script];
    for (const node of nodes) {
      parser().forEachChild(node, (child) => void nodes.push(child));
      if (node.type === 'Function') this.functions.set(node.name.value, this.binding(node.name.value));
    }
    for (const node of nodes.filter((each) => each.type === 'Command')) {
      const keyword = node.name?.value ?? '';
      const isForFunction = this.functions.has(keyword);
      for (const each of [...node.prefix, ...node.args]) {
        const name =
          each.type === 'Assignment' ? each.name : each.type === 'Word' && keyword === 'export' ? each.value : '';
        if (name && (keyword === 'export' || isForFunction)) this.exported.add(name);
        if (each.type === 'Assignment' && (isForFunction || /^(?:|export|readonly|declare)$/.test(keyword)))
          this.declare(name);
      }
    }
  }
}

/** `parts` are the scripts in a file that is not all shell. Each runs in a shell of its own. */
export function extractShell(name: string, text: string, findScript: FindScript, parts?: Span[]): Extraction {
  return extractWith(new Extractor(name, text, shell, findScript), (b) => {
    for (const part of parts ?? [{ start: 0, end: text.length }]) {
      const script = b.parse(part);
      b.hoist(script);
      b.subshell(script);
    }
    if (!parts && TAG.test(text)) b.file.tagged.push(b.file.top);
    // What `source` takes: a function is exported as "name()", and a variable of the environment as "name=".
    for (const [key, binding] of b.file.topLevel) b.export(b.exported.has(key) ? `${key}=` : key, binding);
    for (const [key, binding] of b.functions) b.export(`${key}()`, binding);
  });
}

const shell: Language = {
  ...javascript,
  name: 'shell',
  exportsEveryName: true,
  rewordings: [
    [/\(\) starts a subagent/, ' starts a subagent'],
    [/^Start it with env.*/, 'Put VARIABLE=$$(($${VARIABLE:-1} + 1)) before the command.'],
    [/^Use subagentEnv.*/, 'Start it with env -i, and name the variables that it needs.'],
    [/^Use nextDepth\(\)/, 'Use $$(($${VARIABLE:-1} + 1))'],
    [/, or call announceFanOut.*/, '.'],
  ],
  moduleName: (specifier) => specifier,
  // A command is named after its program, and all of them are one function.
  memberOf: (owner, name) =>
    owner.module === SHELL_COMMAND ? { module: owner.module, name: 'run' } : javascript.memberOf(owner, name),
  methodModel: () => undefined,
  isBuiltin: () => true,
  runsNothing: () => false,
  methodKind: (name) => (name === 'join' ? 'standard' : undefined),
};
