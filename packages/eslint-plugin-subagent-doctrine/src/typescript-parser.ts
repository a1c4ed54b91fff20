import { createRequire } from 'node:module';
import path from 'node:path';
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
  // npm may give the parser a TypeScript 6 of its own, and still give the parser's helpers the project's.
  const versions = [require.resolve(`${PARSER}/package.json`), path.resolve('package.json')].flatMap(
    (file) => versionOf('typescript', createRequire(file)) ?? [],
  );
  if (versions.length === 0) return 'It needs TypeScript: npm install --save-dev typescript@6';
  const version = versions.find((one) => Number.parseInt(one) >= 7);
  if (version === undefined) return String(cause);
  return (
    `It needs the JavaScript API that TypeScript ${version} does not have. ` +
    `Run "npm install --save-dev typescript@npm:@typescript/typescript6 @typescript/native@npm:typescript@${Number.parseInt(version)}", ` +
    'which keeps your tsc, ' +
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
