import type { Policy, RuleName } from '@subagent-doctrine/policy';
import type { Finding } from '../report.js';
import { readDirectives, severityFromComments } from './directives.js';

export const RULE_SUMMARIES: Record<RuleName, string> = {
  'require-subagent-depth': "Require every spawn to carry the child's level",
  'valid-subagent-depth': 'Disallow a depth that is provably wrong',
  'no-nested-spawn': 'Disallow a subagent from starting subagents unannounced',
  'bounded-fan-out': 'Require an announced fan-out to have an intent and a visible bound',
  'no-canonical-memory-write': 'Disallow writes to canonical memory from anyone but the orchestrator',
  'no-context-leak': 'Disallow handing history, credentials or the whole environment to a child',
};

export interface RatedFinding extends Finding {
  severity: 'warn' | 'error';
}

/** Applies the config's severities and the files' comments, as ESLint would its own. */
export function rateFindings(
  findings: Finding[],
  { config }: Policy,
  textOf: (file: string) => string | undefined,
): RatedFinding[] {
  const files = new Set(findings.map(({ file }) => file));
  const directives = new Map([...files].map((file) => [file, readDirectives(file, textOf(file) ?? '')]));
  return findings.flatMap((finding) => {
    const severity =
      severityFromComments(directives.get(finding.file) ?? [], finding) ?? config.rules[finding.rule] ?? 'error';
    return severity === 'off' ? [] : { ...finding, severity };
  });
}
