import type { CheckReport } from '../check/report.js';
import { readSuppressions } from '../check/suppressions.js';
import { choose, HELP, parseFlags, wholeNumber } from '../flags.js';
import { inspectPaths, noteBlindSpots, type Report } from '../inspect-paths.js';
import { note } from '../terminal/output.js';
import { count, countSites } from '../words.js';

const USAGE = `Usage: subagent-doctrine check [paths] [options]

Analyses the whole project, and reports the findings under the paths (default: this folder).

Options:
  --format FORMAT      text (default), json, sarif or github
  --config FILE        Use this config, not the nearest subagent-doctrine.json
  --baseline FILE      Leave out the findings that the file records
  --update-baseline    Record today's findings in that file
  --suppressions FILE  Use this file, not the nearest eslint-suppressions.json
  --min-spawns N       Fail when fewer spawn sites are recognised
  --max-unresolved N   Fail when more sites cannot be seen into
  --allow-no-files     Pass when the paths hold nothing to check, as in a pre-commit hook

Exit status: 0 clean, 1 findings or a missed threshold, 2 the check could not be completed.
`;

const FLAGS = {
  ...HELP,
  format: { type: 'string', default: 'text' },
  config: { type: 'string' },
  baseline: { type: 'string' },
  'update-baseline': { type: 'boolean' },
  suppressions: { type: 'string' },
  'min-spawns': { type: 'string' },
  'max-unresolved': { type: 'string' },
  'allow-no-files': { type: 'boolean' },
} as const;

const FORMATS: Record<string, () => Promise<{ render: (report: CheckReport) => string }>> = {
  text: () => import('../check/text.js'),
  json: () => import('../check/json.js'),
  sarif: () => import('../check/sarif.js'),
  github: () => import('../check/github.js'),
};

export async function check(args: string[]): Promise<number> {
  const { values: flags, positionals: paths } = parseFlags('check', args, FLAGS);
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const loadFormat = choose('format', flags.format, FORMATS);
  const minSpawns = wholeNumber('min-spawns', flags['min-spawns']);
  const maxUnresolved = wholeNumber('max-unresolved', flags['max-unresolved']);
  const update = flags['update-baseline'] ?? false;
  if (update && flags.baseline === undefined) throw new Error('--update-baseline needs --baseline FILE.');

  const inspected = inspectPaths(paths, flags);
  const isSuppressed = readSuppressions(inspected, flags.suppressions);
  let fresh = inspected.findings;
  if (flags.baseline !== undefined) {
    const { applyBaseline, updateBaseline } = await import('../check/baseline.js');
    fresh = (update ? updateBaseline : applyBaseline)(flags.baseline, inspected);
  }
  const findings = fresh.filter((finding) => !isSuppressed(finding));
  const baselined = inspected.findings.length - fresh.length;
  const report = { ...inspected, findings, baselined, suppressed: fresh.length - findings.length };

  process.stdout.write((await loadFormat()).render(report));
  noteBlindSpots(report);
  const missed = missedThresholds(report, minSpawns, maxUnresolved);
  for (const message of missed) note('error', message);

  if (report.errors.length > 0) return 2;
  return missed.length > 0 || findings.some(({ severity }) => severity === 'error') ? 1 : 0;
}

function missedThresholds({ spawns, unresolved }: Report, minSpawns = 0, maxUnresolved = Infinity): string[] {
  const missed: string[] = [];
  const sites = countSites(spawns);
  if (sites < minSpawns) missed.push(`Recognised ${count(sites, 'spawn')}, but --min-spawns is ${minSpawns}.`);
  if (unresolved.length > maxUnresolved) {
    missed.push(`Could not see into ${count(unresolved.length, 'site')}, but --max-unresolved is ${maxUnresolved}.`);
  }
  return missed.map((message) => `${message} "subagent-doctrine map" lists them.`);
}
