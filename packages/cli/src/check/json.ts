import { displayPath, formatMessage, sitesOf, type FileError } from '@subagent-doctrine/analyzer';
import { toJson } from '../json.js';
import { countSites } from '../words.js';
import type { CheckReport } from './report.js';

export function render(report: CheckReport): string {
  const { cwd } = report;
  const describe = ({ file, line, message }: FileError) => ({ file: displayPath(cwd, file), line, message });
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
    errors: report.errors.map(describe),
    warnings: report.warnings.length > 0 ? report.warnings.map(describe) : undefined,
    summary: {
      files: report.files.length,
      spawns: countSites(report.spawns),
      memoryWrites: report.memoryWrites.length,
      unresolved: report.unresolved.length,
      notChecked: report.notChecked.length || undefined,
      baselined: report.baselined || undefined,
      suppressed: report.suppressed || undefined,
    },
  });
}
