import type { Report } from '../inspect-paths.js';
import { count, countSites, describeNotChecked } from '../words.js';

export interface CheckReport extends Report {
  /** How many findings the baseline took out. */
  baselined: number;
  /** How many more ESLint's suppressions file did. */
  suppressed: number;
}

/** The verdict, and how much was seen on the way to it. */
export function summarize({
  findings,
  baselined,
  suppressed,
  errors,
  warnings: unread,
  files,
  notChecked,
  spawns,
  memoryWrites,
  unresolved,
}: CheckReport): string {
  const warnings = findings.filter(({ severity }) => severity === 'warn').length;
  const verdict = [
    findings.length > warnings && count(findings.length - warnings, 'error'),
    warnings > 0 && count(warnings, 'warning'),
    findings.length === 0 && (baselined + suppressed > 0 ? 'No new findings' : 'No findings'),
    baselined > 0 && `${baselined} in the baseline`,
    suppressed > 0 && `${suppressed} in ESLint's suppressions`,
  ];
  const seen = [
    count(countSites(spawns), 'spawn'),
    count(memoryWrites.length, 'memory write'),
    `${unresolved.length} unresolved`,
  ];
  const incomplete = errors.length > 0 ? `Incomplete: ${count(errors.length, 'file')} could not be analysed. ` : '';
  const skipped = unread.length > 0 ? ` ${count(unread.length, 'script')} could not be analysed.` : '';
  const hint = unresolved.length > 0 ? ' "subagent-doctrine map" lists what is unresolved.' : '';
  return `${incomplete}${verdict.filter(Boolean).join(', ')} (${count(files.length, 'file')}, ${seen.join(', ')}).${describeNotChecked(notChecked)}${skipped}${hint}`;
}
