import { formatMessage, RULE_SUMMARIES } from '@subagent-doctrine/analyzer';
import type { RuleName } from '@subagent-doctrine/policy';
import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import { lintFile, type FileReport } from './lint-file.js';
import { SUGGESTING_RULE, suggestionsFor } from './suggestion.js';

type MessageId = 'violation' | 'notAnalyzed' | 'addDepth';

/** Keyed by syntax tree, which the six rules share and which is new for each pass over a file. */
const reports = new WeakMap<TSESTree.Program, FileReport>();

/** Every rule is the same: it shows its own part of one shared analysis. */
export function createRule(name: RuleName): TSESLint.RuleModule<MessageId> {
  return {
    meta: {
      type: 'problem',
      docs: { description: RULE_SUMMARIES[name] },
      schema: [],
      hasSuggestions: name === SUGGESTING_RULE,
      messages: {
        violation: '{{message}}',
        notAnalyzed: 'The subagent doctrine was not checked in this file: {{message}}',
        addDepth: 'Give the subagent its level, computed at run time.',
      },
    },
    create: (context) => ({
      Program(program) {
        const { sourceCode } = context;
        let report = reports.get(program);
        if (!report) {
          report = lintFile(context.filename, sourceCode.text, context.cwd, context.settings);
          reports.set(program, report);
          // Whichever rule runs first says so, once for all of them.
          for (const { line, message } of report.errors) {
            context.report({ messageId: 'notAnalyzed', data: { message }, loc: { line, column: 0 } });
          }
        }

        for (const finding of report.findings) {
          if (finding.rule !== name) continue;
          context.report({
            messageId: 'violation',
            data: { message: formatMessage(finding, report.cwd) },
            loc: { start: sourceCode.getLocFromIndex(finding.start), end: sourceCode.getLocFromIndex(finding.end) },
            suggest: suggestionsFor(finding, sourceCode, report.config),
          });
        }
      },
    }),
  };
}
