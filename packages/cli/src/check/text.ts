import { displayPath, formatMessage, type RatedFinding } from '@subagent-doctrine/analyzer';
import stringWidth from 'fast-string-width';
import { createExcerpter, type ExcerptLine } from '../excerpt.js';
import { oneLine, paint, printable } from '../terminal/output.js';
import { summarize, type CheckReport } from './report.js';

const MAX_LISTED_SITES = 10;

export function render(report: CheckReport): string {
  const excerpt = createExcerpter(report.textOf);
  const blocks = report.findings.map((finding) =>
    [
      heading(finding, report.cwd),
      printable(formatMessage(finding, report.cwd)).replace(/^/gm, '  '),
      '',
      ...codeFrame(excerpt(finding, 1, 1), finding),
      ...otherSites(finding, report.cwd),
    ].join('\n'),
  );
  const hasFailed = report.errors.length > 0 || report.findings.some(({ severity }) => severity === 'error');
  const color = hasFailed ? 'red' : report.findings.length > 0 ? 'yellow' : 'green';
  return `${[...blocks, paint(color, summarize(report))].join('\n\n')}\n`;
}

function heading(finding: RatedFinding, cwd: string): string {
  const place = `${oneLine(displayPath(cwd, finding.file))}:${finding.line}:${finding.column}`;
  const label = finding.severity === 'warn' ? `${finding.rule} (warning)` : finding.rule;
  return `${paint('bold', place)}  ${paint(colorOf(finding), label)}`;
}

function codeFrame(lines: ExcerptLine[], finding: RatedFinding): string[] {
  const width = String(lines.at(-1)?.number).length;
  const gutter = (label: string) => paint('dim', `  ${label.padStart(width + 2)} |`);
  const shown = (code: string) => printable(code).replaceAll('\t', '  ');

  return lines.flatMap(({ number, before, marked, after }) => {
    const code = `${gutter(String(number))} ${shown(before + marked + after)}`.trimEnd();
    if (number !== finding.line) return code;
    const carets = '^'.repeat(Math.max(1, stringWidth(shown(marked))));
    return [code, `${gutter('')} ${' '.repeat(stringWidth(shown(before)))}${paint(colorOf(finding), carets)}`];
  });
}

/** The chain ends at the nearest site, so the list starts at the second. */
function otherSites({ sites }: RatedFinding, cwd: string): string[] {
  const lines = sites.slice(1).map(({ file, line }) => `  also ${oneLine(displayPath(cwd, file))}:${line}`);
  const cut = lines.splice(MAX_LISTED_SITES);
  if (cut.length > 0) lines.push(`  and ${cut.length} more, which --format json lists`);
  return lines.length > 0 ? ['', ...lines] : [];
}

function colorOf({ severity }: RatedFinding): 'red' | 'yellow' {
  return severity === 'error' ? 'red' : 'yellow';
}
