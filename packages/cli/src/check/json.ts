import { displayPath, formatMessage, sitesOf } from '@subagent-doctrine/analyzer';
import { toJson } from '../json.js';
import type { CheckReport } from './report.js';

export function render(report: CheckReport): string {
  const { cwd } = report;
  return toJson({
    version: 1,
    findings: report.findings.map((finding) => ({
      rule: finding.rule,
      severity: finding.severity,
      file: displayPath(cwd, finding.file),
      line: finding.line,
      column: finding.column,
      endLine: finding.endLine,
      endColumn: finding.endColumn,
      message: formatMessage(finding, cwd),
      chain: finding.chain.map(({ file, line, name }) => ({ file: displayPath(cwd, file), line, name })),
      sites: sitesOf(finding).map(({ file, line }) => ({ file: displayPath(cwd, file), line })),
    })),
    errors: report.errors.map(({ file, line, message }) => ({ file: displayPath(cwd, file), line, message })),
    summary: {
      files: report.files.length,
      spawns: report.spawns.length,
      memoryWrites: report.memoryWrites.length,
      unresolved: report.unresolved.length,
      notChecked: report.notChecked.length || undefined,
      baselined: report.baselined || undefined,
      suppressed: report.suppressed || undefined,
    },
  });
}
