// The ESLint set-ups that are compared. All use the same parser.
import parser from '@typescript-eslint/parser';

const base = { files: ['**/*.{js,ts}'], languageOptions: { parser }, linterOptions: { noInlineConfig: true } };

/** What a rule with type information must do to know a spawn: resolve each callee to its symbol. */
const resolveCallees = {
  create({ sourceCode: { parserServices } }) {
    const checker = parserServices.program.getTypeChecker();
    return {
      CallExpression: ({ callee }) => checker.getSymbolAtLocation(parserServices.esTreeNodeToTSNodeMap.get(callee)),
    };
  },
};

export const ESLINT_CONFIGS = {
  'no rules': () => [base],
  'six rules': async () => [base, ...[(await import('eslint-plugin-subagent-doctrine')).default.configs.rules].flat()],
  'typed rule': () => [
    base,
    {
      languageOptions: { parserOptions: { project: './tsconfig.json', tsconfigRootDir: process.cwd() } },
      plugins: { typed: { rules: { 'resolve-callees': resolveCallees } } },
      rules: { 'typed/resolve-callees': 'error' },
    },
  ],
  'import-x no-cycle': async () => {
    const { createNodeResolver, importX } = await import('../peers/import-x.js');
    const settings = {
      'import-x/extensions': ['.js', '.ts'],
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.js'] } })],
    };
    return [base, { plugins: { 'import-x': importX }, settings, rules: { 'import-x/no-cycle': 'error' } }];
  },
};
