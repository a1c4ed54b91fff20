import type { Run } from '../log/runs.js';
import { oneLine, paint } from '../terminal/output.js';
import { describeOutcome, describeTotals, rowsOf, type Row } from './rows.js';

export function render(run: Run): string {
  const rows = rowsOf(run);
  const title = `Run ${paint('bold', oneLine(run.id))}, started ${new Date(run.start).toISOString()}`;
  return `${[title, ...rows.map(line), oneLine(describeTotals(rows))].join('\n')}\n`;
}

function line(row: Row): string {
  const { branch, title, remark, status, isTrouble } = row;
  const aside = remark && paint('dim', ` (${oneLine(remark)})`);
  if (status === undefined) return branch + paint(isTrouble ? 'yellow' : 'dim', oneLine(title)) + aside;
  const color = isTrouble ? 'red' : status === 'ok' ? 'green' : 'cyan';
  return `${branch}${paint('bold', oneLine(title))}${aside}: ${paint(color, oneLine(describeOutcome(row)))}`;
}
