import { createRequire } from 'node:module';
import { RULE_NAMES } from '@subagent-doctrine/policy';
import type { ESLint, Linter } from 'eslint';
import { cacheSettings } from './cache-key.js';
import { createRule } from './create-rule.js';
import { typescriptParser } from './typescript-parser.js';

const JS_FILES = ['js', 'mjs', 'cjs', 'jsx'].map((extension) => `**/*.${extension}`);
const TS_FILES = ['ts', 'mts', 'cts', 'tsx'].map((extension) => `**/*.${extension}`);

const { name, version } = createRequire(import.meta.url)('../package.json') as { name: string; version: string };

interface Plugin extends ESLint.Plugin {
  rules: NonNullable<ESLint.Plugin['rules']>;
  configs: Record<'recommended' | 'warn', Linter.Config[]> & { rules: Linter.Config };
}

const plugin = {
  meta: { name, version, namespace: 'subagent-doctrine' },
  rules: Object.fromEntries(RULE_NAMES.map((rule) => [rule, createRule(rule)])),
} as unknown as Plugin;

function rulesAt(severity: 'warn' | 'error', label: string): Linter.Config {
  return {
    name: `subagent-doctrine/${label}`,
    plugins: { 'subagent-doctrine': plugin },
    settings: cacheSettings,
    rules: Object.fromEntries(RULE_NAMES.map((rule) => [`subagent-doctrine/${rule}`, severity])),
  };
}

function withParsers(rules: Linter.Config): Linter.Config[] {
  return [
    {
      name: 'subagent-doctrine/javascript',
      files: JS_FILES,
      languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    },
    { name: 'subagent-doctrine/typescript', files: TS_FILES, languageOptions: { parser: typescriptParser } },
    { ...rules, files: [...JS_FILES, ...TS_FILES] },
  ];
}

plugin.configs = {
  recommended: withParsers(rulesAt('error', 'recommended')),
  warn: withParsers(rulesAt('warn', 'warn')),
  rules: rulesAt('error', 'rules'),
};

// The second name is what require() returns, so that a CommonJS config needs no ".default".
export { plugin as default, plugin as 'module.exports' };
