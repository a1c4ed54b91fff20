import { createHash } from 'node:crypto';
import fs from 'node:fs';
import type { Run } from '../log/runs.js';
import { markup, Markup } from '../map/html/markup.js';
import { describeDuration, describeOutcome, describeTotals, rowsOf, type Row } from './rows.js';

/** One page that loads nothing and runs no script. */
export function render(run: Run): string {
  const rows = rowsOf(run);
  const duration = Math.max(rows.reduce((last, { end = 0 }) => Math.max(last, end), run.end) - run.start, 1);
  const percent = (ms: number): string => `${((100 * ms) / duration).toFixed(2)}%`;
  // A browser hashes the text after it has turned CRLF into LF.
  const style = ['page.css', 'trace.css'].map(asset).join('').replaceAll('\r', '');

  // The policy allows no style attribute, so a bar is placed in SVG.
  const bar = ({ status, start, end = run.end }: Row): Markup =>
    status === undefined
      ? markup`<circle cx="${percent(start - run.start)}" cy="50%" r="3"/>`
      : markup`<rect x="${percent(start - run.start)}" width="${percent(Math.max(end - start, duration / 500))}" height="100%"/>`;
  const tableRow = (row: Row): Markup => markup`
    <tr class="${row.isTrouble ? 'violation' : (row.status ?? 'quiet')}">
      <td><span class="branch">${row.branch}</span>${row.status ? markup`<b>${row.title}</b>` : row.title} <small>${row.remark}</small></td>
      <td>${describeOutcome(row)}</td>
      <td><svg aria-hidden="true">${bar(row)}</svg></td>
    </tr>`;

  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'sha256-${createHash('sha256').update(style).digest('base64')}'">
<title>Run ${run.id}</title>
<style>${new Markup(style)}</style>
</head>
<body>
<main>
  <h1>Run ${run.id}</h1>
  <p class="quiet">Started ${new Date(run.start).toISOString()}. ${describeTotals(rows)}.</p>
  <table>
    <thead><tr><th>Subagent</th><th>Status</th><th>Timeline, ${describeDuration(duration)}</th></tr></thead>
    <tbody>${rows.map(tableRow)}</tbody>
  </table>
</main>
</body>
</html>
`.source;
}

function asset(name: string): string {
  return fs.readFileSync(new URL(`../../assets/${name}`, import.meta.url), 'utf8');
}
