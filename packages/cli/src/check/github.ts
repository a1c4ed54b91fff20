// https://docs.github.com/actions/reference/workflows-and-actions/workflow-commands
import { displayPath, formatMessage, isInside, realPath } from '@subagent-doctrine/analyzer';
import { printable } from '../terminal/output.js';
import { summarize, type CheckReport } from './report.js';

export function render(report: CheckReport): string {
  // GitHub reads paths from the top of the checkout, whichever folder the step runs in.
  const checkout = realPath(process.env.GITHUB_WORKSPACE || report.cwd);
  const base = isInside(checkout, report.cwd) ? checkout : report.cwd;

  const findings = report.findings.map((finding) => {
    const { file, line, endLine, column, endColumn, rule, severity } = finding;
    // Columns are allowed only on an annotation of one line.
    const extent = line === endLine ? { col: column, endColumn } : { endLine };
    const properties = { file: displayPath(base, file), line, ...extent, title: `subagent-doctrine/${rule}` };
    return command(severity === 'error' ? 'error' : 'warning', properties, formatMessage(finding, base));
  });
  const errors = (['error', 'warning'] as const).flatMap((level) =>
    report[`${level}s`].map(({ file, line, message }) =>
      command(level, { file: displayPath(base, file), line, title: 'subagent-doctrine: not analysed' }, message),
    ),
  );
  return `${[...findings, ...errors, summarize(report)].join('\n')}\n`;
}

function command(name: string, properties: Record<string, string | number | undefined>, message: string): string {
  const pairs = Object.entries(properties).map(([key, value]) => `${key}=${escape(String(value), /[%\n:,]/g)}`);
  return `::${name} ${pairs.join(',')}::${escape(message, /[%\n]/g)}`;
}

function escape(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}
