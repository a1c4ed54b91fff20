import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { ESLint as ESLint10 } from 'eslint';
import { ESLint as ESLint9 } from 'eslint-9';
import doctrine from 'eslint-plugin-subagent-doctrine';
import { REPOSITORY } from '../../../test/support/temp-project.js';

export const PLUGIN_FILE = path.join(REPOSITORY, 'packages/eslint-plugin-subagent-doctrine/dist/index.js');

export const VERSIONS = [
  { version: 9, ESLint: ESLint9, bin: 'node_modules/eslint-9/bin/eslint.js' },
  { version: 10, ESLint: ESLint10, bin: 'node_modules/eslint/bin/eslint.js' },
];

export function createEslint(
  { root },
  { ESLint = ESLint10, config = doctrine.configs.recommended, settings = {} } = {},
) {
  return new ESLint({ cwd: root, overrideConfigFile: true, overrideConfig: [config, { settings }].flat() });
}

export function configFile(...extra) {
  return `import doctrine from '${pathToFileURL(PLUGIN_FILE)}';
export default [...doctrine.configs.recommended, ...${JSON.stringify(extra)}];`;
}

/** Each message as "file:line rule". */
export function brief(results) {
  return results.flatMap(({ filePath, messages }) =>
    messages.map(
      ({ line, ruleId, message }) => `${path.basename(filePath)}:${line} ${ruleId?.split('/')[1] ?? message}`,
    ),
  );
}
