import { createRequire } from 'node:module';
import type { Linter } from 'eslint';

const require = createRequire(import.meta.url);
const PARSER = '@typescript-eslint/parser';

type Parser = Extract<Linter.Parser, { parseForESLint: unknown }>;

let parser: Parser | undefined;

/** Loads typescript-eslint's parser at the first TypeScript file, so a JavaScript project never needs TypeScript. */
export const typescriptParser: Parser = {
  meta: { name: 'typescript-eslint/parser', version: versionOf(PARSER, require) },
  parseForESLint: (text, options) => (parser ??= load()).parseForESLint(text, options),
};

function load(): Parser {
  try {
    return require(PARSER) as Parser;
  } catch (cause) {
    throw new Error(`${PARSER} did not load. ${explain(cause)}`, { cause });
  }
}

function explain(cause: unknown): string {
  if (typescriptParser.meta?.version === undefined) return `Install it: npm install --save-dev ${PARSER}`;
  const version = versionOf('typescript', createRequire(require.resolve(`${PARSER}/package.json`)));
  if (version === undefined) return 'It needs TypeScript: npm install --save-dev typescript@6';
  if (Number.parseInt(version) < 7) return String(cause);
  return (
    `It needs the JavaScript API that TypeScript ${version} does not have. ` +
    'Run "npm install --save-dev typescript@npm:@typescript/typescript6", ' +
    'or use "subagent-doctrine check", which needs no TypeScript.'
  );
}

function versionOf(name: string, from: NodeJS.Require): string | undefined {
  try {
    return (from(`${name}/package.json`) as { version: string }).version;
  } catch {
    return undefined;
  }
}
