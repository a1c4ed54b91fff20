import type { Finding } from '@subagent-doctrine/analyzer';
import { Source, suggestEdit } from '@subagent-doctrine/edits';
import type { Config } from '@subagent-doctrine/policy';
import type { TSESLint } from '@typescript-eslint/utils';

export const SUGGESTING_RULE = 'require-subagent-depth';

const sources = new WeakMap<TSESLint.SourceCode, Source>();

/** The edit that `fix` would make. It is no autofix, since the new code needs the runtime installed and may throw. */
export function suggestionsFor(
  finding: Finding,
  sourceCode: Readonly<TSESLint.SourceCode>,
  config: Config | undefined,
): TSESLint.ReportSuggestionArray<'addDepth'> {
  if (!config || finding.rule !== SUGGESTING_RULE) return [];
  const source = sources.get(sourceCode) ?? new Source(finding.file, sourceCode.text);
  sources.set(sourceCode, source);
  const edit = suggestEdit(source, finding, config);
  return edit
    ? [{ messageId: 'addDepth', fix: (fixer) => fixer.replaceTextRange([edit.start, edit.end], edit.text) }]
    : [];
}
