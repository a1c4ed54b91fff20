import type { Policy, RuleName } from '@subagent-doctrine/policy';
import type { Finding } from '../report.js';
import { Directives } from './directives.js';
import { keepSites } from './finding-sites.js';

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
  const directives = new Directives(textOf);
  return findings.flatMap((finding) => {
    const { rule, file } = finding;
    const severity = directives.severityOf(rule, file) ?? config.rules[rule] ?? 'error';
    if (severity === 'off' || directives.disables(rule, finding)) return [];
    return keepSites({ ...finding, severity }, (site) => !directives.disables(rule, site));
  });
}
